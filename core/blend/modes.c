#include "core/blend/modes.h"

const struct blend_mode_row blend_modes[BLEND_EQUATION + 1] = {[BLEND_EQUATION] = {SATURATES, {0}},
#define X(constant, formula, traits, ...) [BLEND_##constant] = {traits, {__VA_ARGS__}},
                                                               BLEND_MODES(X)
#undef X
};
