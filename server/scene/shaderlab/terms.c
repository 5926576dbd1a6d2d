#include "server/scene/shaderlab/terms.h"

#include <strings.h>

const struct name factor_names[] = {
    {"Zero", FACTOR_ZERO},
    {"One", FACTOR_ONE},
    {"DstColor", FACTOR_DST_COLOR},
    {"SrcColor", FACTOR_SRC_COLOR},
    {"OneMinusDstColor", FACTOR_ONE_MINUS_DST_COLOR},
    {"SrcAlpha", FACTOR_SRC_ALPHA},
    {"OneMinusSrcColor", FACTOR_ONE_MINUS_SRC_COLOR},
    {"DstAlpha", FACTOR_DST_ALPHA},
    {"OneMinusDstAlpha", FACTOR_ONE_MINUS_DST_ALPHA},
    {"SrcAlphaSaturate", FACTOR_SRC_ALPHA_SATURATE},
    {"OneMinusSrcAlpha", FACTOR_ONE_MINUS_SRC_ALPHA},
    {0},
};

const struct name operation_names[] = {
    {"Add", OPERATION_ADD},
    {"Sub", OPERATION_SUBTRACT},
    {"RevSub", OPERATION_REVERSE_SUBTRACT},
    {"Min", OPERATION_MIN},
    {"Max", OPERATION_MAX},
    {"Subtract", OPERATION_SUBTRACT},
    {"ReverseSubtract", OPERATION_REVERSE_SUBTRACT},
    {"FuncAdd", OPERATION_ADD},
    {"FuncSubtract", OPERATION_SUBTRACT},
    {"FuncReverseSubtract", OPERATION_REVERSE_SUBTRACT},
    {0},
};

const struct blend default_equation = {
    .mode = BLEND_EQUATION,
    .colour = {FACTOR_ONE, FACTOR_ZERO, OPERATION_ADD},
    .alpha = {FACTOR_ONE, FACTOR_ONE_MINUS_SRC_ALPHA, OPERATION_ADD},
};

const char *without_gl_prefix(const char *name)
{
    return strncasecmp(name, "gl", 2) == 0 ? name + 2 : name;
}
