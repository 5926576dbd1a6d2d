/* The routes in which the daemon speaks of itself. */
#pragma once

#include "server/http/route.h"

route_handler about_health, about_readiness, about_capabilities, about_api;
