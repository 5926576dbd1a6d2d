#include "core/animation/timeline.h"

#include <math.h>

#include "core/animation/cycle.h"
#include "core/animation/keyframes.h"

/* For how long a layer shows that would otherwise appear just as the animation ends. */
static const double LATECOMER_SECONDS = 1;
/* Files keep times in milliseconds, and a time that is read from one is to find its own frame. */
static const double ROUNDED_SECONDS = 0.5e-3 + TIME_TOLERANCE;

static bool layer_changes(const struct layer *layer, const struct probe *probe)
{
    for (enum cycle_kind kind = 0; kind < CYCLE_KINDS; kind++)
        if (phase_of(layer, kind, probe, 0).period > 0)
            return true;
    return layer->tracks || layer->delay > 0;
}

bool layer_moves(const struct layer *layer, const struct probe *probe)
{
    for (int i = 0; i < layer->group.count; i++)
        if (layer->group.layers[i].visible && layer_moves(&layer->group.layers[i], probe))
            return true;
    return layer_changes(layer, probe);
}

struct lengths {
    double longest, latest_start, longest_file;
    int loop; /* Of that file. */
};

static void measure_layer(const struct layer *layer, const struct probe *probe, double start,
                          struct lengths *lengths)
{
    double length = keyframes_end(layer);
    for (enum cycle_kind kind = 0; kind < CYCLE_KINDS; kind++) {
        struct cycle_phase phase = phase_of(layer, kind, probe, 0);
        length = fmax(length, phase.period);
        if (kind >= CYCLE_FRAMES && phase.period > lengths->longest_file) {
            lengths->longest_file = phase.period;
            lengths->loop = phase.loop;
        }
    }
    lengths->longest = fmax(lengths->longest, start + length);
    lengths->latest_start = fmax(lengths->latest_start, start);
}

static void measure(struct layer_list list, const struct probe *probe, double start, struct lengths *lengths)
{
    for (const struct layer *layer = list.layers; layer && layer < list.layers + list.count; layer++) {
        if (!layer->visible)
            continue;
        measure_layer(layer, probe, start + layer->delay, lengths);
        measure(layer->group, probe, start + layer->delay, lengths);
    }
}

struct timeline timeline_of(const struct scene *scene, const struct probe *probe)
{
    struct lengths lengths = {0};
    measure(scene->stack, probe, 0, &lengths);
    const struct animation *asked = &scene->animation;
    double own = lengths.longest + (lengths.longest == lengths.latest_start ? LATECOMER_SECONDS : 0);
    return (struct timeline){.scene = *scene,
                             .probe = probe,
                             .duration = lengths.longest == 0  ? 0
                                         : asked->duration > 0 ? asked->duration
                                                               : own,
                             .loop =
                                 asked->loop == LOOP_AUTOMATIC ? MIN(lengths.loop, MAX_LOOP) : asked->loop};
}

double timeline_still_time(const struct timeline *timeline)
{
    double seconds = timeline->scene.output.time, fps = timeline->scene.animation.fps;
    return fps > 0 ? floor((seconds + ROUNDED_SECONDS) * fps) / fps : seconds;
}

static double next_tick(double seconds, double fps)
{
    return (floor((seconds + TIME_TOLERANCE) * fps) + 1) / fps;
}

/* `seconds` is the scene's time, and `start` is when the layers' parent began. */
static double next_change(struct layer_list list, const struct probe *probe, double seconds, double start)
{
    double next = INFINITY;
    for (const struct layer *layer = list.layers; layer && layer < list.layers + list.count; layer++) {
        double began = start + layer->delay, own_seconds = fmax(seconds - began, 0);
        if (!layer->visible)
            continue;
        if (began > seconds + TIME_TOLERANCE) {
            next = fmin(next, began);
            continue;
        }
        for (enum cycle_kind kind = 0; kind < CYCLE_KINDS; kind++) {
            struct cycle_phase phase = phase_of(layer, kind, probe, own_seconds);
            next = phase.period > 0 ? fmin(next, seconds + phase.remaining) : next;
        }
        bool flowing = false;
        next = fmin(next, began + keyframes_next_change(layer, own_seconds, &flowing));
        next = fmin(next, flowing ? next_tick(seconds, DEFAULT_FPS) : INFINITY);
        next = fmin(next, next_change(layer->group, probe, seconds, began));
    }
    return next;
}

double timeline_next_frame(const struct timeline *timeline, double seconds, double shortest_seconds)
{
    double fps = timeline->scene.animation.fps;
    double next = fps > 0 ? next_tick(seconds, fmin(fps, 1 / shortest_seconds))
                          : fmax(next_change(timeline->scene.stack, timeline->probe, seconds, 0),
                                 seconds + shortest_seconds);
    return next + shortest_seconds <= timeline->duration + TIME_TOLERANCE ? next : INFINITY;
}
