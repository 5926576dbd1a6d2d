/* A conversion to sRGB as plain numbers, which Little CMS works out once and vector code applies. */
#pragma once

#include "core/codec/codec.h"
#include "core/simd/isa.h"

enum {
    CURVE_STEPS_16 = 2048, /* Interpolated. An 8-bit sample has an entry of its own. */
    RGB_GRID_POINTS = 33,
    CMYK_GRID_POINTS = 17,
    /* A node is red and green in 11 bits each, then blue in 10. */
    NODE_RED_GREEN_MAX = 2047,
    NODE_BLUE_MAX = 1023,
};

enum conversion {
    CONVERT_NOTHING,
    CONVERT_BY_MATRIX,
    CONVERT_RGB_BY_GRID,
    CONVERT_CMYK_BY_GRID,
    CONVERSION_COUNT
};

struct colour_tables {
    enum conversion conversion;
    enum pixel_format format;
    float curves[3][CURVE_STEPS_16 + 2]; /* From samples to linear light. */
    float matrix[3][3];                  /* From that to linear sRGB. */
    bool scene_referred;                 /* The system gamma of HLG follows the matrix. */
    uint32_t nodes[];                    /* In sRGB. The first channel varies fastest. */
};

struct colour_source {
    struct colour_description description;
    enum colour_model model;
    enum pixel_format format;
};

/* From buffer_acquire; NULL when memory runs out. */
struct colour_tables *colour_tables_build(const struct colour_source *source);

size_t colour_tables_nbytes(enum conversion conversion);

/* What building tables for such a conversion takes, apart from Little CMS's memory. */
size_t colour_tables_build_nbytes(const struct colour_source *source, enum conversion conversion);

struct colour_kernels {
    void (*convert[CONVERSION_COUNT])(const struct colour_tables *tables, const uint8_t *from, uint8_t *to,
                                      int width);
};
ISA_DECLARE(struct colour_kernels, colour_kernels);
