/* The playground: its page at the root, and the page's files as the subpath. */
#pragma once

#include "server/http/route.h"

route_handler playground_answer;
