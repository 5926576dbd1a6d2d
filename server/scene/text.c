/* The keys of a text layer. */
#include <string.h>

#include "server/scene/colour.h"
#include "server/scene/topic.h"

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

#define FONT_SIZE_RANGE .min = 1, .max = 4096, .unit = "px"

static const struct key stroke_keys[] = {
    {"width", &number_type, FIELD(struct text, stroke_width), .max = 512, .unit = "px", .help = "In pixels."},
    {"color", &colour_type, FIELD(struct text, stroke_colour), .alias = "colour",
     .help = "Black by default."},
};
static const struct object stroke_object = {"Stroke", "a stroke", KEYS(stroke_keys), .choice_count = 1};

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

static const struct key text_keys[] = {
    {"text", &text_type, LAYER(text.string), .only = TEXTS, .makes = "a text layer",
     .help = "Drawn as it is, never as markup."},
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

static bool settle_text(struct reader *reader, json_t *value, struct draft *draft)
{
    const struct layer *layer = &draft->layer;
    if (layer->text.min_size > layer->text.size && enter_member(reader, value, "min_size"))
        return refuse(reader, "\"min_size\" must be at most the \"size\", %g, not %g.", layer->text.size,
                      layer->text.min_size);
    return true;
}

const struct topic text_topic = {KEYS(text_keys), settle_text};
