/* Puts a request's reply, or the problem that its error makes, on the wire. On its HTTP thread. */
#pragma once

#include "server/http/request.h"

/* Queues it with the library, which reads the reply's bytes until the request ends. */
bool respond(struct request *request, bool closes_connection);

/*
 * Writes the problem to the socket, and ends the sending side. The library can do so only before or after a
 * body, and then closes with bytes unread, which resets the connection before a sending client has read why.
 */
bool respond_and_half_close(struct request *request, int socket);
