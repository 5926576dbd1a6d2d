#include "server/scene/timing.h"

#include <math.h>

#include "core/runtime/numbers.h"
#include "server/scene/colour.h"
#include "server/scene/easing.h"
#include "server/scene/topic.h"

#define FPS_RANGE .min = 0.01, .max = MAX_FPS

static const struct key animation_keys[] = {
    {"duration", &number_type, FIELD(struct animation, duration), SECONDS_FROM(0.001),
     .help = "In seconds; by default the longest layer's."},
    {"fps", &number_type, FIELD(struct animation, fps), FPS_RANGE,
     .help = "Frames a second; by default there is one for each change."},
    {"loop", &integer_type, FIELD(struct animation, loop), .max = MAX_LOOP,
     .help = "Times played, where 0 is for ever; by default the longest file's, or else 0."},
};
const struct object animation_object = {"Animation", "an animation", KEYS(animation_keys)};

enum { MOST_CELLS_ACROSS = 4096, MOST_CELLS = MOST_CELLS_ACROSS * MOST_CELLS_ACROSS };

static const struct key flipbook_keys[] = {
    {"columns", &integer_type, FIELD(struct flipbook, columns), .min = 1, .max = MOST_CELLS_ACROSS,
     .help = "Cells across the sheet."},
    {"rows", &integer_type, FIELD(struct flipbook, rows), .min = 1, .max = MOST_CELLS_ACROSS,
     .help = "Cells down the sheet."},
    {"start", &integer_type, FIELD(struct flipbook, start), .max = MOST_CELLS - 1,
     .help = "The first cell, counted row by row from 0."},
    {"count", &integer_type, FIELD(struct flipbook, count), .min = 1, .max = MOST_CELLS,
     .help = "How many cells are shown; by default all that follow."},
    {"fps", &number_type, FIELD(struct flipbook, fps), FPS_RANGE, .help = "Cells a second."},
};
static const struct flipbook default_flipbook = {.columns = 1, .rows = 1, .fps = DEFAULT_FPS};
static const struct object flipbook_object = {"Frames", "a flipbook", KEYS(flipbook_keys),
                                              .defaults = &default_flipbook};

static bool read_flipbook(struct reader *reader, const struct key *key, json_t *value, void *field)
{
    struct flipbook *book = field;
    *book = default_flipbook;
    if (!read_object(reader, key->object, value, book, NULL))
        return false;
    if (!has_member(value, "columns") && !has_member(value, "rows"))
        return refuse(reader, "A flipbook needs its \"columns\" or \"rows\".");
    int cells = book->columns * book->rows;
    if (book->start >= cells && enter_member(reader, value, "start"))
        return refuse(reader, "\"start\" must be below %d, the number of cells, not %d.", cells, book->start);
    if (book->count > cells - book->start && enter_member(reader, value, "count"))
        return refuse(reader, "\"count\" must be at most %d, the cells from \"start\" on, not %d.",
                      cells - book->start, book->count);
    book->count = book->count ? book->count : cells - book->start;
    return true;
}
static const struct type flipbook_type = {.read = read_flipbook};

/* A keyframe as it is written. A length without a unit, and a NAN, are not given. */
struct written {
    double at;
    struct easing easing;
    struct length lengths[PROPERTY_HEIGHT + 1];
    double numbers[PROPERTY_COUNT];
    struct colour tint;
};

#define LENGTH(property) &length_type, FIELD(struct written, lengths[property])
#define NUMBER(property) FIELD(struct written, numbers[property])
#define AS_IN_A_LAYER .help = "As in a layer."

/* After the first, the rows are in the order of enum property. */
static const struct key keyframe_keys[] = {
    {"at", &number_type, FIELD(struct written, at), SECONDS_FROM(0), .help = "Seconds on the layer's clock."},
    {"x", LENGTH(PROPERTY_X), ANY_COORDINATE, AS_IN_A_LAYER},
    {"y", LENGTH(PROPERTY_Y), ANY_COORDINATE, AS_IN_A_LAYER},
    {"width", LENGTH(PROPERTY_WIDTH), .max = MAX_COORDINATE, AS_IN_A_LAYER},
    {"height", LENGTH(PROPERTY_HEIGHT), .max = MAX_COORDINATE, AS_IN_A_LAYER},
    {"rotate", &number_type, NUMBER(PROPERTY_ROTATE), ANY_COORDINATE, .unit = "deg", .needs_isolation = true,
     AS_IN_A_LAYER},
    {"opacity", &number_type, NUMBER(PROPERTY_OPACITY), FRACTION, AS_IN_A_LAYER},
    {"tint", &colour_type, FIELD(struct written, tint), .needs_isolation = true, AS_IN_A_LAYER},
    {"intensity", &number_type, NUMBER(PROPERTY_INTENSITY), .max = MAX_LIGHT, .needs_isolation = true,
     AS_IN_A_LAYER},
    {"occlusion", &number_type, NUMBER(PROPERTY_OCCLUSION), FRACTION, .needs_isolation = true, AS_IN_A_LAYER},
    {"blur", &sigma_type, NUMBER(PROPERTY_BLUR), .needs_isolation = true, AS_IN_A_LAYER},
    {"easing", &easing_type, FIELD(struct written, easing),
     .help = "How these values go on to their next keyframe; linear by default."},
};
const struct object keyframe_object = {"Keyframe", "a keyframe", KEYS(keyframe_keys), .choice_count = 1};

static const struct key *key_of(enum property property)
{
    return &keyframe_keys[1 + property];
}

/* False if the property is not given. */
static bool keyframe_of(const struct written *written, enum property property, struct keyframe *keyframe)
{
    const struct colour *tint = &written->tint;
    *keyframe = (struct keyframe){written->at, written->easing, {written->numbers[property]}, false};
    if (property == PROPERTY_TINT) {
        *keyframe =
            (struct keyframe){written->at, written->easing, {tint->r, tint->g, tint->b, tint->a}, false};
    } else if (property <= PROPERTY_HEIGHT && written->lengths[property].unit != UNIT_ABSENT) {
        keyframe->values[0] = written->lengths[property].value;
        keyframe->percent = written->lengths[property].unit == UNIT_PERCENT;
    }
    return !isnan(keyframe->values[0]);
}

/* A side is one length, which cannot be part pixels and part percent. 0 is the same in both. */
static bool unify_units(struct reader *reader, enum property property, struct keyframe *keyframes, int count)
{
    bool has_pixels = false, has_percent = false;
    for (int i = 0; i < count; i++)
        *(keyframes[i].percent ? &has_percent : &has_pixels) |= keyframes[i].values[0] != 0;
    for (int i = 0; i < count; i++)
        keyframes[i].percent = has_percent;
    return !(has_pixels && has_percent) ||
           refuse(reader, "The keyframes of \"%s\" must be all in pixels or all in percent.",
                  key_of(property)->name);
}

static bool read_track(struct reader *reader, const struct written *written, size_t count,
                       enum property property, struct track *track)
{
    struct keyframe keyframe;
    size_t given = 0;
    for (size_t i = 0; i < count; i++)
        given += keyframe_of(&written[i], property, &keyframe);
    struct keyframe *keyframes = given ? keep(reader, given * sizeof *keyframes) : NULL;
    for (size_t i = 0; keyframes && i < count; i++)
        if (keyframe_of(&written[i], property, &keyframe))
            keyframes[track->count++] = keyframe;
    track->keyframes = keyframes;
    return !keyframes || (property != PROPERTY_WIDTH && property != PROPERTY_HEIGHT) ||
           unify_units(reader, property, keyframes, track->count);
}

static bool read_keyframe(struct reader *reader, json_t *value, double earliest, struct written *written)
{
    written->tint.r = NAN;
    for (int i = 0; i < PROPERTY_COUNT; i++)
        written->numbers[i] = NAN;
    if (!read_object(reader, &keyframe_object, value, written, NULL))
        return false;
    if (written->at < earliest && enter_member(reader, value, "at"))
        return refuse(reader, "Keyframes must be in order of time, but this one at %g follows one at %g.",
                      written->at, earliest);
    return true;
}

static bool read_keyframes(struct reader *reader, const struct key *key, json_t *value, void *field)
{
    if (!json_is_array(value))
        return refuse_value(reader, key, value, "an array of keyframes");
    size_t count = json_array_size(value);
    if (count == 0)
        return true;
    struct written *written = scratch(reader, count * sizeof *written);
    for (size_t i = 0; i < count; i++) {
        size_t outer = pointer_enter_index(reader, i);
        if (!read_keyframe(reader, json_array_get(value, i), i > 0 ? written[i - 1].at : 0, &written[i]))
            return false;
        pointer_leave(reader, outer);
    }
    struct track *tracks = *(struct track **)field = keep(reader, PROPERTY_COUNT * sizeof *tracks);
    for (enum property property = 0; property < PROPERTY_COUNT; property++)
        if (!read_track(reader, written, count, property, &tracks[property]))
            return false;
    return true;
}
static const struct type keyframes_type = {.read = read_keyframes,
                                           .schema = "{'type':'array','items':" SCHEMA_OF("Keyframe") "}"};

static const struct key timing_keys[] = {
    {"frames", &flipbook_type, LAYER(flipbook), .object = &flipbook_object, .only = IMAGES,
     .help = "Plays the image as a flipbook."},
    {"keyframes", &keyframes_type, .offset = offsetof(struct draft, layer.tracks),
     .help = "Values at given times, between which the layer changes."},
    {"delay", &number_type, LAYER(delay), SECONDS_FROM(0),
     .help = "Seconds by which the layer's clock starts late; it is hidden until then."},
};

static bool settle_timing(struct reader *reader, json_t *value, struct draft *draft)
{
    const struct layer *layer = &draft->layer;
    for (enum property property = 0; layer->tracks && property < PROPERTY_COUNT; property++) {
        const char *rival = !layer->isolate && key_of(property)->needs_isolation    ? "\"isolate\": false"
                            : layer->corners.present && property == PROPERTY_ROTATE ? "\"corners\""
                                                                                    : NULL;
        if (rival && layer->tracks[property].count > 0 && enter_member(reader, value, "keyframes"))
            return refuse(reader, "Keyframes of \"%s\" cannot go with %s.", key_of(property)->name, rival);
    }
    return true;
}

const struct topic timing_topic = {KEYS(timing_keys), settle_timing};
