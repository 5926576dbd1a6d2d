/* A command's input and output, where a path of "-" is the standard stream. */
#pragma once

#include "core/codec/encode.h"
#include "server/scene/parse.h"

/* The caller frees body->bytes, whether or not this succeeds. */
bool read_input(const char *path, size_t max_nbytes, struct body *body, struct error *error);

/*
 * A regular file appears whole or not at all, and one that is replaced keeps its permissions. Pipes, devices
 * and open descriptors are simply written. No other thread may be running.
 */
bool write_output(const char *path, const struct encoded *file, struct error *error);
