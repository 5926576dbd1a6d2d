/* The blend modes, their names and what the renderer may assume of each. */
#pragma once

#include <stdbool.h>

enum blend_trait {
    SKIPS_CLEAR = 1 << 0,    /* A source of all zeros changes nothing. */
    KEEPS_OPAQUE = 1 << 1,   /* An opaque destination stays opaque. */
    CLEARS_OUTSIDE = 1 << 2, /* The parent is cleared outside the layer. */
    SATURATES = 1 << 3,      /* Source and result are clamped to the canvas's range. */
};
#define GENTLE (SKIPS_CLEAR | KEEPS_OPAQUE)

/*
 * X(constant, formula, traits, name, other names...). A new mode is a row here and its formula in
 * core/blend/formulas.h.
 */
#define BLEND_MODES(X) \
    X(NORMAL, normal, GENTLE, "normal", "source-over", "over", "alpha") \
    X(MULTIPLY, multiply, GENTLE, "multiply") \
    X(SCREEN, screen, GENTLE, "screen") \
    X(OVERLAY, overlay, GENTLE, "overlay") \
    X(DARKEN, darken, GENTLE, "darken") \
    X(LIGHTEN, lighten, GENTLE, "lighten") \
    X(COLOR_DODGE, color_dodge, GENTLE, "color-dodge", "colour-dodge") \
    X(COLOR_BURN, color_burn, GENTLE, "color-burn", "colour-burn") \
    X(HARD_LIGHT, hard_light, GENTLE, "hard-light") \
    X(SOFT_LIGHT, soft_light, GENTLE, "soft-light") \
    X(DIFFERENCE, difference, GENTLE, "difference") \
    X(EXCLUSION, exclusion, GENTLE, "exclusion") \
    X(HUE, hue, GENTLE, "hue") \
    X(SATURATION, saturation, GENTLE, "saturation") \
    X(COLOR, color, GENTLE, "color", "colour") \
    X(LUMINOSITY, luminosity, GENTLE, "luminosity") \
    X(DESTINATION_OVER, destination_over, GENTLE, "destination-over", "dest-over") \
    X(SOURCE_IN, source_in, CLEARS_OUTSIDE, "source-in", "in") \
    X(DESTINATION_IN, destination_in, CLEARS_OUTSIDE, "destination-in", "dest-in") \
    X(SOURCE_OUT, source_out, CLEARS_OUTSIDE, "source-out", "out") \
    X(DESTINATION_OUT, destination_out, SKIPS_CLEAR, "destination-out", "dest-out") \
    X(SOURCE_ATOP, source_atop, GENTLE, "source-atop", "atop") \
    X(DESTINATION_ATOP, destination_atop, CLEARS_OUTSIDE, "destination-atop", "dest-atop") \
    X(XOR, exclusive_or, SKIPS_CLEAR, "xor") \
    X(COPY, copy, 0, "copy", "source") \
    X(DESTINATION, destination, GENTLE, "destination", "dest") \
    X(CLEAR, clear, 0, "clear") \
    X(OPAQUE, opaque, KEEPS_OPAQUE | SATURATES, "opaque") \
    X(ADDITIVE, additive, GENTLE | SATURATES, "additive", "lighter", "plus-lighter", "add") \
    X(SOFT_ADDITIVE, soft_additive, GENTLE | SATURATES, "soft-additive") \
    X(MODULATE, modulate, GENTLE | SATURATES, "modulate") \
    X(MODULATE_2X, modulate_2x, GENTLE | SATURATES, "modulate-2x") \
    X(SUBTRACT, subtract, GENTLE | SATURATES, "subtract") \
    X(MAX, maximum, GENTLE | SATURATES, "max")

/* The name `premultiplied` is BLEND_NORMAL with another default for the layer's alpha; parsers add it. */
enum blend_mode {
#define X(constant, ...) BLEND_##constant,
    BLEND_MODES(X)
#undef X
        BLEND_EQUATION, /* Has no name; also the number of named modes. */
};

struct blend_mode_row {
    unsigned traits;
    const char *names[5]; /* The usual name first; ends at NULL. */
};
extern const struct blend_mode_row blend_modes[BLEND_EQUATION + 1];

/* Factors and operations have Unity's numbers. */
enum blend_factor {
    FACTOR_ZERO,
    FACTOR_ONE,
    FACTOR_DST_COLOR,
    FACTOR_SRC_COLOR,
    FACTOR_ONE_MINUS_DST_COLOR,
    FACTOR_SRC_ALPHA,
    FACTOR_ONE_MINUS_SRC_COLOR,
    FACTOR_DST_ALPHA,
    FACTOR_ONE_MINUS_DST_ALPHA,
    FACTOR_SRC_ALPHA_SATURATE,
    FACTOR_ONE_MINUS_SRC_ALPHA,
    FACTOR_COUNT,
};

enum blend_operation {
    OPERATION_ADD,
    OPERATION_SUBTRACT,
    OPERATION_REVERSE_SUBTRACT,
    OPERATION_MIN,
    OPERATION_MAX,
    OPERATION_COUNT,
};

struct blend_term {
    enum blend_factor src, dst;
    enum blend_operation operation;
};

/* What the shader hands to an equation. */
enum fragment { FRAGMENT_STRAIGHT, FRAGMENT_PREMULTIPLIED, FRAGMENT_MULTIPLY_READY };

struct blend {
    enum blend_mode mode;
    /* For BLEND_EQUATION only. */
    struct blend_term colour, alpha;
    enum fragment fragment;
    bool is_masked[3]; /* Red, green or blue is left as it was. */
};
