#include "server/scene/fill.h"

#include "core/runtime/numbers.h"
#include "server/scene/colour.h"
#include "server/scene/topic.h"

enum { UNPLACED = -1 };

static const struct key stop_keys[] = {
    {"color", &colour_type, FIELD(struct stop, colour), .alias = "colour",
     .help = "The colour at this stop."},
    {"at", &number_type, FIELD(struct stop, at), .max = 1, .unit = "%",
     .help = "Its place along the gradient."},
};
static const struct stop default_stop = {.at = UNPLACED};
const struct object stop_object = {"Stop", "a stop", KEYS(stop_keys), .choice_count = 1,
                                   .defaults = &default_stop};

static bool read_stop(struct reader *reader, const struct key *key, json_t *value, void *field)
{
    struct stop *stop = field;
    *stop = default_stop;
    return json_is_object(value) ? read_object(reader, &stop_object, value, stop, NULL)
                                 : colour_type.read(reader, key, value, &stop->colour);
}

/* As CSS does: none comes before the one before it, and those without a place are spread evenly. */
static void place_stops(struct stop *stops, int count)
{
    stops[0].at = MAX(stops[0].at, 0);
    if (stops[count - 1].at == UNPLACED)
        stops[count - 1].at = 1;
    for (int last = 0, next = 1; next < count; next++) {
        if (stops[next].at == UNPLACED)
            continue;
        float from = stops[last].at, to = MAX(stops[next].at, from);
        for (int i = last + 1; i < next; i++)
            stops[i].at = from + (to - from) * (float)(i - last) / (float)(next - last);
        stops[next].at = to;
        last = next;
    }
}

struct pattern {
    struct fill fill;
    bool radial;
};

static bool read_stops(struct reader *reader, const struct key *key, json_t *value, void *field)
{
    static const struct type stop_type = {.read = read_stop};
    static const struct key stop_key = {.name = "stop", .type = &stop_type};
    size_t count = json_array_size(value);
    if (count < 2 || count > MAX_STOPS)
        return refuse_value(reader, key, value,
                            scratch_print(reader, "an array of 2 to %d colours or stops", MAX_STOPS));
    struct stop *stops = keep(reader, count * sizeof *stops);
    for (size_t i = 0; i < count; i++)
        if (!read_item(reader, &stop_key, value, i, &stops[i]))
            return false;
    place_stops(stops, (int)count);
    struct fill *fill = field;
    fill->stops = stops;
    fill->stop_count = (int)count;
    return true;
}
static const struct type stops_type = {
    .read = read_stops,
    .schema = "{'type':'array','minItems':2,'maxItems':256,'items':{'anyOf':[" SCHEMA_OF(
        "Color") "," SCHEMA_OF("Stop") "]}}"};

static bool read_direction(struct reader *reader, const struct key *key, json_t *value, void *field)
{
    static const struct name sides[] = {
        {"to top", 0}, {"to right", 90}, {"to bottom", 180}, {"to left", 270}, {0}};
    const struct name *side = json_is_string(value) ? name_find(sides, json_string_value(value)) : NULL;
    return number_type.read(reader, key, side ? json_integer(side->value) : value, field);
}
static const struct type direction_type = {.read = read_direction, .schema = "{'type':'number'}"};

/* The first rows are in the order of enum fill_kind. */
static const struct key pattern_keys[] = {
    {"linear", &direction_type, FIELD(struct pattern, fill.degrees), .min = -MAX_COORDINATE,
     .max = MAX_COORDINATE, .unit = "deg", .help = "A gradient at this angle: 0 points up and 90 right."},
    {"radial", &boolean_type, FIELD(struct pattern, radial),
     .help = "True for a gradient to the ellipse inside the box."},
    {"checker", &integer_type, FIELD(struct pattern, fill.square), .min = 1, .max = MAX_COORDINATE,
     .unit = "px", .help = "A checkerboard with squares of this size."},
    {"stops", &stops_type, FIELD(struct pattern, fill), .help = "The colours."},
};
const struct object pattern_object = {"Pattern", "a gradient or checker", KEYS(pattern_keys),
                                      .choice_count = 3};

static bool read_fill(struct reader *reader, const struct key *key, json_t *value, void *field)
{
    static const struct stop greys[] = {{0, {0.8F, 0.8F, 0.8F, 1}}, {1, {0.6F, 0.6F, 0.6F, 1}}};
    struct fill *fill = field;
    if (!json_is_object(value))
        return colour_type.read(reader, key, value, &fill->colour);
    struct pattern pattern = {.fill = {.stops = greys, .stop_count = COUNT_OF(greys)}};
    const struct key *chosen;
    if (!read_object(reader, key->object, value, &pattern, &chosen))
        return false;
    *fill = pattern.fill;
    fill->kind = FILL_LINEAR + (int)(chosen - pattern_keys);
    if (fill->kind == FILL_RADIAL && !pattern.radial && enter_member(reader, value, "radial"))
        return refuse(reader,
                      "\"radial\" can only be true; another gradient is written \"linear\": DEGREES.");
    if (fill->kind == FILL_CHECKER && fill->stop_count != 2 && enter_member(reader, value, "stops"))
        return refuse(reader, "A checker has exactly two stops, not %d.", fill->stop_count);
    if (fill->kind != FILL_CHECKER && fill->stops == greys)
        return refuse(reader, "A gradient needs \"stops\", such as [\"red\", \"blue\"].");
    return true;
}
const struct type fill_type = {.read = read_fill, .schema = SCHEMA_OF("Color")};

static const struct key fill_keys[] = {
    {"fill", &fill_type, LAYER(fill), .object = &pattern_object, .only = FILLS, .makes = "a fill layer",
     .help = "A colour, gradient or checker."},
};

const struct topic fill_topic = {KEYS(fill_keys)};
