/* The preview sheet: a grid of cells, each the asset under one blend on its backdrops, with a label. */
#include <string.h>

#include "core/runtime/numbers.h"
#include "server/scene/blend.h"
#include "server/scene/colour.h"
#include "server/scene/layer.h"
#include "server/scene/parse.h"
#include "server/scene/query.h"
#include "server/scene/scene.h"
#include "server/scene/shaderlab.h"
#include "server/scene/topic.h"

/* In pixels. A cell is a label above three squares side by side, which grow to hold a zoomed asset. */
enum { MARGIN = 24, GAP = 20, TITLE_HEIGHT = 44, LABEL_HEIGHT = 28, SQUARE = 176, INSET = 8 };
enum { BACKDROP_COUNT = 3, MAX_BLENDS = 48 };

#define DEFAULT_BLENDS "alpha,premultiplied,additive,soft-additive,modulate,modulate-2x,max"

/* What the query says, as parts of a scene. */
struct sheet {
    json_t *blends;
    json_t *asset;    /* The keys that every layer of the asset has. */
    json_t *fragment; /* For the equations; or NULL. */
    json_t *over;     /* The layer that replaces the usual backdrops; or NULL. */
};

static json_t *filling(json_t *layer)
{
    json_object_update(layer,
                       json_pack("{s:b,s:s,s:s}", "absolute", true, "width", "100%", "height", "100%"));
    return layer;
}

/* The caption lies in the margin above the body, so that a long one widens nothing. */
static json_t *captioned(json_t *body, const char *text, int size, int height, const char *colour)
{
    json_t *caption = filling(json_pack("{s:s,s:i,s:i,s:s,s:i}", "text", text, "size", size, "weight", 600,
                                        "color", colour, "max_lines", 1));
    json_object_set_new(caption, "height", json_integer(height));
    json_object_set_new(body, "margin", json_pack("[i,i,i]", height, 0, 0));
    return json_pack("{s:s,s:[o,o]}", "layout", "column", "layers", caption, body);
}

static json_t *line_of(const char *layout, int gap, json_t *layers)
{
    return json_pack("{s:s,s:i,s:o}", "layout", layout, "gap", gap, "layers", layers);
}

static json_t *usual_backdrop(int index)
{
    static const char *const fills[BACKDROP_COUNT] = {
        "{\"checker\": 11}",
        "{\"linear\": 90, \"stops\": [\"black\", \"white\"]}",
        "{\"linear\": 90, \"stops\": [\"#c33\", \"#cc3\", \"#3c3\", \"#3cc\", \"#33c\", \"#c3c\", \"#c33\"]}",
    };
    return filling(json_pack("{s:o}", "fill", json_loads(fills[index], 0, NULL)));
}

static bool is_equation(const json_t *blend)
{
    return !name_find(blend_names, json_string_value(blend));
}

static json_t *asset_layer(const struct sheet *sheet, json_t *blend)
{
    json_t *layer = json_pack("{s:o,s:i,s:O*}", "blend", blend, "margin", INSET, "fragment",
                              is_equation(blend) ? sheet->fragment : NULL);
    if (!has_member(sheet->asset, "zoom"))
        json_object_update(layer, json_pack("{s:i,s:i,s:s}", "width", SQUARE - 2 * INSET, "height",
                                            SQUARE - 2 * INSET, "fit", "contain"));
    json_object_update(layer, sheet->asset);
    return layer;
}

/* A square is a clipped group, so that a blend which clears its parent clears no more than that. */
static json_t *cell_of(const struct sheet *sheet, json_t *blend)
{
    json_t *squares = json_array();
    int count = sheet->over ? 1 : BACKDROP_COUNT;
    for (int i = 0; i < count; i++)
        json_array_append_new(
            squares, json_pack("{s:s,s:s,s:s,s:b,s:i,s:i,s:[o,o]}", "layout", "row", "justify", "center",
                               "align", "center", "clip", true, "min_width", SQUARE * BACKDROP_COUNT / count,
                               "min_height", SQUARE, "layers", sheet->over ? sheet->over : usual_backdrop(i),
                               asset_layer(sheet, blend)));
    return captioned(line_of("row", 0, squares), json_string_value(blend), 15, LABEL_HEIGHT, "#c9ced8");
}

static json_t *page_of(const struct sheet *sheet, const char *title)
{
    size_t count = json_array_size(sheet->blends), columns = count <= 3 ? 1 : count <= 12 ? 2 : 3;
    json_t *rows = json_array(), *cells = NULL;
    for (size_t i = 0; i < count; i++) {
        if (i % columns == 0)
            json_array_append_new(rows, line_of("row", GAP, cells = json_array()));
        json_array_append_new(cells, cell_of(sheet, json_array_get(sheet->blends, i)));
    }
    json_t *page = captioned(line_of("column", GAP, rows), title, 22, TITLE_HEIGHT, "white");
    json_object_set_new(page, "margin", json_integer(MARGIN));
    return page;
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

/* Moves those of the parameters that have one of these names to a new object. */
static json_t *take_keys(struct reader *reader, json_t *parameters, const char *const *names)
{
    json_t *taken = json_object();
    for (; *names; names++) {
        json_t *value = enter_member(reader, parameters, *names);
        if (value) {
            json_object_set(taken, *names, value);
            json_object_del(parameters, reader->pointer.text + 1);
        }
        pointer_leave(reader, 0);
    }
    return taken;
}

/* The keys are read here once by themselves, so that an error points to the parameter. */
static bool read_asset_keys(struct reader *reader, const struct asset_query *query, json_t *parameters,
                            struct sheet *sheet)
{
    static const char *const names[] = {"tint",   "intensity", "fragment", "crop",
                                        "frames", "zoom",      "channel",  NULL};
    json_t *source_alpha;
    if (!read_source_alpha(reader, parameters, &source_alpha))
        return false;
    sheet->asset = take_keys(reader, parameters, names);
    json_object_update(sheet->asset, json_pack("{s:o,s:O*,s:O*}", "image", query_source(query), "alpha",
                                               source_alpha, "filter", member_of(parameters, "filter")));
    if (!read_object(reader, &layer_object, sheet->asset, &(struct draft){.layer = default_layer}, NULL))
        return false;
    sheet->fragment = json_object_get(sheet->asset, "fragment");
    json_object_del(sheet->asset, "fragment");
    return true;
}

/* A link cannot hold a plain "#", so hexadecimal digits alone are a colour too. */
static json_t *colour_in(struct reader *reader, json_t *value)
{
    const char *text = json_string_value(value);
    if (text && !text[strspn(text, "0123456789abcdefABCDEF")])
        value = json_string(scratch_print(reader, "#%s", text));
    bool is_colour = colour_type.read(reader, &(struct key){.name = "over"}, value, &(struct colour){0});
    pointer_leave(reader, 0);
    return is_colour ? value : NULL;
}

/* Beside a zoomed asset, a picture is at the same scale, and repeats if it is too small. */
static json_t *backdrop_of(struct reader *reader, json_t *over, json_t *asset)
{
    json_t *colour = colour_in(reader, over), *zoom = member_of(asset, "zoom");
    if (colour)
        return filling(json_pack("{s:o}", "fill", colour));
    json_t *layer = json_pack("{s:s,s:{s:o},s:O*}", "name", "over", "image", "asset", over, "filter",
                              member_of(asset, "filter"));
    if (!zoom)
        return filling(layer);
    json_object_update(layer, json_pack("{s:b,s:s,s:b,s:o}", "absolute", true, "anchor", "center", "tile",
                                        true, "zoom", zoom));
    return layer;
}

static bool read_preview_query(struct reader *reader, const void *job)
{
    const struct asset_query *query = job;
    json_t *output = query_object(reader, query);
    struct sheet sheet = {.blends = output ? read_blends(reader, output) : NULL};
    if (!sheet.blends || !read_asset_keys(reader, query, output, &sheet))
        return false;
    json_t *over = member_of(take_keys(reader, output, (const char *const[]){"over", NULL}), "over");
    sheet.over = over ? backdrop_of(reader, over, sheet.asset) : NULL;
    json_t *canvas = take_keys(reader, output, (const char *const[]){"blending", "range", NULL});
    json_object_set_new(canvas, "background", json_string("#16181d"));
    json_t *page = page_of(&sheet, json_string(query->path) ? query->path : "asset");
    return read_scene(reader,
                      json_pack("{s:o,s:[o],s:o}", "canvas", canvas, "layers", page, "output", output));
}

bool parse_preview_query(const char *path, const struct parameter *query, int query_count,
                         const struct scene_limits *limits, struct parsed_scene *parsed, struct error *error)
{
    return reader_run(read_preview_query, &(struct asset_query){path, query, query_count}, limits, parsed,
                      error);
}
