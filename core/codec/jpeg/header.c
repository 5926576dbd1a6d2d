#include "core/codec/jpeg/header.h"

#include <string.h>

#include "core/codec/jpeg/zigzag.h"

enum {
    START_OF_FRAME = 0xc0,
    HUFFMAN_TABLES = 0xc4,
    START_OF_SCAN = 0xda,
    QUANTISATION_TABLES = 0xdb,
    RESTART_INTERVAL = 0xdd
};

#define HIGH_THEN_LOW(number) (uint8_t)((number) >> 8), (uint8_t)(number)

static uint8_t *put_segment(uint8_t *to, uint8_t marker, const uint8_t *body, size_t nbytes)
{
    return mempcpy(mempcpy(to, (uint8_t[]){0xff, marker, HIGH_THEN_LOW(nbytes + 2)}, 4), body, nbytes);
}

static uint8_t *put_quantisation_tables(uint8_t *to, const struct quantisation *quantisation)
{
    uint8_t body[2][1 + DCTSIZE2] = {{0}, {1}};
    for (int table = 0; table < 2; table++)
        for (int i = 0; i < DCTSIZE2; i++)
            body[table][1 + i] = quantisation->steps[table][zigzag[i]];
    return put_segment(to, QUANTISATION_TABLES, (uint8_t *)body, sizeof body);
}

static uint8_t *put_huffman_tables(uint8_t *to, const struct fitted_codes *codes)
{
    enum { LENGTHS = 16 };
    uint8_t body[TABLE_COUNT * (1 + LENGTHS + TABLE_SYMBOLS)], *end = body;
    for (int i = 0; i < TABLE_COUNT; i++) {
        const JHUFF_TBL *table = &codes->tables[i];
        size_t symbol_count = 0;
        for (int length = 1; length <= LENGTHS; length++)
            symbol_count += table->bits[length];
        *end++ = (uint8_t)(i % 2 << 4 | i / 2);
        end = mempcpy(mempcpy(end, table->bits + 1, LENGTHS), table->huffval, symbol_count);
    }
    return put_segment(to, HUFFMAN_TABLES, body, (size_t)(end - body));
}

uint8_t *put_jpeg_header(uint8_t *to, struct jpeg_layout layout, const struct quantisation *quantisation,
                         const struct fitted_codes *codes)
{
    /* Version 1.1, square pixels and no thumbnail. */
    static const uint8_t jfif[] = {'J', 'F', 'I', 'F', 0, 1, 1, 0, 0, 1, 0, 1, 0, 0};
    /* Each of three components has its number, and then its sampling and quantisation table, or its Huffman
     * tables. */
    const uint8_t frame[] = {8,
                             HIGH_THEN_LOW(layout.height),
                             HIGH_THEN_LOW(layout.width),
                             3,
                             1,
                             quantisation->subsampled ? 0x22 : 0x11,
                             0,
                             2,
                             0x11,
                             1,
                             3,
                             0x11,
                             1};
    static const uint8_t scan[] = {3, 1, 0x00, 2, 0x11, 3, 0x11, 0, DCTSIZE2 - 1, 0};

    to = put_segment(mempcpy(to, "\xff\xd8", 2), JPEG_APP0, jfif, sizeof jfif);
    to = put_segment(put_quantisation_tables(to, quantisation), START_OF_FRAME, frame, sizeof frame);
    to = put_huffman_tables(to, codes);
    if (layout.restart_interval)
        to = put_segment(to, RESTART_INTERVAL, (uint8_t[]){HIGH_THEN_LOW(layout.restart_interval)}, 2);
    return put_segment(to, START_OF_SCAN, scan, sizeof scan);
}
