/* The handlers of the inspect routes; see route.h. */
#pragma once

#include "server/http/route.h"

/* Each is a route's `prepare`, and leaves the image's header in request->context. */
route_handler prepare_inspect_body, prepare_inspect_asset;

route_handler perform_inspect;
