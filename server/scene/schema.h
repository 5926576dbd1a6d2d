/* The JSON Schema of a scene, from the tables that parse one. For use while a reader runs. */
#pragma once

#include "server/scene/keys.h"

/* Parses JSON that is written with single quotes, to be readable in C. */
json_t *quoted_json(struct reader *reader, const char *text);

/* By their titles, for an OpenAPI document's components. */
json_t *scene_schemas(struct reader *reader);
