/* The keys of an image layer. */
#include <math.h>
#include <string.h>

#include "server/scene/colour.h"
#include "server/scene/document.h"
#include "server/scene/images.h"
#include "server/scene/lengths.h"
#include "server/scene/sizing.h"
#include "server/scene/topic.h"

const struct name fit_names[] = {
    {"cover", FIT_COVER}, {"contain", FIT_CONTAIN}, {"fill", FIT_FILL}, {"inside", FIT_INSIDE}, {0}};
const struct name filter_names[] = {
    {"lanczos", FILTER_LANCZOS}, {"cubic", FILTER_CUBIC},     {"linear", FILTER_LINEAR},
    {"box", FILTER_BOX},         {"nearest", FILTER_NEAREST}, {"lanczos3", FILTER_LANCZOS},
    {"bicubic", FILTER_CUBIC},   {"bilinear", FILTER_LINEAR}, {NULL, 0}};
const struct name alpha_names[] = {{"straight", false}, {"premultiplied", true}, {0}};

static const struct key crop_keys[] = {
    {"x", &length_type, FIELD(struct crop, x), .max = MAX_COORDINATE, .help = "The first column."},
    {"y", &length_type, FIELD(struct crop, y), .max = MAX_COORDINATE, .help = "The first row."},
    {"width", &length_type, FIELD(struct crop, width), SIZE_RANGE, .help = "By default, to the right edge."},
    {"height", &length_type, FIELD(struct crop, height), SIZE_RANGE,
     .help = "By default, to the bottom edge."},
};
static const struct object crop_object = {"Crop", "a crop", KEYS(crop_keys), .defaults = &default_layer.crop};

static bool read_trim(struct reader *reader, const struct key *key, json_t *value, void *field)
{
    enum { USUAL_THRESHOLD = 10 };
    struct trim *trim = field;
    *trim = (struct trim){true, USUAL_THRESHOLD};
    return integer_type.read(reader, key, value, &trim->threshold) ||
           boolean_type.read(reader, key, value, &trim->present) ||
           refuse_value(reader, key, value, "true, false, or a whole number from 0 to 255");
}
static const struct type trim_type = {.read = read_trim, .schema = "{'type':['boolean','integer']}"};

static const struct name channel_names[] = {{"rgba", SHOW_ALL},
                                            {"r", SHOW_RED},
                                            {"g", SHOW_GREEN},
                                            {"b", SHOW_BLUE},
                                            {"a", SHOW_ALPHA},
                                            {"rgb", SHOW_COLOUR},
                                            {"red", SHOW_RED},
                                            {"green", SHOW_GREEN},
                                            {"blue", SHOW_BLUE},
                                            {"alpha", SHOW_ALPHA},
                                            {0}};
static const struct name profile_names[] = {{"convert", CHOICE_YES}, {"ignore", CHOICE_NO}, {0}};

static bool read_codes(struct reader *reader, const struct key *key, json_t *value, uint8_t codes[4])
{
    struct colour colour;
    if (json_is_string(value) && !(value = plain_value(reader, value)))
        return false;
    if (!colour_type.read(reader, key, value, &colour))
        return false;
    const float channels[] = {colour.r, colour.g, colour.b, colour.a};
    for (int i = 0; i < 4; i++)
        codes[i] = (uint8_t)lroundf(channels[i] * UINT8_MAX);
    return true;
}

static bool read_swap(struct reader *reader, const struct key *key, json_t *palette, const char *name,
                      struct swap *swaps, int index)
{
    uint8_t from[4];
    size_t outer = pointer_enter(reader, name);
    if (!read_codes(reader, key, json_string_nocheck(name), from) ||
        !read_codes(reader, key, json_object_get(palette, name), swaps[index].to))
        return false;
    if (from[3] != UINT8_MAX)
        return refuse(reader, "A colour is swapped at any alpha, so \"%.60s\" must be opaque.", name);
    for (int i = 0; i < index; i++)
        if (memcmp(swaps[i].from, from, sizeof swaps->from) == 0)
            return refuse(reader, "\"%.60s\" is in the palette twice; give it once.", name);
    memcpy(swaps[index].from, from, sizeof swaps->from);
    pointer_leave(reader, outer);
    return true;
}

static bool read_palette(struct reader *reader, const struct key *key, json_t *value, void *field)
{
    if (!json_is_object(value) || json_object_size(value) > MAX_SWAPS)
        return refuse_value(
            reader, key, value,
            scratch_print(reader, "an object of at most %d colours and what each becomes", MAX_SWAPS));
    struct swap *swaps = keep(reader, json_object_size(value) * sizeof *swaps);
    int count = 0;
    for (void *member = json_object_iter(value); member; member = json_object_iter_next(value, member))
        if (!json_is_null(json_object_iter_value(member)) &&
            !read_swap(reader, key, value, json_object_iter_key(member), swaps, count++))
            return false;
    *(struct swaps *)field = (struct swaps){swaps, count};
    return true;
}
static const struct type palette_type = {
    .read = read_palette,
    .schema = "{'type':'object','maxProperties':256,'additionalProperties':{'type':['string','array']}}"};

static const struct key image_keys[] = {
    {"image", &image_type, .offset = offsetof(struct draft, layer.image), .only = IMAGES,
     .makes = "an image layer", .help = "A picture."},
    {"fit", &name_type, LAYER(sizing.fit), .names = fit_names, .only = IMAGES,
     .help = "How the picture is put in the box."},
    {POSITION_KEY(LAYER(sizing.position)), .only = IMAGES},
    {"enlarge", &boolean_type, LAYER(sizing.enlarge), .only = IMAGES,
     .help = "False never draws the picture larger than it is, in output pixels."},
    {"filter", &name_type, LAYER(sizing.filter), .names = filter_names, .only = IMAGES,
     .help = "For resizing; linear by default under an equation or on an hdr canvas."},
    {"crop", &object_type, LAYER(crop), .object = &crop_object, .only = IMAGES,
     .help = "In pixels or percent of the upright source, once it is trimmed."},
    {"trim", &trim_type, LAYER(trim), .max = UINT8_MAX, .only = IMAGES,
     .help = "First removes a border that is clear, or has the corner's colour. True is a threshold of 10."},
    {"alpha", &name_type, FIELD(struct draft, alpha), .names = alpha_names, .only = IMAGES,
     .help = "How the file stores its colour."},
    {"zoom", &number_type, LAYER(zoom), .min = 0.01, .max = 64, .unit = "x", .only = IMAGES,
     .help = "Multiplies the picture's own size, and that of its slices."},
    {"slice", &sides_type, LAYER(slice), .max = MAX_COORDINATE, .only = IMAGES,
     .help = "Nine-slice borders in the source's pixels, like padding: corners keep their size."},
    {"palette", &palette_type, LAYER(palette), .only = IMAGES,
     .help = "Exact colours, and what each becomes."},
    {"channel", &name_type, LAYER(channel), .names = channel_names, .only = IMAGES,
     .help = "One stored channel as opaque grey; rgb is the colour without its alpha."},
    {"profile", &name_type, LAYER(converts_profile), .names = profile_names, .only = IMAGES,
     .help = "Whether the file's colour profile is applied; not by default under an equation."},
};

static bool settle_image(struct reader *reader, json_t *value, struct draft *draft)
{
    (void)reader;
    draft->layer.filter_is_stated = draft->layer.kind == LAYER_IMAGE && has_member(value, "filter");
    return true;
}

const struct topic image_topic = {KEYS(image_keys), settle_image};
