/* Pictures for tests of kernels, with the margins that kernels may read and nothing more. */
#pragma once

#include "core/runtime/picture.h"
#include "core/simd/isa.h"
#include "core/simd/span.h"
#include "tests/support/arithmetic.h"

/* All that is not a pixel is set to not-a-number, so that a kernel that uses any of it is found out. */
struct picture picture_new(enum pixel_format format, int width, int height);
void picture_free(struct picture *picture);

/* As stored, from 0 to 1 in the integer formats. */
struct exact picture_get(const struct picture *picture, int x, int y);
void picture_set(const struct picture *picture, int x, int y, struct exact value);

/* With clear, opaque, black, white and grey stretches among the noise. `premultiplied` keeps colour within
 * alpha. */
struct picture picture_random(enum pixel_format format, int width, int height, bool premultiplied,
                              uint64_t *seed);

/* Between a span and the first row of a float picture that is at most a span wide. */
void span_from_picture(struct span *span, const struct picture *picture);
void span_to_picture(const struct span *span, const struct picture *picture);

/* Chooses each instruction set that this machine has, in turn. */
#define EACH_ISA(isa) \
    for (enum isa isa = 0; (isa) < ISA_COUNT && isa_supported(isa) && (isa_choose(isa), 1); (isa)++)
