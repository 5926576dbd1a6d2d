#include "core/animation/cycle.h"

#include <math.h>

static double into_round(double seconds, double period)
{
    return fmod(seconds + TIME_TOLERANCE, period);
}

static struct cycle_phase phase_until(int index, double end, double into, double period)
{
    return (struct cycle_phase){index, end - into + TIME_TOLERANCE, period, 0};
}

static struct cycle_phase phase_of_cells(const struct flipbook *book, double seconds)
{
    if (!book->columns || book->count < 2)
        return (struct cycle_phase){0};
    double period = book->count / book->fps, into = into_round(seconds, period);
    int index = MIN((int)(into * book->fps), book->count - 1);
    return phase_until(index, (index + 1) / book->fps, into, period);
}

static struct cycle_phase phase_of_cels(const struct source *source, double seconds)
{
    if (source->cel_count < 2)
        return (struct cycle_phase){0};
    double period = 0;
    for (int i = 0; i < source->cel_count; i++)
        period += source->cel_seconds[i];
    double into = into_round(seconds, period), end = source->cel_seconds[0];
    int index = 0;
    while (end <= into && index < source->cel_count - 1)
        end += source->cel_seconds[++index];
    return phase_until(index, end, into, period);
}

struct cycle_phase phase_of_file(const struct image_facts *facts, double seconds)
{
    const struct frame_list *frames = facts->frames;
    if (!frames)
        return (struct cycle_phase){0};
    double into = into_round(seconds, frames->duration);
    int index = frame_at(frames, into);
    struct cycle_phase phase = phase_until(index, frames->items[index].end, into, frames->duration);
    phase.loop = frames->loop;
    return phase;
}

struct cycle_phase phase_of(const struct layer *layer, enum cycle_kind kind, const struct probe *probe,
                            double seconds)
{
    const struct source *source = kind == CYCLE_MASK_FRAMES ? layer->mask.image : layer->image;
    if (!source)
        return (struct cycle_phase){0};
    if (kind == CYCLE_CELLS)
        return phase_of_cells(&layer->flipbook, seconds);
    if (kind == CYCLE_CELS)
        return phase_of_cels(source, seconds);
    return probe->has_frames ? phase_of_file(probe_facts(probe, source), seconds) : (struct cycle_phase){0};
}
