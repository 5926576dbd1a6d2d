/* The request target: a path and a query. */
#pragma once

#include "server/http/request.h"

/* Sets request->target, path and query, the last still with `sig` and `expires`. Both texts are always set.
 */
bool target_parse(struct request *request, const char *target, struct error *error);
