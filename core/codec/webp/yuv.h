/* The planes of a lossy WebP: BT.601 in its limited range, with 4:2:0 chroma. Any thread may fill some rows.
 */
#pragma once

#include "core/runtime/picture.h"
#include "core/simd/isa.h"

enum { PLANE_Y, PLANE_U, PLANE_V, PLANE_ALPHA, YUV_STRIDE_MULTIPLE = 32 };

/* There is room for an even number of rows. A chroma's stride is half of `stride`. */
struct yuv_picture {
    uint8_t *planes[4]; /* If alpha's is NULL, the pixels count as opaque. */
    int width, height;
    size_t stride;
};

static inline struct yuv_picture yuv_shaped(int width, int height)
{
    return (struct yuv_picture){
        .width = width, .height = height, .stride = ROUND_UP((size_t)width, YUV_STRIDE_MULTIPLE)};
}

static inline size_t yuv_nbytes(const struct yuv_picture *picture, bool has_alpha)
{
    return picture->stride * DIVIDE_UP(picture->height, 2) * (has_alpha ? 5 : 3);
}

static inline void yuv_place(struct yuv_picture *picture, uint8_t *memory, bool has_alpha)
{
    size_t chroma_nbytes = picture->stride / 2 * DIVIDE_UP(picture->height, 2);
    picture->planes[PLANE_Y] = memory;
    picture->planes[PLANE_U] = memory + 4 * chroma_nbytes;
    picture->planes[PLANE_V] = memory + 5 * chroma_nbytes;
    picture->planes[PLANE_ALPHA] = has_alpha ? memory + 6 * chroma_nbytes : NULL;
}

static inline uint8_t *yuv_row(const struct yuv_picture *picture, int plane, int y)
{
    return picture->planes[plane] +
           y * (plane == PLANE_U || plane == PLANE_V ? picture->stride / 2 : picture->stride);
}

struct yuv_kernels {
    /* From RGBA8, for an even `top`. Returns whether it wrote an alpha that is not full. */
    bool (*convert)(const struct picture *from, const struct yuv_picture *to, int top, int bottom);
};

ISA_DECLARE(struct yuv_kernels, yuv_kernels);
