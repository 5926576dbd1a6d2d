/* What one of the helper's programs does. Each file in programs/ makes one, with only its own libraries. */
#pragma once

#include "server/helper/formats/formats.h"

struct program {
    format_handler *readers[FORMAT_COUNT], *write;
    /* These may be NULL. */
    void (*prepare)(const char *font_folder);
    void (*rehearse)(void);
};

extern const struct program program;
