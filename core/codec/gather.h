/* The first half of a writer that needs the whole picture: it supplies only `plan` and `finish`. */
#pragma once

#include "core/codec/codec.h"

struct gathering_encoder {
    struct encoder base;
    struct encoding encoding;
    const struct deadline *deadline;
    struct picture picture; /* Whole by the time of `finish`, which may overwrite it. */
};

/* What gathering costs; the writer adds its own. */
struct encode_plan gathering_plan(const struct encoding *encoding);

struct encoder *gathering_open(const struct encoding *encoding, const struct deadline *deadline,
                               struct error *error);
bool gathering_write(struct encoder *encoder, const struct picture *picture, int top, int bottom,
                     struct error *error);
void gathering_close(struct encoder *encoder);
