/* Palettes for areas that have few enough colours to keep them all. */
#pragma once

#include "core/codec/palette.h"

/*
 * Fills in the palette and the indices, for which `result` has room. False if there are more than
 * `most_colours`, or the deadline has passed. `row` has room for the area's width and POINTS_SLACK.
 */
bool index_exactly(const struct palette_source *source, int most_colours, uint32_t *row,
                   const struct deadline *deadline, struct indexed_picture *result);

/* Puts a palette in its order: by alpha, with clear first. `places` gets each old entry's new index. */
void palette_sort(struct palette *palette, uint8_t places[MAX_PALETTE_COLOURS]);
