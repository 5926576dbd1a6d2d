/* Finds the few points that stand best for many. */
#pragma once

#include "core/codec/palette/histogram.h"

/*
 * Fills the codebook with 1 to `most` points, reordering the histogram, which is not empty. Returns the root
 * mean square of the distances that are left.
 */
double cluster_points(struct histogram *histogram, int most, struct codebook *codebook);
