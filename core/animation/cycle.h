/* What a layer shows in turn and for ever: a flipbook's cells, a sheet's cels, and its files' frames. */
#pragma once

#include "core/probe/probe.h"

enum cycle_kind { CYCLE_CELLS, CYCLE_CELS, CYCLE_FRAMES, CYCLE_MASK_FRAMES, CYCLE_KINDS };

/* Where a cycle stands at some time. It is all zero if the layer has no such cycle. */
struct cycle_phase {
    int index;
    double remaining; /* Until the next picture. */
    double period;
    int loop; /* What a file asks for. */
};

/* `seconds` is on the layer's own clock, from 0. The layer is visible. */
struct cycle_phase phase_of(const struct layer *layer, enum cycle_kind kind, const struct probe *probe,
                            double seconds);

struct cycle_phase phase_of_file(const struct image_facts *facts, double seconds);
