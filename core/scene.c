#include "core/scene.h"

const struct layer default_layer = {
    .visible = true,
    .isolate = true,
    .text = {.size = 32, .weight = 400, .colour = {0, 0, 0, 1}, .stroke_colour = {0, 0, 0, 1}},
    .sizing = {.position = ANCHOR_CENTER},
    .opacity = 1,
    .occlusion = 1,
    .intensity = 1,
    .tint = {1, 1, 1, 1},
};

const struct scene default_scene = {
    .output = {.file = {.format = FORMAT_PNG, .quality = 80, .depth = 8},
               .sizing = {.position = ANCHOR_CENTER}},
};
