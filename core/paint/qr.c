#include "core/paint/qr.h"

#include <qrencode.h>
#include <string.h>

enum { QUIET_MODULES = 4 };

static const struct {
    QRecLevel level;
    char letter;
    int max_nbytes;
} levels[] = {
    [QR_LEVEL_L] = {QR_ECLEVEL_L, 'L', 2953},
    [QR_LEVEL_M] = {QR_ECLEVEL_M, 'M', 2331},
    [QR_LEVEL_Q] = {QR_ECLEVEL_Q, 'Q', 1663},
    [QR_LEVEL_H] = {QR_ECLEVEL_H, 'H', 1273},
};

static const struct qr_symbol *symbol_of(const QRcode *code, struct arena *arena)
{
    int side = code->width + 2 * QUIET_MODULES;
    struct qr_symbol *symbol = arena_allocate(arena, sizeof *symbol + (size_t)side * side);
    if (!symbol)
        return NULL;
    symbol->side = side;
    for (int y = 0; y < code->width; y++)
        for (int x = 0; x < code->width; x++)
            symbol->dark[(y + QUIET_MODULES) * side + x + QUIET_MODULES] =
                code->data[y * code->width + x] & 1;
    return symbol;
}

const struct qr_symbol *qr_encode(const struct qr *qr, struct arena *arena, struct error *error)
{
    size_t nbytes = strlen(qr->string);
    if (nbytes > (size_t)levels[qr->level].max_nbytes) {
        fail(error, STATUS_BAD_SCENE, "A QR code of level %c holds at most %d bytes, not %zu.",
             levels[qr->level].letter, levels[qr->level].max_nbytes, nbytes);
        return NULL;
    }
    QRcode *code = QRcode_encodeString8bit(qr->string, 0, levels[qr->level].level);
    const struct qr_symbol *symbol = code ? symbol_of(code, arena) : NULL;
    QRcode_free(code);
    if (!symbol)
        fail_memory(error);
    return symbol;
}
