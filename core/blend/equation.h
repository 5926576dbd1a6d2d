/* The GPU's fixed-function blend. Only for blend.simd.c. */
#pragma once

#include "core/blend/modes.h"
#include "core/simd/pixels.h"

INLINE struct pixels in_every_channel(floats value)
{
    return (struct pixels){value, value, value, value};
}

INLINE struct pixels one_minus(struct pixels p)
{
    return (struct pixels){1 - p.r, 1 - p.g, 1 - p.b, 1 - p.a};
}

INLINE struct pixels factor_of(enum blend_factor factor, struct pixels s, struct pixels d)
{
    switch (factor) {
    case FACTOR_ONE:
        return in_every_channel(splat(1));
    case FACTOR_DST_COLOR:
        return d;
    case FACTOR_SRC_COLOR:
        return s;
    case FACTOR_ONE_MINUS_DST_COLOR:
        return one_minus(d);
    case FACTOR_ONE_MINUS_SRC_COLOR:
        return one_minus(s);
    case FACTOR_SRC_ALPHA:
        return in_every_channel(s.a);
    case FACTOR_DST_ALPHA:
        return in_every_channel(d.a);
    case FACTOR_ONE_MINUS_SRC_ALPHA:
        return in_every_channel(1 - s.a);
    case FACTOR_ONE_MINUS_DST_ALPHA:
        return in_every_channel(1 - d.a);
    case FACTOR_SRC_ALPHA_SATURATE:
        return colour_times(in_every_channel(splat(1)), min(s.a, 1 - d.a));
    default:
        return in_every_channel(splat(0));
    }
}

INLINE floats operate(enum blend_operation operation, floats s, floats d, floats s_factor, floats d_factor)
{
    switch (operation) {
    case OPERATION_SUBTRACT:
        return s * s_factor - d * d_factor;
    case OPERATION_REVERSE_SUBTRACT:
        return d * d_factor - s * s_factor;
    case OPERATION_MIN:
        return min(s, d);
    case OPERATION_MAX:
        return max(s, d);
    default:
        return s * s_factor + d * d_factor;
    }
}

INLINE struct pixels evaluate_term(struct blend_term term, struct pixels s, struct pixels d)
{
    struct pixels fs = factor_of(term.src, s, d), fd = factor_of(term.dst, s, d);
    return (struct pixels){
        operate(term.operation, s.r, d.r, fs.r, fd.r), operate(term.operation, s.g, d.g, fs.g, fd.g),
        operate(term.operation, s.b, d.b, fs.b, fd.b), operate(term.operation, s.a, d.a, fs.a, fd.a)};
}

INLINE struct pixels evaluate_equation(const struct blend *blend, struct pixels s, struct pixels d)
{
    struct pixels result = evaluate_term(blend->colour, s, d);
    return (struct pixels){blend->is_masked[0] ? d.r : result.r, blend->is_masked[1] ? d.g : result.g,
                           blend->is_masked[2] ? d.b : result.b, evaluate_term(blend->alpha, s, d).a};
}
