/* Who may ask: keys, signed links, the rules for a daemon without either, and CORS. */
#pragma once

#include "server/http/request.h"

/* Whether the daemon has no key, and so serves only its own machine. */
bool access_is_local(const struct settings *settings);

/*
 * Once request->route is found or known to be missing. Sets request->credential and request->expires, and
 * takes a link's `sig` and `expires` out of the query. Gives a CORS preflight its reply.
 */
bool access_check(struct request *request, struct error *error);

/* For every reply, problems too. */
void access_add_headers(struct request *request);
