/* The daemon's side of a format that the helper reads. Its reader is `{its_recogniser, CONFINED_RASTER}`. */
#pragma once

#include "core/codec/codec.h"
#include "core/codec/confined/describe.h"

bool confined_read_colours(const struct image_header *header, size_t most_nbytes,
                           struct colour_description *colours, struct error *error);
struct decoder *confined_open(const struct image_header *header, const struct decode_plan *plan,
                              const struct deadline *deadline, struct error *error);
bool confined_read_rows(struct decoder *base, const struct picture *picture, int top, int bottom,
                        struct error *error);
void confined_close(struct decoder *base);
struct decode_plan confined_plan_raster(const struct image_header *header, double wanted_scale);

#define CONFINED_DECODER .read_colours = confined_read_colours, .open = confined_open, .close = confined_close
#define CONFINED_RASTER \
    CONFINED_DECODER, .ask_header = describe_in_helper, .read = confined_read_rows, \
                      .plan = confined_plan_raster
