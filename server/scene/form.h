/* A multipart body's parts, within the scene's limits. */
#pragma once

#include "server/scene/reader.h"
#include "server/wire/multipart.h"

/* Calls `visit` with each part, but for the empty one that a browser sends for a file input left alone. */
bool form_visit(struct reader *reader, struct body body,
                bool (*visit)(struct reader *reader, struct part *part, void *context), void *context);

/* The JSON of a body, or of its part "scene"; the other parts become entries of `images`. NULL on failure. */
json_t *form_load_scene(struct reader *reader, struct body body);
