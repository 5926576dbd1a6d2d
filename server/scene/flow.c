/* The keys of rows, columns and grids, and of the layers in them. */
#include "server/scene/lengths.h"
#include "server/scene/topic.h"

enum { MAX_COLUMNS = 1000, MAX_FLEX_FACTOR = 1000000 };

static const struct name layout_names[] = {
    {"row", LAYOUT_ROW}, {"column", LAYOUT_COLUMN}, {"grid", LAYOUT_GRID}, {0}};
static const struct name justify_names[] = {{"start", JUSTIFY_START},
                                            {"center", JUSTIFY_CENTER},
                                            {"end", JUSTIFY_END},
                                            {"space-between", JUSTIFY_SPACE_BETWEEN},
                                            {"space-around", JUSTIFY_SPACE_AROUND},
                                            {"space-evenly", JUSTIFY_SPACE_EVENLY},
                                            {"centre", JUSTIFY_CENTER},
                                            {"flex-start", JUSTIFY_START},
                                            {"flex-end", JUSTIFY_END},
                                            {NULL, 0}};
/* A group's own `align` has all of these but the first. */
static const struct name alignment_names[] = {{"auto", ALIGNMENT_AUTO},     {"stretch", ALIGNMENT_STRETCH},
                                              {"start", ALIGNMENT_START},   {"center", ALIGNMENT_CENTER},
                                              {"end", ALIGNMENT_END},       {"baseline", ALIGNMENT_BASELINE},
                                              {"centre", ALIGNMENT_CENTER}, {"flex-start", ALIGNMENT_START},
                                              {"flex-end", ALIGNMENT_END},  {NULL, 0}};

/* The rows that need a `layout` come first. */
enum { KEYS_OF_A_LAYOUT = 5 };
static const struct key flow_keys[] = {
    {"gap", &pair_type, LAYER(flow.gaps), .max = MAX_COORDINATE, .only = GROUPS,
     .help = "Between its layers: one length, or one between rows and one between columns."},
    {"justify", &name_type, LAYER(flow.justify), .names = justify_names, .alias = "justify-content",
     .only = GROUPS, .help = "Where spare room goes along a row or column."},
    {"align", &name_type, LAYER(flow.align), .names = alignment_names + 1, .alias = "align-items",
     .only = GROUPS, .help = "Of its layers, across a row or column, or down a grid's cell."},
    {"wrap", &boolean_type, LAYER(flow.wrap), .only = GROUPS, .help = "Begins a new line when one is full."},
    {"columns", &integer_type, LAYER(flow.columns), .min = 1, .max = MAX_COLUMNS, .only = GROUPS,
     .help = "Of a grid: this many equal columns."},
    {"layout", &name_type, LAYER(flow.layout), .names = layout_names, .only = GROUPS,
     .help = "Places the group's layers as CSS's flexbox or grid does."},
    {"clip", &choice_type, LAYER(clip), .only = GROUPS,
     .help = "Hides what passes the box. By default only with a radius, or without a layout."},

    {"grow", &number_type, LAYER(grow), .max = MAX_FLEX_FACTOR, .alias = "flex-grow",
     .help = "Its share of the spare room in a row or column."},
    {"shrink", &number_type, LAYER(shrink), .max = MAX_FLEX_FACTOR, .alias = "flex-shrink",
     .help = "Its share of the shortfall: 1 by default for text and groups, else 0."},
    {"align_self", &name_type, LAYER(align_self), .names = alignment_names,
     .help = "Replaces its group's align."},
    {"absolute", &boolean_type, LAYER(absolute),
     .help = "Takes it out of its group's layout, to be placed by anchor, x and y."},
};

static bool check_layout_keys(struct reader *reader, json_t *value, const struct flow *flow)
{
    for (int i = 0; flow->layout == LAYOUT_NONE && i < KEYS_OF_A_LAYOUT; i++) {
        const struct key *key = &flow_keys[i];
        if (enter_member(reader, value, key->name) || (key->alias && enter_member(reader, value, key->alias)))
            return refuse(reader, "\"%s\" needs a \"layout\": \"row\", \"column\" or \"grid\".", key->name);
    }
    if (flow->layout != LAYOUT_GRID && flow->columns != 1 && enter_member(reader, value, "columns"))
        return refuse(reader, "\"columns\" needs the \"layout\" \"grid\".");
    return true;
}

static bool settle_flow(struct reader *reader, json_t *value, struct draft *draft)
{
    const struct layer *group = &draft->layer;
    if (group->kind != LAYER_GROUP)
        return true;
    for (int i = 0; group->flow.layout != LAYOUT_NONE && i < group->group.count; i++) {
        const struct layer *member = &group->group.layers[i];
        if (member->anchor != ANCHOR_TOP_LEFT && !member->absolute && enter_member(reader, value, "layers")) {
            pointer_enter_index(reader, (size_t)i);
            pointer_enter(reader, "anchor");
            reader->layer_name = member->name;
            return refuse(reader,
                          "In a group with a \"layout\", \"anchor\" needs \"absolute\": true; otherwise use "
                          "\"align_self\" or a \"margin\" of \"auto\".");
        }
    }
    return check_layout_keys(reader, value, &group->flow);
}

const struct topic flow_topic = {KEYS(flow_keys), settle_flow};
