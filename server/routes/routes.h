/* Every route that the daemon serves. */
#pragma once

#include "server/http/route.h"

/* Ends at a row without a path. Several rows may share a path, one for each method. */
extern const struct route routes[];
