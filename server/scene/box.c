/* The keys that size, place and decorate a layer's box. */
#include "server/scene/colour.h"
#include "server/scene/fill.h"
#include "server/scene/lengths.h"
#include "server/scene/topic.h"

static const struct name flip_names[] = {{"none", FLIP_NONE},
                                         {"horizontal", FLIP_HORIZONTAL},
                                         {"vertical", FLIP_VERTICAL},
                                         {"both", FLIP_BOTH},
                                         {0}};

static const struct key tile_keys[] = {
    {"gap", &length_type, FIELD(struct tile, gap), .max = MAX_COORDINATE, .help = "The space between tiles."},
};
static const struct object tile_object = {"Tile", "a tiling", KEYS(tile_keys)};

static bool read_corners(struct reader *reader, const struct key *key, json_t *value, void *field)
{
    static const struct key axes[] = {{"x", &length_type, ANY_COORDINATE},
                                      {"y", &length_type, ANY_COORDINATE}};
    struct corners *corners = field;
    if (json_array_size(value) != 4)
        return refuse_value(reader, key, value, "four [x, y] points, clockwise from the top left");
    for (size_t i = 0; i < 4; i++) {
        json_t *point = json_array_get(value, i);
        size_t outer = pointer_enter_index(reader, i);
        if (json_array_size(point) != 2)
            return refuse_value(reader, &(struct key){.name = "corner"}, point, "[x, y]");
        for (size_t axis = 0; axis < 2; axis++)
            if (!read_item(reader, &axes[axis], point, axis, &corners->points[i][axis]))
                return false;
        pointer_leave(reader, outer);
    }
    corners->present = true;
    return true;
}
static const struct type corners_type = {
    .read = read_corners,
    .schema = "{'type':'array','minItems':4,'maxItems':4,'items':{'type':'array','minItems':2,'maxItems':2,'"
              "items':{'type':['number','string']}}}"};

static const struct key border_keys[] = {
    {"width", &number_type, FIELD(struct border, width), PIXELS_FROM(0), .help = "In pixels."},
    {"color", &colour_type, FIELD(struct border, colour), .alias = "colour", .help = "Black by default."},
};
static const struct object border_object = {"Border", "a border", KEYS(border_keys), .choice_count = 1};

static bool read_background(struct reader *reader, const struct key *key, json_t *value, void *field)
{
    struct background *background = field;
    background->present = true;
    return fill_type.read(reader, key, value, &background->fill);
}
static const struct type background_type = {.read = read_background, .schema = SCHEMA_OF("Color")};

static const struct key box_keys[] = {
    {"x", &length_type, LAYER(x), ANY_COORDINATE,
     .help = "From the anchor, in pixels or percent of the parent."},
    {"y", &length_type, LAYER(y), ANY_COORDINATE,
     .help = "From the anchor, in pixels or percent of the parent."},
    {"anchor", &name_type, LAYER(anchor), .names = anchor_names,
     .help = "This point of the box meets this point of the parent."},
    {"width", &box_length_type, LAYER(sizing.width), .max = MAX_COORDINATE,
     .help = "Of the box, in pixels or percent of the parent."},
    {"height", &box_length_type, LAYER(sizing.height), .max = MAX_COORDINATE,
     .help = "Of the box, in pixels or percent of the parent."},
    {"min_width", &length_type, LAYER(min_size[0]), .max = MAX_COORDINATE,
     .help = "The box is never narrower."},
    {"max_width", &length_type, LAYER(max_size[0]), .max = MAX_COORDINATE, .help = "The box is never wider."},
    {"min_height", &length_type, LAYER(min_size[1]), .max = MAX_COORDINATE,
     .help = "The box is never shorter."},
    {"max_height", &length_type, LAYER(max_size[1]), .max = MAX_COORDINATE,
     .help = "The box is never taller."},
    {"padding", &sides_type, LAYER(padding), .max = MAX_COORDINATE,
     .help = "Inside the box: one to four lengths, clockwise from the top."},
    {"margin", &margins_type, LAYER(margin), ANY_COORDINATE,
     .help = "Outside the box, like padding; may be negative, or auto."},
    {"background", &background_type, LAYER(background), .object = &pattern_object,
     .help = "A fill behind the content."},
    {"border", &object_type, LAYER(border), .object = &border_object,
     .help = "Inside the box, following its radius."},
    {"flip", &name_type, LAYER(flip), .names = flip_names, .needs_isolation = true,
     .help = "Mirrors the picture."},
    {"rotate", &number_type, LAYER(rotate), ANY_COORDINATE, .unit = "deg", .needs_isolation = true,
     .help = "Degrees clockwise about the box's centre."},
    {"corners", &corners_type, LAYER(corners), .needs_isolation = true,
     .help = "Four points in the parent, clockwise from the top left."},
    {"tile", &switch_type, LAYER(tile), .object = &tile_object, .needs_isolation = true,
     .help = "Repeats the box over the parent."},
};

static bool settle_box(struct reader *reader, json_t *value, struct draft *draft)
{
    const struct layer *layer = &draft->layer;
    if (layer->corners.present && (layer->rotate != 0 || layer->tile.present) &&
        enter_member(reader, value, "corners"))
        return refuse(reader, "\"corners\" places the layer by itself, so it cannot go with \"%s\".",
                      layer->tile.present ? "tile" : "rotate");
    return true;
}

const struct topic box_topic = {KEYS(box_keys), settle_box};
