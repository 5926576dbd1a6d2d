/* Requests for the load tests, and clients that send them. */
#pragma once

#include <glib.h>

#include "core/codec/format.h"
#include "tests/support/daemon.h"

/*
 * A picture of four grainy quarters under a half-transparent white sheet, with whatever `layers` adds on
 * the lines between the quarters.
 */
struct recipe {
    int width, height;
    enum image_format format;
    bool multipart;
    const char *layers; /* Empty, or layers that each begin with a comma. */
    const char *output; /* The members of "output". */
};

struct sample {
    const char *headers;
    GString *body;
    size_t mark_offset; /* Of bytes after the image's end, which a sender may change to make it a new file. */
    uint64_t reply_hash;
};

/* Asks the daemon once, checks the picture, and remembers the reply. */
struct sample sample_make(const struct daemon *daemon, const struct recipe *recipe, uint64_t seed);
void sample_free(struct sample *sample);

bool sample_matches(const struct sample *sample, const struct response *response);

/*
 * Sends the first `nbytes` of the sample's body, as a file of its own for each `mark`, and declares
 * `declared_nbytes`. Like curl, it stops sending when an answer comes.
 */
void sample_send(int socket, const struct sample *sample, uint64_t mark, size_t nbytes,
                 size_t declared_nbytes);

/* Reads the answer, and sets *socket to -1 if the daemon is closing the connection. */
struct response take_response(int *socket);

/* Runs `client` on this many threads, and waits for them. */
void run_clients(int count, void *(*client)(void *), void *context);

/* A whole number from the environment. */
int number_from_environment(const char *name);
