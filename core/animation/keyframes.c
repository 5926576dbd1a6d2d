#include "core/animation/keyframes.h"

#include <math.h>
#include <string.h>

#include "core/animation/easing.h"

static const double MOST_INTENSITY = 65504;

/* The keyframes before and after a time. Outside the track both are the one at its nearer end. */
static struct travel segment_at(const struct track *track, double seconds)
{
    int passed = 0;
    for (int end = track->count; passed < end;) {
        int middle = (passed + end) / 2;
        if (track->keyframes[middle].at <= seconds + TIME_TOLERANCE)
            passed = middle + 1;
        else
            end = middle;
    }
    return (struct travel){&track->keyframes[MAX(passed - 1, 0)],
                           &track->keyframes[MIN(passed, track->count - 1)], 0};
}

static double fraction_passed(struct travel travel, double seconds)
{
    double nudge = travel.from->easing.kind == EASING_STEPS ? TIME_TOLERANCE : 0;
    return CLAMP((seconds + nudge - travel.from->at) / (travel.to->at - travel.from->at), 0, 1);
}

static bool holds(struct travel travel)
{
    const double *from = travel.from->values, *to = travel.to->values;
    return travel.from->percent == travel.to->percent && from[0] == to[0] && from[1] == to[1] &&
           from[2] == to[2] && from[3] == to[3];
}

static struct travel travel_at(const struct track *track, double seconds)
{
    struct travel travel = segment_at(track, seconds);
    if (!holds(travel))
        travel.progress = ease(&travel.from->easing, fraction_passed(travel, seconds));
    return travel;
}

static double mixed(double from, double to, double progress, double least, double most)
{
    return CLAMP(from + (to - from) * progress, least, most);
}

static double value_of(struct travel travel, double least, double most)
{
    return mixed(travel.from->values[0], travel.to->values[0], travel.progress, least, most);
}

/* As in CSS, colours are mixed premultiplied, so that fading to transparent does not darken. */
static struct colour colour_of(struct travel travel)
{
    const double *from = travel.from->values, *to = travel.to->values;
    double alpha = mixed(from[3], to[3], travel.progress, 0, 1);
    float channels[3];
    for (int i = 0; i < 3; i++)
        channels[i] =
            (float)(alpha > 0 ? mixed(from[i] * from[3], to[i] * to[3], travel.progress, 0, alpha) / alpha
                              : from[i]);
    return (struct colour){channels[0], channels[1], channels[2], (float)alpha};
}

static void set_side(struct layer *layer, enum property property, const struct keyframe *like, double value)
{
    *(property == PROPERTY_WIDTH ? &layer->sizing.width : &layer->sizing.height) =
        (struct length){like->percent ? UNIT_PERCENT : UNIT_PIXELS, value};
}

/* A curve that overshoots is held to each value's range; a blur to its keyframes', which met the limit. */
static void apply(struct layer *layer, enum property property, struct travel travel)
{
    switch (property) {
    case PROPERTY_X:
    case PROPERTY_Y:
        *(property == PROPERTY_X ? &layer->x : &layer->y) = (struct length){0};
        layer->now.travel[property - PROPERTY_X] = travel;
        break;
    case PROPERTY_WIDTH:
    case PROPERTY_HEIGHT:
        set_side(layer, property, travel.from, value_of(travel, 0, MAX_COORDINATE));
        layer->now.resizing |= travel.progress != 0 && travel.from->easing.kind != EASING_STEPS;
        break;
    case PROPERTY_ROTATE:
        layer->rotate = value_of(travel, -MAX_COORDINATE, MAX_COORDINATE);
        break;
    case PROPERTY_OPACITY:
    case PROPERTY_OCCLUSION:
        *(property == PROPERTY_OPACITY ? &layer->opacity : &layer->occlusion) = (float)value_of(travel, 0, 1);
        break;
    case PROPERTY_TINT:
        layer->tint = colour_of(travel);
        break;
    case PROPERTY_INTENSITY:
        layer->intensity = (float)value_of(travel, 0, MOST_INTENSITY);
        break;
    default:
        layer->blur = value_of(travel, 0, MAX(travel.from->values[0], travel.to->values[0]));
    }
}

void keyframes_apply(struct layer *layer, double seconds)
{
    for (enum property property = 0; property < PROPERTY_COUNT; property++)
        if (has_track(layer, property))
            apply(layer, property, travel_at(&layer->tracks[property], seconds));
}

void keyframes_apply_largest(struct layer *layer)
{
    for (enum property side = PROPERTY_WIDTH; side <= PROPERTY_HEIGHT; side++) {
        if (!has_track(layer, side))
            continue;
        const struct track *track = &layer->tracks[side];
        double most = 0;
        for (int i = 0; i < track->count; i++)
            most = MAX(most, track->keyframes[i].values[0]);
        set_side(layer, side, track->keyframes, most);
    }
    if (has_track(layer, PROPERTY_ROTATE))
        layer->rotate = 0;
}

double keyframes_end(const struct layer *layer)
{
    double end = 0;
    for (int i = 0; i < PROPERTY_COUNT; i++)
        if (has_track(layer, i))
            end = MAX(end, layer->tracks[i].keyframes[layer->tracks[i].count - 1].at);
    return end;
}

static double next_change_of(const struct track *track, double seconds, bool *flowing)
{
    struct travel travel = segment_at(track, seconds);
    const struct easing *easing = &travel.from->easing;
    if (holds(travel))
        return travel.to->at > seconds + TIME_TOLERANCE ? travel.to->at : INFINITY;
    if (easing->kind != EASING_STEPS) {
        *flowing = true;
        return INFINITY;
    }
    double taken = floor(fraction_passed(travel, seconds) * easing->steps);
    return travel.from->at + (travel.to->at - travel.from->at) * (taken + 1) / easing->steps;
}

double keyframes_next_change(const struct layer *layer, double seconds, bool *flowing)
{
    double next = INFINITY;
    for (int i = 0; i < PROPERTY_COUNT; i++)
        if (has_track(layer, i))
            next = fmin(next, next_change_of(&layer->tracks[i], seconds, flowing));
    return next;
}

bool may_resize(const struct layer *layer)
{
    for (int i = 0; i < layer->group.count; i++)
        if (layer->group.layers[i].visible && may_resize(&layer->group.layers[i]))
            return true;
    return has_track(layer, PROPERTY_WIDTH) || has_track(layer, PROPERTY_HEIGHT) ||
           (layer->image && layer->image->cel_count > 1);
}
