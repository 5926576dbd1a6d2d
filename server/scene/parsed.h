/* What a parse is held to, and what it gives. */
#pragma once

#include "core/runtime/arena.h"
#include "core/runtime/error.h"
#include "core/scene.h"
#include "server/source/reference.h"

struct scene_limits {
    size_t max_scene, max_text;
    int max_layers, max_depth;
    double max_blur;
};

struct parsed_scene {
    struct scene scene;
    struct reference *references; /* To be loaded before planning. Equal ones are merged. */
    bool has_max_age; /* Then a template has set `max_age`, in seconds, in place of the setting. */
    double max_age;
    struct arena arena; /* Holds all of the above. */
};
