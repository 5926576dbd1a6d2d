#include "server/scene/scene.h"

#include <string.h>

#include "server/scene/colour.h"
#include "server/scene/images.h"
#include "server/scene/layer.h"
#include "server/scene/sizing.h"
#include "server/scene/timing.h"
#include "server/scene/topic.h"

static const struct name blending_names[] = {{"srgb", false}, {"linear", true}, {0}};
static const struct name range_names[] = {{"standard", false}, {"hdr", true}, {0}};

#define SIDE_RANGE .min = 1, .max = MAX_COORDINATE, .unit = "px"

static const struct key canvas_keys[] = {
    {"width", &integer_type, FIELD(struct canvas, width), SIDE_RANGE,
     .help = "By default, the first visible layer's."},
    {"height", &integer_type, FIELD(struct canvas, height), SIDE_RANGE,
     .help = "By default, the first visible layer's."},
    {"background", &colour_type, FIELD(struct canvas, background),
     .help = "The bottom of the stack; transparent by default."},
    {"blending", &name_type, FIELD(struct canvas, linear), .names = blending_names,
     .help = "Whether encoded values or light are blended."},
    {"range", &name_type, FIELD(struct canvas, hdr), .names = range_names,
     .help = "In hdr no blend clamps colour."},
};
static const struct object canvas_object = {"Canvas", "the canvas", KEYS(canvas_keys),
                                            .defaults = &default_scene.canvas};

static const struct key bloom_keys[] = {
    {"threshold", &number_type, FIELD(struct bloom, threshold), .max = MAX_LIGHT,
     .help = "Light above this spreads."},
    {"blur", &sigma_type, FIELD(struct bloom, blur), .help = "Gaussian sigma in pixels."},
    {"intensity", &number_type, FIELD(struct bloom, intensity), .max = MAX_LIGHT,
     .help = "Multiplies the light that is added."},
};
static const struct bloom default_bloom = {.threshold = 1, .blur = 8, .intensity = 1};
static const struct object bloom_object = {"Bloom", "a bloom", KEYS(bloom_keys), .defaults = &default_bloom};

enum { FORMAT_AUTOMATIC = FORMAT_COUNT };

/* The formats that are written, then "auto", then their extensions as other spellings. */
static struct name format_names[FORMAT_COUNT * (1 + MAX_EXTENSIONS) + 2];

__attribute__((constructor)) static void list_format_names(void)
{
    struct name *next = format_names;
    for (enum image_format format = 0; format < FORMAT_COUNT; format++)
        if (format_has(format, FORMAT_IS_WRITTEN))
            *next++ = (struct name){format_name(format), format};
    *next++ = (struct name){"auto", FORMAT_AUTOMATIC};
    for (enum image_format format = 0; format < FORMAT_COUNT; format++) {
        const char *const *extensions = format_traits(format)->extensions;
        for (int i = 0; i < MAX_EXTENSIONS && extensions[i]; i++)
            if (format_has(format, FORMAT_IS_WRITTEN) && strcmp(extensions[i], format_name(format)) != 0)
                *next++ = (struct name){extensions[i], format};
    }
}

static const struct name effort_names[] = {{"fast", EFFORT_FAST}, {"small", EFFORT_SMALL}, {0}};
static const struct name output_alpha_names[] = {
    {"straight", OUTPUT_STRAIGHT}, {"premultiplied", OUTPUT_PREMULTIPLIED}, {"ignore", OUTPUT_IGNORE}, {0}};
static const struct name tonemap_names[] = {
    {"clip", TONEMAP_CLIP},         {"reinhard", TONEMAP_REINHARD},       {"aces", TONEMAP_ACES},
    {"urp-aces", TONEMAP_URP_ACES}, {"urp-neutral", TONEMAP_URP_NEUTRAL}, {0}};

static bool read_depth(struct reader *reader, const struct key *key, json_t *value, void *field)
{
    const struct key bounded = {key->name, .min = 8, .max = 16};
    return (integer_type.read(reader, &bounded, value, field) && *(int *)field % 8 == 0) ||
           refuse_value(reader, key, value, "8 or 16");
}
static const struct type depth_type = {.read = read_depth, .schema = "{'type':'integer','enum':[8,16]}"};

#define OUTPUT(member) FIELD(struct output, member)

static const struct key output_keys[] = {
    {"format", &name_type, OUTPUT(file.format), .names = format_names,
     .help = "auto goes by Accept and transparency."},
    {"quality", &integer_type, OUTPUT(file.quality), .min = 1, .max = 100, .help = "For the lossy formats."},
    {"lossless", &boolean_type, OUTPUT(file.lossless), .help = "For a format that can be either."},
    {"effort", &name_type, OUTPUT(file.effort), .names = effort_names,
     .help = "small spends more time for fewer bytes."},
    {"depth", &depth_type, OUTPUT(file.depth), .help = "Bits a channel; 16 is for PNG."},
    {"colors", &integer_type, OUTPUT(file.colours), .min = 2, .max = 256,
     .help = "The most colours in a palette."},
    {"dither", &number_type, OUTPUT(file.dither), .max = 1, .help = "How much a palette's steps are hidden."},
    {"alpha", &name_type, OUTPUT(alpha), .names = output_alpha_names,
     .help = "How the file stores transparency."},
    {"matte", &colour_type, OUTPUT(matte),
     .help = "Put under the finished picture; white by default for JPEG."},
    {"scale", &number_type, OUTPUT(scale), .min = 0.1, .max = 8, .unit = "x", .alias = "dpr",
     .help = "Draws the whole scene this many times larger."},
    {"width", &length_type, OUTPUT(sizing.width), SIZE_RANGE, .help = "Resizes the finished picture."},
    {"height", &length_type, OUTPUT(sizing.height), SIZE_RANGE, .help = "Resizes the finished picture."},
    {"fit", &name_type, OUTPUT(sizing.fit), .names = fit_names,
     .help = "How the picture is put in that size."},
    {POSITION_KEY(OUTPUT(sizing.position))},
    {"enlarge", &boolean_type, OUTPUT(sizing.enlarge),
     .help = "False never makes the picture larger than it is."},
    {SHARPEN_KEY(OUTPUT(finish.sharpen))},
    {ADJUST_KEY(OUTPUT(finish.adjust))},
    {"filter", &name_type, OUTPUT(sizing.filter), .names = filter_names, .help = "For resizing."},
    {"exposure", &number_type, OUTPUT(exposure), .min = -32, .max = 32, .help = "In stops."},
    {"tonemap", &name_type, OUTPUT(tonemap), .names = tonemap_names,
     .help = "Brings light above 1 into range."},
    {"bloom", &switch_type, OUTPUT(bloom), .object = &bloom_object, .help = "Spreads bright light."},
    {"animate", &choice_type, OUTPUT(animate),
     .help =
         "Every frame, in a format that can move; by default for GIF, APNG and scenes that ask for motion."},
    {"time", &number_type, OUTPUT(time), SECONDS_FROM(0), .help = "Gives the still at this many seconds."},
};
const struct object output_object = {"Output", "the output", KEYS(output_keys),
                                     .defaults = &default_scene.output};

/* Refuses `key`, which is in use, unless the format has the trait that it needs. */
static bool check_trait(struct reader *reader, json_t *value, const char *key, enum image_format format,
                        enum format_trait trait)
{
    if (((int)format != FORMAT_AUTOMATIC && format_has(format, trait)) || !enter_member(reader, value, key))
        return true;
    struct format_list able = format_list(FORMAT_IS_WRITTEN | trait, FORMAT_NAMES);
    return refuse(reader, "This \"%s\" needs the format %s.", key, able.text);
}

static bool check_file_options(struct reader *reader, json_t *value, const struct file_options *file)
{
    if ((file->depth == 16 && !check_trait(reader, value, "depth", file->format, FORMAT_HAS_16_BITS)) ||
        (file->lossless && !check_trait(reader, value, "lossless", file->format, FORMAT_HAS_LOSSLESS)) ||
        (file->colours > 0 && !check_trait(reader, value, "colors", file->format, FORMAT_HAS_PALETTE)))
        return false;
    if (file->colours > 0 && (file->depth == 16 || file->lossless) && enter_member(reader, value, "colors"))
        return refuse(reader, "A palette of \"colors\" cannot go with \"lossless\" or a \"depth\" of 16.");
    /* A stated PNG is lossless and so meets any quality; but one that is not stated was hardly meant. */
    if (file->quality != default_scene.output.file.quality && !has_member(value, "format") &&
        !format_has(file->format, FORMAT_HAS_QUALITY) && enter_member(reader, value, "quality")) {
        struct format_list lossy = format_list(FORMAT_IS_WRITTEN | FORMAT_HAS_QUALITY, FORMAT_NAMES);
        return refuse(reader, "\"quality\" needs the \"format\" \"auto\", %s; the default is PNG.",
                      lossy.text);
    }
    return true;
}

static bool read_output(struct reader *reader, const struct key *key, json_t *value, void *field)
{
    struct output *output = field;
    if (!read_object(reader, key->object, value, output, NULL) ||
        !check_file_options(reader, value, &output->file))
        return false;
    output->automatic_format = (int)output->file.format == FORMAT_AUTOMATIC;
    if (output->automatic_format)
        output->file.format = FORMAT_PNG;
    output->file.quality_is_stated = has_member(value, "quality");
    output->has_time = has_member(value, "time");
    output->has_matte = has_member(value, "matte");
    return true;
}
static const struct type output_type = {.read = read_output};

/* It is for the editor that the scene was written in. */
static bool read_note(struct reader *reader, const struct key *key, json_t *value, void *field)
{
    (void)field;
    return json_is_string(value) || refuse_value(reader, key, value, "a string");
}
static const struct type note_type = {.read = read_note, .schema = "{'type':'string'}"};

static const struct type variables_type = {.read = refuse_template_key,
                                           .schema = "{'type':'object','additionalProperties':true}"};
static const struct type max_age_type = {.read = refuse_template_key,
                                         .schema = "{'type':['number','string']}"};

static const struct key scene_keys[] = {
    {"layers", &layers_type, FIELD(struct scene, stack), .help = "From the bottom up."},
    {"canvas", &object_type, FIELD(struct scene, canvas), .object = &canvas_object,
     .help = "What the layers are drawn on."},
    {"animation", &switch_type, FIELD(struct scene, animation), .object = &animation_object,
     .help = "How long the scene plays, how finely and how often."},
    {"images", &images_type, .help = "Images that layers name with `ref`, each decoded once."},
    {"output", &output_type, FIELD(struct scene, output), .object = &output_object,
     .help = "The file that comes back."},
    {"variables", &variables_type,
     .help = "Only in a template: each variable's default, or null if it is required."},
    {"max_age", &max_age_type, .help = "Only in a template: how long its pictures may be cached."},
    {"$schema", &note_type, .help = "For editors."},
};
const struct object scene_object = {"Scene", "a scene", KEYS(scene_keys), .choice_count = 1};

bool read_scene(struct reader *reader, json_t *root)
{
    return images_declare(reader, root) &&
           read_object(reader, &scene_object, root, &reader->parsed->scene, NULL) && images_finish(reader);
}
