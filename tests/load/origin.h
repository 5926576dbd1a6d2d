/*
 * A web server on loopback that takes any number of requests. /kept/N and /uncached/N are a PNG that follows
 * from N, with and without leave to cache it. Any other path has 503.
 */
#pragma once

struct origin {
    struct MHD_Daemon *server;
    char url[32]; /* "http://127.0.0.1:PORT" */
};

struct origin origin_start(void);
void origin_stop(struct origin *origin);
