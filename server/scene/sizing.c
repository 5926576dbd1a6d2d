#include "server/scene/sizing.h"

#include "server/scene/topic.h"

#define ANCHOR_NAMES \
    {"top-left", ANCHOR_TOP_LEFT}, {"top", ANCHOR_TOP}, {"top-right", ANCHOR_TOP_RIGHT}, \
        {"left", ANCHOR_LEFT}, {"center", ANCHOR_CENTER}, {"right", ANCHOR_RIGHT}, \
        {"bottom-left", ANCHOR_BOTTOM_LEFT}, {"bottom", ANCHOR_BOTTOM}, \
        {"bottom-right", ANCHOR_BOTTOM_RIGHT}, {"centre", ANCHOR_CENTER}, {"top-center", ANCHOR_TOP}, \
        {"bottom-center", ANCHOR_BOTTOM}, {"center-left", ANCHOR_LEFT}, {"center-right", ANCHOR_RIGHT}, \
        {"left-top", ANCHOR_TOP_LEFT}, {"right-top", ANCHOR_TOP_RIGHT}, {"left-bottom", ANCHOR_BOTTOM_LEFT}, \
        {"right-bottom", ANCHOR_BOTTOM_RIGHT}, {"northwest", ANCHOR_TOP_LEFT}, {"north", ANCHOR_TOP}, \
        {"northeast", ANCHOR_TOP_RIGHT}, {"west", ANCHOR_LEFT}, {"east", ANCHOR_RIGHT}, \
        {"southwest", ANCHOR_BOTTOM_LEFT}, {"south", ANCHOR_BOTTOM}, \
    { \
        "southeast", ANCHOR_BOTTOM_RIGHT \
    }

const struct name anchor_names[] = {ANCHOR_NAMES, {0}};
const struct name position_names[] = {ANCHOR_NAMES, {"attention", POSITION_ATTENTION}, {0}};

static bool read_position(struct reader *reader, const struct key *key, json_t *value, void *field)
{
    if (!json_is_array(value))
        return name_type.read(reader, key, value, field);
    if (json_array_size(value) != 2)
        return refuse_value(reader, key, value, "a name, or [x, y] with each from 0 to 1");
    struct sizing *sizing = (struct sizing *)((char *)field - offsetof(struct sizing, position));
    const struct key fraction = {key->name, &number_type, .size = sizeof(double), FRACTION};
    sizing->position = POSITION_FOCUS;
    return read_item(reader, &fraction, value, 0, &sizing->focus[0]) &&
           read_item(reader, &fraction, value, 1, &sizing->focus[1]);
}
const struct type position_type = {
    .read = read_position,
    .schema = "{'type':'array','minItems':2,'maxItems':2,'items':{'type':'number','minimum':0,'maximum':1}}"};

#define FILTER(member) &number_type, FIELD(struct colour_filters, member)
#define GAIN .max = 100, .unit = "%"

static const struct key adjust_keys[] = {
    {"brightness", FILTER(brightness), GAIN, .help = "Multiplies the colour."},
    {"contrast", FILTER(contrast), GAIN, .help = "Multiplies its distance from middle grey."},
    {"saturate", FILTER(saturate), GAIN, .alias = "saturation",
     .help = "Multiplies its distance from its own grey."},
    {"hue_rotate", FILTER(hue_rotate), ANY_COORDINATE, .unit = "deg",
     .help = "Degrees round the colour wheel."},
    {"grayscale", FILTER(grayscale), FRACTION, .alias = "greyscale", .help = "How far towards grey."},
    {"sepia", FILTER(sepia), FRACTION, .help = "How far towards sepia."},
    {"invert", FILTER(invert), FRACTION, .help = "How far towards the negative."},
};
static const struct colour_filters unchanged = {.brightness = 1, .contrast = 1, .saturate = 1};
const struct object adjust_object = {"Adjust", "an adjustment", KEYS(adjust_keys), .defaults = &unchanged};
