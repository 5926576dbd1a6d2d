/* Writers whose library cannot be interrupted, and so runs in the helper. Each finishes a gathering encoder.
 */
#pragma once

#include "core/codec/gather.h"

/* How a library is to work, and what that takes. */
struct confined_method {
    int method, effort; /* In the library's own terms. */
    int heap_nbytes_per_pixel;
    double seconds_per_pixel;
};

struct encode_plan confined_plan(const struct encoding *encoding, struct confined_method method);
bool confined_finish(struct encoder *encoder, struct confined_method method, struct encoded *file,
                     struct error *error);
