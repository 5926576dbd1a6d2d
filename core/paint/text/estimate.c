/* The time and memory that drawing a layout will take. Making sprites costs far more than using them. */
#include <xxhash.h>

#include "core/paint/text/characters.h"
#include "core/paint/text/layout.h"
#include "core/runtime/costs.h"

enum { REMEMBERED_SPRITES = 2048 };

struct tally {
    uint32_t seen[REMEMBERED_SPRITES]; /* Hashes of sprites' keys. One that is forgotten is counted again. */
    double kept_nbytes;                /* Of the different sprites so far. */
    double seconds;
};

/* Returns the bytes of the glyph's sprite. */
static double count_glyph(const struct text_layout *layout, const struct placed_glyph *glyph,
                          struct tally *tally)
{
    double pixels = rect_pixels(glyph->ink);
    tally->seconds += COST_GLYPH + pixels * (glyph->coloured ? COST_COLOURED_PIXEL : COST_INK_PIXEL);
    if (!glyph->face)
        return 0;
    struct sprite_key key = sprite_key_of(layout, glyph, glyph->ink);
    uint64_t hash = XXH3_64bits(&key, sizeof key);
    uint32_t *seen = &tally->seen[hash % REMEMBERED_SPRITES];
    bool is_new = *seen != hash >> 32,
         stays = has_kept_sprite(glyph) && tally->kept_nbytes < KEPT_SPRITES_NBYTES / 2.0;
    *seen = (uint32_t)(hash >> 32);
    tally->kept_nbytes += is_new && stays ? 4 * pixels : 0;
    if (!stays || (is_new && !sprite_is_kept(&key)))
        tally->seconds += sprite_seconds(glyph->face, &key);
    return has_kept_sprite(glyph) ? 4 * pixels : KEPT_SPRITES_NBYTES;
}

static double painted_row_seconds(const struct text_layout *layout, int width)
{
    double most = 0;
    for (int i = 0; i < run_count_of(layout->shaped->text); i++)
        most = MAX(most, paint_row_seconds(layout->paints[i], width));
    return most;
}

void estimate_drawing(const struct text_layout *layout, struct text_extent *extent)
{
    struct tally tally = {0};
    double largest_line_nbytes = 0;
    bool lines_pile_up = false;
    for (int i = 0; i < (int)layout->lines->len; i++) {
        double nbytes = 0;
        for (int j = line_at(layout, i)->first_glyph; j < line_at(layout, i)->end_glyph; j++)
            nbytes += count_glyph(layout, glyph_at(layout, j), &tally);
        largest_line_nbytes = MAX(largest_line_nbytes, nbytes);
        lines_pile_up |= i >= 3 && line_at(layout, i - 3)->bottom > line_at(layout, i)->top;
    }
    /* Each band needs all the sprites of the lines that cross it, so those must stay in the cache. */
    extent->suits_bands = largest_line_nbytes < KEPT_SPRITES_NBYTES / 4.0 && !lines_pile_up;

    double width = rect_width(extent->ink), height = rect_height(extent->ink);
    int columns = (int)MIN(width, UINT16_MAX);
    extent->seconds = tally.seconds + MIN(height, UINT16_MAX) *
                                          (columns * COST_INK_PIXEL + painted_row_seconds(layout, columns));
    /* The arrays with their spare room, a tile, and what Cairo holds while drawing one. */
    extent->working_nbytes = 2 * (sizeof(struct placed_glyph) * layout->glyphs->len +
                                  sizeof(struct cluster) * layout->shaped->clusters->len) +
                             layout->arena.nbytes +
                             (size_t)(4 * MIN(width, TILE_SIDE) * MIN(height, TILE_SIDE)) + (32 << 10);
}
