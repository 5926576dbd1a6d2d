/* A short stretch of one row in float, small enough to stay in the first cache while layers pass over it. */
#pragma once

enum { SPAN_PIXELS = 512 };

/* Premultiplied. Only kernels know how the values are arranged. */
struct span {
    _Alignas(64) float values[4 * SPAN_PIXELS];
};

/* A span's pixels from `first` up to `end`; never none. The span's pixel 0 lies at (x, y). */
struct run {
    int x, y, first, end;
};

/* What is done to a picture's stored values to give those that are filtered and blended. */
enum texels {
    TEXELS_AS_STORED = 0,
    TEXELS_LINEARISED = 1 << 0,
    TEXELS_TIMES_ALPHA = 1 << 1,
};

/* The largest half float: where an HDR target saturates. */
#define HDR_MAX 65504.0f
