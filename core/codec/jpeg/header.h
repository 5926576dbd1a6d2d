/* The segments of a baseline JPEG that come before its scan. */
#pragma once

#include "core/codec/jpeg/fitting.h"

enum { MAX_HEADER_NBYTES = 1024 };

struct jpeg_layout {
    int width, height;
    int restart_interval; /* In MCUs; 0 for none. */
};

/* Returns their end. */
uint8_t *put_jpeg_header(uint8_t *to, struct jpeg_layout layout, const struct quantisation *quantisation,
                         const struct fitted_codes *codes);
