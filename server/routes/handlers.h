/* The handlers that the table in routes.c names, by file. server/http/route.h says when each kind is called.
 */
#pragma once

#include "server/http/route.h"

route_handler prepare_plain_scene, prepare_composite;
route_handler measure_layout;
route_handler prepare_asset, examine_asset;
route_handler prepare_listing, examine_listing;
route_handler prepare_preview;
route_handler prepare_diff;
route_handler prepare_template;
route_handler prepare_capabilities;
route_handler prepare_openapi;
route_handler answer_health, answer_readiness;
route_handler answer_metrics;
route_handler answer_playground, answer_gallery;

/* `perform_inspect` finds the image's header in request->context. */
route_handler prepare_inspect_body, prepare_inspect_asset, examine_inspect_asset, perform_inspect;
