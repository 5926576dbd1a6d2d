/* The request target: a path and a query. */
#pragma once

#include "server/http/request.h"

/* Sets request->target and path, even on failure; and the query, still with `sig` and `expires`. */
bool target_parse(struct request *request, const char *target, struct error *error);
