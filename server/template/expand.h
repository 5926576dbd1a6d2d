/* A template's JSON to a scene's: fills its strings, and follows "each", "if" and "unless". */
#pragma once

#include "server/template/variables.h"

/* NULL on failure. Tells the reader where each part came from that has moved or is repeated. */
json_t *expand_template(struct variables *variables, json_t *template);
