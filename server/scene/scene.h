/* The top of a scene, its canvas and its output. */
#pragma once

#include "server/scene/keys.h"

extern const struct object scene_object, output_object;

/* Fills reader->parsed from a tree. */
bool read_scene(struct reader *reader, json_t *root);
