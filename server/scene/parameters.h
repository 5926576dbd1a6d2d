/* A route's query parameters in the OpenAPI document, from the keys of a scene's objects. */
#pragma once

#include "server/scene/reader.h"

/*
 * Replaces each parameter that stands for a whole object, such as Output, with one for each of its keys.
 * Generated clients would send the object as output[width].
 */
void spell_out_parameters(struct reader *reader, json_t *document);
