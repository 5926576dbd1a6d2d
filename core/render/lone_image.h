/* The commonest scene: one image, and an output that resizes it. */
#pragma once

#include "core/scene.h"

struct lone_image {
    struct scene scene;
    struct layer layer;
};

/*
 * Moves the output's resizing to the layer, where that gives the same picture, since a layer can shrink in
 * its decoder and be cached. False, with *result untouched, for any other scene.
 */
bool resize_lone_image(const struct scene *scene, struct lone_image *result);
