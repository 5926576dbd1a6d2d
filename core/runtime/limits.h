/* The limits on one request's pixels and work, and the account that holds it to them. */
#pragma once

#include <stddef.h>

#include "core/runtime/error.h"

struct render_limits {
    int max_side; /* At most 65535. */
    uint64_t max_pixels, max_total_pixels;
    double max_work_seconds;
    int max_frames; /* Of a file that is played, and of the output. */
    size_t max_animation_nbytes;
};

/* Holds a size to max-side and max-pixels. `what` begins the message, as in "The canvas". */
bool limits_admit_size(const struct render_limits *limits, const char *what, double width, double height,
                       struct error *error);

/* What a request has been charged so far. One thread at a time. */
struct account {
    const struct render_limits *limits;
    double pixels, seconds;
};

/* Counts against max-total-pixels and max-work. */
bool account_charge(struct account *account, double pixels, double seconds, struct error *error);
