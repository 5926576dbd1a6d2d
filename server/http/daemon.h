/* The daemon's main thread. It shares new connections among the loops, frees idle memory and handles signals.
 */
#pragma once

#include "server/http/route.h"

/* Serves until SIGTERM or SIGINT, and then drains. `routes` ends at a row without a path. False if it cannot
 * start. */
bool daemon_serve(const struct settings *settings, const struct route *routes, struct error *error);
