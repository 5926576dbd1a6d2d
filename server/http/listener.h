/* The listening socket. */
#pragma once

#include "server/settings/settings.h"

struct listener {
    int socket;        /* Does not block. */
    char address[320]; /* As the setting has it, but with the port that was given for 0. */
};

/* A daemon without keys is refused any address but loopback. */
bool listener_open(struct listener *listener, const struct settings *settings, struct error *error);
