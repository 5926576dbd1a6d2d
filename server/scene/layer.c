#include "server/scene/layer.h"

#include <string.h>

#include "core/runtime/numbers.h"
#include "server/scene/blend.h"
#include "server/scene/colour.h"
#include "server/scene/fill.h"
#include "server/scene/images.h"
#include "server/template/variables.h"

const struct name anchor_names[] = {
    {"top-left", ANCHOR_TOP_LEFT},
    {"top", ANCHOR_TOP},
    {"top-right", ANCHOR_TOP_RIGHT},
    {"left", ANCHOR_LEFT},
    {"center", ANCHOR_CENTER},
    {"right", ANCHOR_RIGHT},
    {"bottom-left", ANCHOR_BOTTOM_LEFT},
    {"bottom", ANCHOR_BOTTOM},
    {"bottom-right", ANCHOR_BOTTOM_RIGHT},
    {"centre", ANCHOR_CENTER},
    {"top-center", ANCHOR_TOP},
    {"bottom-center", ANCHOR_BOTTOM},
    {"center-left", ANCHOR_LEFT},
    {"center-right", ANCHOR_RIGHT},
    {"left-top", ANCHOR_TOP_LEFT},
    {"right-top", ANCHOR_TOP_RIGHT},
    {"left-bottom", ANCHOR_BOTTOM_LEFT},
    {"right-bottom", ANCHOR_BOTTOM_RIGHT},
    {"northwest", ANCHOR_TOP_LEFT},
    {"north", ANCHOR_TOP},
    {"northeast", ANCHOR_TOP_RIGHT},
    {"west", ANCHOR_LEFT},
    {"east", ANCHOR_RIGHT},
    {"southwest", ANCHOR_BOTTOM_LEFT},
    {"south", ANCHOR_BOTTOM},
    {"southeast", ANCHOR_BOTTOM_RIGHT},
    {NULL, 0},
};
const struct name fit_names[] = {
    {"cover", FIT_COVER}, {"contain", FIT_CONTAIN}, {"fill", FIT_FILL}, {"inside", FIT_INSIDE}, {0}};
const struct name filter_names[] = {
    {"lanczos", FILTER_LANCZOS}, {"cubic", FILTER_CUBIC},     {"linear", FILTER_LINEAR},
    {"box", FILTER_BOX},         {"nearest", FILTER_NEAREST}, {"lanczos3", FILTER_LANCZOS},
    {"bicubic", FILTER_CUBIC},   {"bilinear", FILTER_LINEAR}, {NULL, 0}};
const struct name alpha_names[] = {{"straight", false}, {"premultiplied", true}, {0}};

static const struct name flip_names[] = {{"none", FLIP_NONE},
                                         {"horizontal", FLIP_HORIZONTAL},
                                         {"vertical", FLIP_VERTICAL},
                                         {"both", FLIP_BOTH},
                                         {0}};
static const struct name channel_names[] = {{"alpha", MASK_ALPHA}, {"luminance", MASK_LUMINANCE}, {0}};
static const struct name fragment_names[] = {{"straight", FRAGMENT_STRAIGHT},
                                             {"premultiplied", FRAGMENT_PREMULTIPLIED},
                                             {"multiply-ready", FRAGMENT_MULTIPLY_READY},
                                             {0}};
static const struct name weight_names[] = {
    {"thin", 100},       {"extra-light", 200}, {"light", 300},     {"normal", 400},
    {"regular", 400},    {"medium", 500},      {"semi-bold", 600}, {"bold", 700},
    {"extra-bold", 800}, {"black", 900},       {NULL, 0}};
static const struct name align_names[] = {
    {"start", ALIGN_START}, {"left", ALIGN_LEFT}, {"center", ALIGN_CENTER},   {"centre", ALIGN_CENTER},
    {"right", ALIGN_RIGHT}, {"end", ALIGN_END},   {"justify", ALIGN_JUSTIFY}, {NULL, 0}};
static const struct name valign_names[] = {{"top", VALIGN_TOP},       {"middle", VALIGN_MIDDLE},
                                           {"bottom", VALIGN_BOTTOM}, {"center", VALIGN_MIDDLE},
                                           {"centre", VALIGN_MIDDLE}, {NULL, 0}};

#define ANY_COORDINATE .min = -MAX_COORDINATE, .max = MAX_COORDINATE
#define PIXELS_FROM(least) .min = (least), .max = MAX_COORDINATE, .unit = "px"
#define FONT_SIZE_RANGE .min = 1, .max = 4096, .unit = "px"
#define FRACTION .max = 1, .unit = "%"

static const struct key crop_keys[] = {
    {"x", &integer_type, FIELD(struct crop, x), PIXELS_FROM(0), .help = "The first column."},
    {"y", &integer_type, FIELD(struct crop, y), PIXELS_FROM(0), .help = "The first row."},
    {"width", &integer_type, FIELD(struct crop, width), PIXELS_FROM(1),
     .help = "By default, to the right edge."},
    {"height", &integer_type, FIELD(struct crop, height), PIXELS_FROM(1),
     .help = "By default, to the bottom edge."},
};
static const struct object crop_object = {"Crop", "a crop", KEYS(crop_keys), .defaults = &default_layer.crop};

static const struct key mask_keys[] = {
    {"image", &image_type, .offset = offsetof(struct mask, image), .help = "Stretched over the box."},
    {"channel", &name_type, FIELD(struct mask, channel), .names = channel_names,
     .help = "By default alpha if the mask has any transparency, else luminance."},
    {"invert", &boolean_type, FIELD(struct mask, invert), .help = "Shows what would be hidden."},
};
static const struct object mask_object = {"Mask", "a mask", KEYS(mask_keys), .choice_count = 1,
                                          .defaults = &default_layer.mask};

static const struct key shadow_keys[] = {
    {"x", &number_type, FIELD(struct shadow, x), PIXELS_FROM(-MAX_COORDINATE), .help = "To the right."},
    {"y", &number_type, FIELD(struct shadow, y), PIXELS_FROM(-MAX_COORDINATE), .help = "Downwards."},
    {"blur", &sigma_type, FIELD(struct shadow, blur), .help = "Gaussian sigma in pixels."},
    {"color", &colour_type, FIELD(struct shadow, colour), .alias = "colour", .help = "Black by default."},
};
static const struct shadow default_shadow = {.colour = {0, 0, 0, 1}};
static const struct object shadow_object = {"Shadow", "a shadow", KEYS(shadow_keys),
                                            .defaults = &default_shadow};

static const struct key tile_keys[] = {
    {"gap", &length_type, FIELD(struct tile, gap), .max = MAX_COORDINATE, .help = "The space between tiles."},
};
static const struct object tile_object = {"Tile", "a tiling", KEYS(tile_keys)};

static const struct key stroke_keys[] = {
    {"width", &number_type, FIELD(struct text, stroke_width), .max = 512, .unit = "px", .help = "In pixels."},
    {"color", &colour_type, FIELD(struct text, stroke_colour), .alias = "colour",
     .help = "Black by default."},
};
static const struct object stroke_object = {"Stroke", "a stroke", KEYS(stroke_keys), .choice_count = 1};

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

static bool read_text(struct reader *reader, const struct key *key, json_t *value, void *field)
{
    if (!string_type.read(reader, key, value, field))
        return false;
    reader->text_nbytes += strlen(*(const char **)field);
    if (reader->text_nbytes > reader->limits->max_text)
        return fail_limit(reader->error, "max-text", "A scene's text may have at most %zu bytes in all.",
                          reader->limits->max_text);
    return true;
}
static const struct type text_type = {.read = read_text, .schema = "{'type':'string'}"};

/* A layer as it is read. What depends on several keys is settled afterwards, as they come in any order. */
enum { UNSAID = -1 };
struct draft {
    struct layer layer;
    int alpha, fragment;
};

/* Values of a key's `only`. A group that is not isolated is never a picture of its own. */
enum {
    IMAGES = 1 << LAYER_IMAGE,
    TEXTS = 1 << LAYER_TEXT,
    GROUPS = 1 << LAYER_GROUP,
    PICTURES = 1 << (LAYER_GROUP + 1),
};

#define LAYER(member) FIELD(struct draft, layer.member)

/* The first rows are in the order of enum layer_kind. */
static const struct key layer_keys[] = {
    {"image", &image_type, .offset = offsetof(struct draft, layer.image), .help = "A picture."},
    {"fill", &fill_type, LAYER(fill), .object = &pattern_object, .help = "A colour, gradient or checker."},
    {"text", &text_type, LAYER(text.string), .help = "Drawn as it is, never as markup."},
    {"layers", &layers_type, LAYER(group), .help = "A group, from the bottom up."},

    {"name", &string_type, LAYER(name), .help = "Appears in errors."},
    {"visible", &boolean_type, LAYER(visible), .help = "A hidden layer is skipped."},
    {"isolate", &boolean_type, LAYER(isolate), .only = GROUPS,
     .help = "False blends the group's layers straight onto what is beneath."},

    {"x", &length_type, LAYER(x), ANY_COORDINATE,
     .help = "From the anchor, in pixels or percent of the parent."},
    {"y", &length_type, LAYER(y), ANY_COORDINATE,
     .help = "From the anchor, in pixels or percent of the parent."},
    {"anchor", &name_type, LAYER(anchor), .names = anchor_names,
     .help = "This point of the box meets this point of the parent."},
    {"width", &length_type, LAYER(sizing.width), SIZE_RANGE,
     .help = "Of the box, in pixels or percent of the parent."},
    {"height", &length_type, LAYER(sizing.height), SIZE_RANGE,
     .help = "Of the box, in pixels or percent of the parent."},
    {"fit", &name_type, LAYER(sizing.fit), .names = fit_names, .only = IMAGES,
     .help = "How the picture is put in the box."},
    {"position", &name_type, LAYER(sizing.position), .names = anchor_names, .only = IMAGES,
     .help = "What cover keeps, and where contain puts the picture."},
    {"filter", &name_type, LAYER(sizing.filter), .names = filter_names, .only = IMAGES,
     .help = "For resizing."},
    {"crop", &object_type, LAYER(crop), .object = &crop_object, .only = IMAGES,
     .help = "In the upright source's pixels, taken first."},
    {"flip", &name_type, LAYER(flip), .names = flip_names, .only = PICTURES, .help = "Mirrors the picture."},
    {"rotate", &number_type, LAYER(rotate), ANY_COORDINATE, .unit = "deg", .only = PICTURES,
     .help = "Degrees clockwise about the box's centre."},
    {"corners", &corners_type, LAYER(corners), .only = PICTURES,
     .help = "Four points in the parent, clockwise from the top left."},
    {"tile", &switch_type, LAYER(tile), .object = &tile_object, .only = PICTURES,
     .help = "Repeats the box over the parent."},

    {"radius", &length_type, LAYER(radius), .max = MAX_COORDINATE,
     .help = "Rounds the corners; 50% makes an ellipse."},
    {"mask", &object_type, LAYER(mask), .object = &mask_object, .help = "An image as per-pixel opacity."},
    {"blur", &sigma_type, LAYER(blur), .only = PICTURES, .help = "Gaussian sigma in pixels."},
    {"shadow", &switch_type, LAYER(shadow), .object = &shadow_object, .only = PICTURES,
     .help = "A drop shadow."},

    {"blend", &blend_type, LAYER(blend), .names = blend_names, .object = &equation_object, .only = PICTURES,
     .help = "A mode, ShaderLab or an equation."},
    {"fragment", &name_type, FIELD(struct draft, fragment), .names = fragment_names, .only = PICTURES,
     .help = "What the shader hands to an equation."},
    {"alpha", &name_type, FIELD(struct draft, alpha), .names = alpha_names, .only = IMAGES,
     .help = "How the file stores its colour."},
    {"opacity", &number_type, LAYER(opacity), FRACTION, .help = "Fades colour and alpha alike."},
    {"tint", &colour_type, LAYER(tint), .only = PICTURES, .help = "Multiplies colour and alpha."},
    {"intensity", &number_type, LAYER(intensity), .max = MAX_LIGHT, .only = PICTURES,
     .help = "Multiplies colour alone."},
    {"occlusion", &number_type, LAYER(occlusion), FRACTION, .only = PICTURES,
     .help = "Multiplies alpha alone: 0 is pure added light."},

    {"font", &string_type, LAYER(text.font), .only = TEXTS, .help = "An installed family."},
    {"size", &number_type, LAYER(text.size), FONT_SIZE_RANGE, .only = TEXTS,
     .help = "Of the font, in pixels."},
    {"min_size", &number_type, LAYER(text.min_size), FONT_SIZE_RANGE, .only = TEXTS,
     .help = "Shrinks the text this far to fit the box."},
    {"weight", &integer_type, LAYER(text.weight), .min = 100, .max = 1000, .names = weight_names,
     .only = TEXTS, .help = "As in CSS."},
    {"italic", &boolean_type, LAYER(text.italic), .only = TEXTS, .help = "Slants the text."},
    {"color", &colour_type, LAYER(text.colour), .alias = "colour", .only = TEXTS,
     .help = "Of the text; black by default."},
    {"align", &name_type, LAYER(text.align), .names = align_names, .only = TEXTS,
     .help = "Of each line in the box."},
    {"valign", &name_type, LAYER(text.valign), .names = valign_names, .only = TEXTS,
     .help = "Of all the lines in the box."},
    {"line_height", &number_type, LAYER(text.line_height), .min = 0.1, .max = 10, .unit = "%", .only = TEXTS,
     .help = "A multiple of the size."},
    {"max_lines", &integer_type, LAYER(text.max_lines), .min = 1, .max = 10000, .only = TEXTS,
     .help = "Longer text ends in an ellipsis."},
    {"stroke", &object_type, LAYER(text), .object = &stroke_object, .only = TEXTS, .help = "An outline."},
};
_Static_assert(COUNT_OF(layer_keys) <= 64, "each key has a bit");

/* Filled by layers_start. */
static struct draft default_draft;
const struct object layer_object = {"Layer", "a layer", KEYS(layer_keys), .choice_count = 4,
                                    .defaults = &default_draft};

void layers_start(void)
{
    default_draft = (struct draft){.layer = default_layer, .alpha = UNSAID, .fragment = UNSAID};
    blend_names_start();
}

static bool check_key_belongs(struct reader *reader, json_t *value, const struct draft *draft,
                              const struct key *key)
{
    static const char *const nouns[] = {"an image layer", "a fill layer", "a text layer", "a group"};
    const struct layer *layer = &draft->layer;
    bool belongs = key->only == PICTURES
                       ? layer->isolate || memcmp((const char *)draft + key->offset,
                                                  (const char *)&default_draft + key->offset, key->size) == 0
                       : !key->only || key->only == 1U << layer->kind;
    if (belongs)
        return true;
    if (!enter_member(reader, value, key->name))
        enter_member(reader, value, key->alias);
    if (key->only == PICTURES)
        return refuse(reader,
                      "\"%s\" needs a picture of the whole group, so it cannot go with \"isolate\": false.",
                      key->name);
    return refuse(reader, "\"%s\" is a key of %s, but this is %s.", key->name,
                  nouns[__builtin_ctz(key->only)], nouns[layer->kind]);
}

static bool check_keys_agree(struct reader *reader, json_t *value, const struct draft *draft)
{
    const struct layer *layer = &draft->layer;
    if (layer->corners.present && (layer->rotate != 0 || layer->tile.present) &&
        enter_member(reader, value, "corners"))
        return refuse(reader, "\"corners\" places the layer by itself, so it cannot go with \"%s\".",
                      layer->tile.present ? "tile" : "rotate");
    if (draft->fragment > FRAGMENT_STRAIGHT && layer->blend.mode != BLEND_EQUATION &&
        enter_member(reader, value, "fragment"))
        return refuse(
            reader,
            "\"fragment\" needs a \"blend\" that is an equation or ShaderLab, such as \"Blend One One\".");
    if (layer->text.min_size > layer->text.size && enter_member(reader, value, "min_size"))
        return refuse(reader, "\"min_size\" must be at most the \"size\", %g, not %g.", layer->text.size,
                      layer->text.min_size);
    return true;
}

static struct layer settle(const struct draft *draft)
{
    struct layer layer = draft->layer;
    bool by_name = (int)layer.blend.mode == BLEND_PREMULTIPLIED;
    if (by_name)
        layer.blend.mode = BLEND_NORMAL;
    if (draft->fragment != UNSAID)
        layer.blend.fragment = draft->fragment;
    bool implied = by_name || draft->fragment == FRAGMENT_PREMULTIPLIED;
    layer.premultiplied = layer.kind == LAYER_IMAGE && (draft->alpha == UNSAID ? implied : draft->alpha);
    return layer;
}

/* Read ahead of the other keys, for their errors. */
static bool note_name(struct reader *reader, json_t *value)
{
    size_t outer = reader->pointer.length;
    json_t *name = enter_member(reader, value, "name");
    if (json_is_string(name) && !(name = fill_variables(reader, name, FILL_AS_TEXT)))
        return false;
    reader->layer_name = json_string_value(name);
    pointer_leave(reader, outer);
    return true;
}

static bool read_layer(struct reader *reader, json_t *value, struct layer *layer)
{
    struct draft draft = default_draft;
    uint64_t given;
    if (!note_name(reader, value) || !read_object(reader, &layer_object, value, &draft, &given))
        return false;
    draft.layer.kind = __builtin_ctzll(given);
    for (; given; given &= given - 1)
        if (!check_key_belongs(reader, value, &draft, &layer_keys[__builtin_ctzll(given)]))
            return false;
    if (!check_keys_agree(reader, value, &draft))
        return false;
    *layer = settle(&draft);
    layer->pointer = keep_copy(reader, reader->pointer.text, reader->pointer.length);
    return true;
}

static bool read_layers(struct reader *reader, const struct key *key, json_t *value, void *field)
{
    const struct scene_limits *limits = reader->limits;
    if (!json_is_array(value))
        return refuse_value(reader, key, value, "an array of layers");
    size_t count = json_array_size(value);
    if (reader->group_depth++ > limits->max_depth)
        return fail_limit(reader->error, "max-depth", "Groups may nest at most %d deep.", limits->max_depth);
    if (count > (size_t)(limits->max_layers - reader->layer_count))
        return fail_limit(reader->error, "max-layers",
                          "A scene may have at most %d layers, counted through its groups.",
                          limits->max_layers);
    reader->layer_count += (int)count;

    const char *group_name = reader->layer_name;
    struct layer *layers = keep(reader, count * sizeof *layers);
    for (size_t i = 0; i < count; i++) {
        size_t outer = pointer_enter_index(reader, i);
        if (!read_layer(reader, json_array_get(value, i), &layers[i]))
            return false;
        pointer_leave(reader, outer);
    }
    reader->layer_name = group_name;
    reader->group_depth--;
    *(struct layer_list *)field = (struct layer_list){layers, (int)count};
    return true;
}
const struct type layers_type = {.read = read_layers,
                                 .schema = "{'type':'array','items':" SCHEMA_OF("Layer") "}"};
