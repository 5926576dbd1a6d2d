/* What HEIC and AVIF share: a container's idea of geometry, and planes of YUV. */
#pragma once

#include <avif/avif.h>

#include "server/helper/formats/reading.h"

/* The rotation comes first. `mirror` is -1 for none, 0 for top to bottom, or 1 for left to right. */
int orientation_of(int anticlockwise_turns, int mirror);

/* The part to show, by a clap box's eight numbers; all of the picture if they make no sense. */
struct rect clean_aperture(int width, int height, const uint32_t clap[8]);

/* Lets the daemon ask for a shrunk picture, if planes with corners at multiples of these can give one. */
void offer_shrinking(const struct work *work, int x_multiple, int y_multiple);

/* Converts planes whose corner lies at (left, top) of the stated picture, shrinking them as the plan says. */
bool place_planes(const struct work *work, const avifImage *image, int left, int top);
