/* The handlers of the routes that draw on the assets and templates folders; see route.h. */
#pragma once

#include "server/http/route.h"

/* Each is a route's `prepare`. */
route_handler list_assets, prepare_asset, prepare_preview, prepare_template;

/* Gives a rendering GET its ETag and Cache-Control, and replies 304 if the client has that picture. */
route_handler revalidate_picture;
