/* Which addresses a host name may lead to. */
#pragma once

#include <stdbool.h>
#include <sys/socket.h>

/* True only of global unicast addresses; an IPv4 address wrapped in IPv6 is judged as itself. */
bool address_is_public(const struct sockaddr *address);

/* True of link-local addresses, and the others at which clouds hand out a machine's credentials. */
bool address_is_metadata(const struct sockaddr *address);
