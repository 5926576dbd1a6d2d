/* The keys of a text layer. */
#include <string.h>

#include "server/scene/colour.h"
#include "server/scene/fill.h"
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

static const struct name direction_names[] = {
    {"auto", TEXT_DIRECTION_AUTO}, {"ltr", TEXT_DIRECTION_LTR}, {"rtl", TEXT_DIRECTION_RTL}, {NULL, 0}};
static const struct name decoration_names[] = {
    {"none", DECORATION_NONE},
    {"underline", DECORATION_UNDERLINE},
    {"line-through", DECORATION_LINE_THROUGH},
    {"strikethrough", DECORATION_LINE_THROUGH},
    {"underline line-through", DECORATION_UNDERLINE | DECORATION_LINE_THROUGH},
    {"line-through underline", DECORATION_UNDERLINE | DECORATION_LINE_THROUGH},
    {NULL, 0}};

enum { MAX_LISTED_FONTS = 32 };

#define FONT_SIZE_RANGE .min = 1, .max = MAX_FONT_SIZE, .unit = "px"

static const struct key stroke_keys[] = {
    {"width", &number_type, FIELD(struct text, stroke_width), .max = 512, .unit = "px", .help = "In pixels."},
    {"color", &colour_type, FIELD(struct text, stroke_colour), .alias = "colour",
     .help = "Black by default."},
};
static const struct object stroke_object = {"Stroke", "a stroke", KEYS(stroke_keys), .choice_count = 1};

static bool read_string(struct reader *reader, const struct key *key, json_t *value, void *field)
{
    if (!string_type.read(reader, key, value, field))
        return false;
    reader->text_nbytes += strlen(*(const char **)field);
    if (reader->text_nbytes > reader->limits->max_text)
        return fail_limit(reader->error, "max-text", "A scene's text may have at most %zu bytes in all.",
                          reader->limits->max_text);
    return true;
}
static const struct type counted_string_type = {.read = read_string, .schema = "{'type':'string'}"};

/* A list becomes CSS's form, with commas. */
static bool read_font(struct reader *reader, const struct key *key, json_t *value, void *field)
{
    static const struct key family_key = {.name = "family", .type = &string_type};
    if (!json_is_array(value))
        return string_type.read(reader, key, value, field);
    size_t count = json_array_size(value);
    if (count == 0 || count > MAX_LISTED_FONTS)
        return refuse_value(reader, key, value,
                            scratch_print(reader, "a family, or a list of 1 to %d", MAX_LISTED_FONTS));
    const char *list = "", *family;
    for (size_t i = 0; i < count; i++) {
        if (!read_item(reader, &family_key, value, i, &family))
            return false;
        list = scratch_print(reader, "%s%s%.100s", list, i > 0 ? ", " : "", family);
    }
    *(const char **)field = keep_copy(reader, list, strlen(list));
    return true;
}
static const struct type font_type = {.read = read_font,
                                      .schema = "{'anyOf':[{'type':'string'},{'type':'array','minItems':1,'"
                                                "maxItems':32,'items':{'type':'string'}}]}"};

static bool read_size(struct reader *reader, const struct key *key, json_t *value, void *field)
{
    static const struct key share_key = {.name = "size", .min = 0.01, .max = 1000};
    struct text_style *style = (struct text_style *)((char *)field - offsetof(struct text_style, size));
    style->size_is_relative = json_is_string(value) && strchr(json_string_value(value), '%');
    if (!style->size_is_relative)
        return number_type.read(reader,
                                &(struct key){key->name, FIELD(struct text_style, size), FONT_SIZE_RANGE},
                                value, &style->size);
    struct length share = {0};
    if (!length_type.read(reader, &share_key, value, &share))
        return false;
    style->size = share.value / 100;
    return true;
}
const struct type font_size_type = {.read = read_size,
                                    .schema = "{'type':['number','string'],'pattern':'^[0-9.]+(px|%)?$'}"};

/* A run's colour replaces a gradient that it has inherited. */
static bool read_text_fill(struct reader *reader, const struct key *key, json_t *value, void *field)
{
    *(struct fill *)field = (struct fill){0};
    return fill_type.read(reader, key, value, field);
}
static const struct type text_fill_type = {.read = read_text_fill, .schema = SCHEMA_OF("Color")};

static bool read_lang(struct reader *reader, const struct key *key, json_t *value, void *field)
{
    const char *tag = json_is_string(value) ? json_string_value(value) : "";
    size_t letters = strspn(tag, G_CSET_a_2_z G_CSET_A_2_Z), length = strlen(tag);
    if (letters < 2 || letters > 3 || g_ascii_isdigit(tag[letters]) || length > 64 ||
        strspn(tag, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "-_") < length)
        return refuse_value(reader, key, value, "a language tag, such as \"ja\" or \"zh-Hant\"");
    return string_type.read(reader, key, value, field);
}
static const struct type lang_type = {
    .read = read_lang, .schema = "{'type':'string','pattern':'^[A-Za-z]{2,3}([-_][-_A-Za-z0-9]*)?$'}"};

/* The keys that a layer and its runs share. `style` is the way to their struct text_style in `owner`. */
// clang-format off
/* NOLINTBEGIN(bugprone-macro-parentheses): `style` is a member's name. */
#define STYLE_KEYS(owner, style, kinds)                                                                        \
    {"font", &font_type, FIELD(owner, style.font), .only = (kinds),                                            \
     .help = "A family, or several: the first that has a character draws it."},                                \
    {"size", &font_size_type, FIELD(owner, style.size), .only = (kinds),                                            \
     .help = "Of the font: 1 to 4096 pixels, or a percentage of the parent's width."},                         \
    {"weight", &integer_type, FIELD(owner, style.weight), .min = 100, .max = 1000, .names = weight_names,      \
     .only = (kinds), .help = "As in CSS."},                                                                   \
    {"italic", &boolean_type, FIELD(owner, style.italic), .only = (kinds), .help = "Slants the text."},        \
    {"color", &text_fill_type, FIELD(owner, style.fill), .object = &pattern_object, .alias = "colour",         \
     .only = (kinds), .help = "Of the text: a colour, or a gradient over the box. Black by default."},         \
    {"letter_spacing", &number_type, FIELD(owner, style.letter_spacing), .min = -MAX_FONT_SIZE,                \
     .max = MAX_FONT_SIZE, .unit = "px", .only = (kinds), .help = "Pixels added after each character."},       \
    {"decoration", &name_type, FIELD(owner, style.decoration), .names = decoration_names, .only = (kinds),     \
     .help = "A line under or through the text."},                                                             \
    {"lang", &lang_type, FIELD(owner, style.lang), .only = (kinds),                                            \
     .help = "A BCP 47 tag, which picks letter forms and line breaks."}
/* NOLINTEND(bugprone-macro-parentheses) */
// clang-format on

struct run_draft {
    const char *string;
    struct text_style style;
};

static const struct key run_keys[] = {
    {"text", &counted_string_type, FIELD(struct run_draft, string),
     .help = "Drawn as it is, never as markup."},
    STYLE_KEYS(struct run_draft, style, 0),
    {"each", &directive_type, .help = "Only in a template: repeats the run for each item of this list."},
    {"as", &directive_type, .help = "Only in a template: the name of that item, in place of `item`."},
    {"if", &directive_type, .help = "Only in a template: keeps the run if this variable is true."},
    {"unless", &directive_type, .help = "Only in a template: drops the run if this variable is true."},
};
const struct object run_object = {"Run", "a run of text", KEYS(run_keys), .choice_count = 1};

static bool read_run(struct reader *reader, const struct key *key, json_t *value, void *field)
{
    if (json_is_object(value))
        return read_object(reader, &run_object, value, field, NULL);
    return read_string(reader, key, value, &((struct run_draft *)field)->string);
}

static const char *joined(struct reader *reader, const char *const *strings, size_t count)
{
    size_t nbytes = 1;
    for (size_t i = 0; i < count; i++)
        nbytes += strlen(strings[i]);
    char *whole = keep(reader, nbytes), *end = whole;
    for (size_t i = 0; i < count; i++)
        end = stpcpy(end, strings[i]);
    return whole;
}

static bool read_runs(struct reader *reader, json_t *list, struct text *text)
{
    static const struct type run_type = {.read = read_run};
    static const struct key run_key = {.name = "text", .type = &run_type};
    size_t count = json_array_size(list);
    if (count > MAX_TEXT_RUNS)
        return refuse(reader, "A text may have at most %d runs, not %zu.", MAX_TEXT_RUNS, count);
    struct text_run *runs = keep(reader, (count + 1) * sizeof *runs);
    const char **strings = scratch(reader, (count + 1) * sizeof *strings);
    for (size_t i = 0; i < count; i++) {
        struct run_draft run = {"", text->style};
        if (!read_item(reader, &run_key, list, i, &run))
            return false;
        strings[i] = run.string;
        runs[i] = (struct text_run){strlen(run.string), run.style};
    }
    text->string = joined(reader, strings, count);
    text->runs = runs;
    text->run_count = (int)count;
    return true;
}

/* Runs inherit the layer's style, so they wait for settle_text. */
static bool read_text(struct reader *reader, const struct key *key, json_t *value, void *field)
{
    if (json_is_object(value) || json_is_boolean(value))
        return refuse_value(reader, key, value, "a string or a list of runs");
    return json_is_array(value) || read_string(reader, key, value, field);
}
static const struct type text_type = {.read = read_text,
                                      .schema =
                                          "{'anyOf':[{'type':'string'},{'type':'array','maxItems':4096,'"
                                          "items':{'anyOf':[{'type':'string'}," SCHEMA_OF("Run") "]}}]}"};

static const struct key text_keys[] = {
    {"text", &text_type, LAYER(text.string), .only = TEXTS, .makes = "a text layer",
     .help = "A string or a list of runs, drawn as it is and never as markup."},
    STYLE_KEYS(struct draft, layer.text.style, TEXTS),
    {"min_size", &number_type, LAYER(text.min_size), FONT_SIZE_RANGE, .only = TEXTS,
     .help = "Shrinks the text this far to fit the box."},
    {"direction", &name_type, LAYER(text.direction), .names = direction_names, .only = TEXTS,
     .help = "Of each paragraph; by default that of its first letter."},
    {"balance", &boolean_type, LAYER(text.balance), .only = TEXTS, .help = "Evens out the lines."},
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
    struct text *text = &draft->layer.text;
    if (draft->layer.kind != LAYER_TEXT)
        return true;
    if (text->min_size > text->style.size && !text->style.size_is_relative &&
        enter_member(reader, value, "min_size"))
        return refuse(reader, "\"min_size\" must be at most the \"size\", %g, not %g.", text->style.size,
                      text->min_size);
    if (!json_is_array(member_of(value, "text")))
        return true;
    size_t outer = reader->pointer.length;
    if (!read_runs(reader, enter_member(reader, value, "text"), text))
        return false;
    pointer_leave(reader, outer);
    return true;
}

const struct topic text_topic = {KEYS(text_keys), settle_text};
