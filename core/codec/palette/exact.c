#include "core/codec/palette/exact.h"

#include <stdlib.h>

#include "core/codec/palette/histogram.h"

enum { SLOT_BITS = 12, SLOTS = 1 << SLOT_BITS };

/* A slot holds an entry's index plus one. */
struct colour_set {
    struct palette *palette;
    int most_colours;
    uint16_t slots[SLOTS];
};

/* Negative if the colour is new and there is no room for it. */
static inline int index_of(struct colour_set *set, uint32_t colour)
{
    struct palette *palette = set->palette;
    uint32_t slot = hash_point(colour, SLOT_BITS);
    for (; set->slots[slot] != 0; slot = (slot + 1) % SLOTS)
        if (palette->colours[set->slots[slot] - 1] == colour)
            return set->slots[slot] - 1;
    if (palette->count == set->most_colours)
        return -1;
    palette->colours[palette->count] = colour;
    set->slots[slot] = (uint16_t)++palette->count;
    return palette->count - 1;
}

static bool index_row(struct colour_set *set, const uint32_t *row, int width, uint8_t *indices)
{
    for (int x = 0; x < width; x++) {
        int index = index_of(set, row[x]);
        if (index < 0)
            return false;
        indices[x] = (uint8_t)index;
    }
    return true;
}

static int compare_keys(const void *a, const void *b)
{
    return (*(const uint64_t *)a > *(const uint64_t *)b) - (*(const uint64_t *)a < *(const uint64_t *)b);
}

void palette_sort(struct palette *palette, uint8_t places[MAX_PALETTE_COLOURS])
{
    uint64_t keys[MAX_PALETTE_COLOURS];
    for (int i = 0; i < palette->count; i++)
        keys[i] = (uint64_t)palette->colours[i] << 8 | i;
    qsort(keys, palette->count, sizeof *keys, compare_keys);
    palette->translucent_count = 0;
    for (int i = 0; i < palette->count; i++) {
        palette->colours[i] = (uint32_t)(keys[i] >> 8);
        palette->translucent_count += channel_of(palette->colours[i], 3) < 255;
        places[keys[i] & 255] = (uint8_t)i;
    }
}

bool index_exactly(const struct palette_source *source, int most_colours, uint32_t *row,
                   const struct deadline *deadline, struct indexed_picture *result)
{
    struct colour_set set = {&result->palette, .most_colours = most_colours};
    struct error unused;
    result->palette.count = 0;
    for (int y = 0; y < result->height; y++) {
        ISA_CHOSEN(palette_kernels)->load_row(source, y, false, row);
        if (!index_row(&set, row, result->width, result->indices + (size_t)y * result->width) ||
            !deadline_check(deadline, &unused))
            return false;
    }
    uint8_t places[MAX_PALETTE_COLOURS];
    palette_sort(&result->palette, places);
    for (uint8_t *index = result->indices, *end = index + (size_t)result->width * result->height; index < end;
         index++)
        *index = places[*index];
    result->exact = true;
    return true;
}
