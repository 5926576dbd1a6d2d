/* What libmicrohttpd does not watch: total deadlines, clients that have gone, and the end of a drain. */
#pragma once

#include "server/http/connection.h"

/* Called by the connection's loop, often. */
void watchdog_check(struct connection *connection, double now);
