/* The JSON Schema of a scene, from the tables that parse one. */
#pragma once

#include "server/scene/reader.h"

/* Adds each object, under its title, to an OpenAPI document's schemas, which have Color and Image already. */
void add_scene_schemas(struct reader *reader, json_t *schemas);
