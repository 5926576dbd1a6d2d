/* The preview sheet: a grid of cells, each the asset under one blend on three backdrops, with a label. */
#include <string.h>

#include "core/runtime/numbers.h"
#include "server/scene/blend.h"
#include "server/scene/parse.h"
#include "server/scene/query.h"
#include "server/scene/scene.h"
#include "server/scene/shaderlab.h"
#include "server/scene/topic.h"

/* In pixels. A cell is a label above three squares side by side. */
enum { MARGIN = 24, GAP = 20, TITLE_HEIGHT = 44, LABEL_HEIGHT = 28, SQUARE = 176, INSET = 8 };
enum { CELL_WIDTH = 3 * SQUARE, CELL_HEIGHT = LABEL_HEIGHT + SQUARE, MAX_BLENDS = 48 };

#define DEFAULT_BLENDS "alpha,premultiplied,additive,soft-additive,modulate,modulate-2x,max"

static json_t *placed(json_t *layer, int x, int y, int width, int height)
{
    json_object_update(layer,
                       json_pack("{s:i,s:i,s:i,s:i}", "x", x, "y", y, "width", width, "height", height));
    return layer;
}

static json_t *caption(const char *text, int size, const char *colour)
{
    return json_pack("{s:s,s:i,s:i,s:s,s:i}", "text", text, "size", size, "weight", 600, "color", colour,
                     "max_lines", 1);
}

static json_t *backdrop(int index)
{
    static const char *const fills[] = {
        "{\"checker\": 11}",
        "{\"linear\": 90, \"stops\": [\"black\", \"white\"]}",
        "{\"linear\": 90, \"stops\": [\"#c33\", \"#cc3\", \"#3c3\", \"#3cc\", \"#33c\", \"#c3c\", \"#c33\"]}",
    };
    return json_pack("{s:o}", "fill", json_loads(fills[index], 0, NULL));
}

/* A square is a group, so that a blend which clears its parent clears no more than that. */
static void add_cell(json_t *layers, const char *blend, json_t *source_alpha, int x, int y)
{
    json_array_append_new(layers, placed(caption(blend, 15, "#c9ced8"), x, y, CELL_WIDTH, LABEL_HEIGHT));
    for (int i = 0; i < 3; i++) {
        json_t *asset = json_pack("{s:{s:s},s:s,s:s,s:O?}", "image", "ref", "asset", "fit", "contain",
                                  "blend", blend, "alpha", source_alpha);
        placed(asset, INSET, INSET, SQUARE - 2 * INSET, SQUARE - 2 * INSET);
        json_t *square = json_pack("{s:[o,o]}", "layers", backdrop(i), asset);
        json_array_append_new(layers, placed(square, x + i * SQUARE, y + LABEL_HEIGHT, SQUARE, SQUARE));
    }
}

/* Removes one of the sheet's own parameters from those of the output, and enters its place. */
static bool take_parameter(struct reader *reader, json_t *parameters, const char *name, json_t **value)
{
    *value = enter_member(reader, parameters, name);
    if (!*value)
        return true;
    if (!json_is_string(*value))
        return refuse_value(reader, &(struct key){.name = name}, *value, "text");
    json_object_del(parameters, reader->pointer.text + 1);
    return true;
}

/* Splits at commas, but for those before ShaderLab's alpha factors and alpha operation. */
static const char *next_blend(struct reader *reader, const char **list)
{
    const char *start = *list + strspn(*list, " ");
    size_t length = strcspn(start, ",");
    for (int commas = 0; commas < 2 && start[length]; commas++) {
        size_t longer = length + 1 + strcspn(start + length + 1, ",");
        if (!shaderlab_parse(scratch_print(reader, "%.*s", (int)longer, start), &(struct blend){0},
                             &(struct error){0}))
            break;
        length = longer;
    }
    *list = start[length] ? start + length + 1 : NULL;
    return scratch_print(reader, "%.*s", (int)length, start);
}

static json_t *read_blends(struct reader *reader, json_t *parameters)
{
    json_t *given, *blends = json_array();
    if (enter_member(reader, parameters, "blend")) {
        refuse(reader, "A sheet has no \"blend\"; did you mean \"blends\"?");
        return NULL;
    }
    if (!take_parameter(reader, parameters, "blends", &given))
        return NULL;
    for (const char *list = given ? json_string_value(given) : DEFAULT_BLENDS; list;) {
        json_t *blend = json_string_nocheck(next_blend(reader, &list));
        if (!blend_type.read(reader, NULL, blend, &(struct blend){0}))
            return NULL;
        if (json_array_size(blends) == MAX_BLENDS) {
            refuse(reader, "A sheet may show at most %d blends.", MAX_BLENDS);
            return NULL;
        }
        json_array_append_new(blends, blend);
    }
    pointer_leave(reader, 0);
    return blends;
}

static bool read_source_alpha(struct reader *reader, json_t *parameters, json_t **value)
{
    static const struct key key = {"source_alpha", .size = sizeof(bool), .names = alpha_names};
    bool premultiplied;
    if (!take_parameter(reader, parameters, key.name, value) ||
        (*value && !name_type.read(reader, &key, *value, &premultiplied)))
        return false;
    pointer_leave(reader, 0);
    return true;
}

static bool read_preview_query(struct reader *reader, const void *job)
{
    const struct asset_query *query = job;
    json_t *output = query_object(reader, query), *source_alpha;
    json_t *blends = output ? read_blends(reader, output) : NULL;
    if (!blends || !read_source_alpha(reader, output, &source_alpha))
        return false;

    int count = (int)json_array_size(blends), columns = count <= 3 ? 1 : count <= 12 ? 2 : 3;
    int width = 2 * MARGIN + columns * (CELL_WIDTH + GAP) - GAP;
    int height = 2 * MARGIN + TITLE_HEIGHT + DIVIDE_UP(count, columns) * (CELL_HEIGHT + GAP) - GAP;
    const char *title = json_string(query->path) ? query->path : "asset";
    json_t *layers = json_pack(
        "[o]", placed(caption(title, 22, "white"), MARGIN, MARGIN, width - 2 * MARGIN, TITLE_HEIGHT));
    for (int i = 0; i < count; i++)
        add_cell(layers, json_string_value(json_array_get(blends, (size_t)i)), source_alpha,
                 MARGIN + i % columns * (CELL_WIDTH + GAP),
                 MARGIN + TITLE_HEIGHT + i / columns * (CELL_HEIGHT + GAP));
    return read_scene(reader, json_pack("{s:{s:i,s:i,s:s},s:{s:o},s:o,s:o}", "canvas", "width", width,
                                        "height", height, "background", "#16181d", "images", "asset",
                                        query_source(query), "layers", layers, "output", output));
}

bool parse_preview_query(const char *path, const struct parameter *query, int query_count,
                         const struct scene_limits *limits, struct parsed_scene *parsed, struct error *error)
{
    return reader_run(read_preview_query, &(struct asset_query){path, query, query_count}, limits, parsed,
                      error);
}
