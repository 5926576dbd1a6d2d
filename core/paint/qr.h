/* QR codes. Any thread may make one. */
#pragma once

#include "core/paint/colour.h"
#include "core/runtime/arena.h"
#include "core/runtime/error.h"

/* How much of a code may be lost: about 7, 15, 25 and 30 percent. */
enum qr_level { QR_LEVEL_L, QR_LEVEL_M, QR_LEVEL_Q, QR_LEVEL_H };

struct qr {
    const char *string;
    enum qr_level level;
    struct colour colour;
};

struct qr_symbol {
    int side;       /* In modules, with the quiet zone. */
    uint8_t dark[]; /* 0 or 1, row by row. */
};

/* The symbol lives in the arena. The string is not empty. NULL on failure, as for one that is too long. */
const struct qr_symbol *qr_encode(const struct qr *qr, struct arena *arena, struct error *error);
