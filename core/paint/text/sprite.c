#include "core/paint/text/sprite.h"

#include <math.h>
#include <string.h>

#include "core/runtime/buffer.h"
#include "core/runtime/costs.h"
#include "core/runtime/picture.h"

static struct memo sprites = {.capacity_nbytes = KEPT_SPRITES_NBYTES};

struct sprite_request {
    const struct face *face;
    const struct sprite_key *key;
};

/* Adds the path, grown by `spread` ems, to the channels that the source has. */
static void cover(cairo_t *context, double spread)
{
    cairo_fill_preserve(context);
    if (spread > 0) {
        cairo_set_line_width(context, 2 * spread);
        cairo_stroke_preserve(context);
    }
}

static void paint_coverage(cairo_t *context, const struct face *face, const struct sprite_key *key)
{
    face_trace(face, key->glyph, context);
    cairo_set_operator(context, CAIRO_OPERATOR_ADD);
    cairo_set_line_join(context, CAIRO_LINE_JOIN_ROUND);
    cairo_set_source_rgb(context, 0, 0, 1);
    cover(context, face->thickening);
    if (key->stroke_width > 0) {
        cairo_set_source_rgb(context, 0, 1, 0);
        cover(context, face->thickening + key->stroke_width / key->size);
    }
}

static void *make_sprite(const void *request, size_t *nbytes)
{
    const struct face *face = ((const struct sprite_request *)request)->face;
    const struct sprite_key *key = ((const struct sprite_request *)request)->key;
    int width = rect_width(key->window), height = rect_height(key->window);
    *nbytes = (size_t)width * height * 4 + ROW_SLACK_NBYTES;
    uint8_t *pixels = buffer_acquire(*nbytes);
    if (!pixels)
        return NULL;
    memset(pixels, 0, *nbytes);

    cairo_surface_t *surface =
        cairo_image_surface_create_for_data(pixels, CAIRO_FORMAT_ARGB32, width, height, width * 4);
    cairo_t *context = cairo_create(surface);
    cairo_translate(context, (double)key->phase / PHASES - key->window.left, -key->window.top);
    cairo_scale(context, key->size, key->size);
    if (key->coloured)
        face_paint_coloured(face, key->glyph, key->foreground, context);
    else
        paint_coverage(context, face, key);
    bool starved = cairo_status(context) == CAIRO_STATUS_NO_MEMORY;
    cairo_destroy(context);
    cairo_surface_destroy(surface);
    if (!starved)
        return pixels;
    buffer_release(pixels);
    return NULL;
}

struct memo_hold sprite_hold(const struct face *face, const struct sprite_key *key, bool keep)
{
    struct sprite_request request = {face, key};
    if (!keep)
        return (struct memo_hold){make_sprite(&request, &(size_t){0}), NULL};
    return memo_get(&sprites, &(struct cache_key){.label = key, .label_nbytes = sizeof *key}, make_sprite,
                    &request);
}

bool sprite_is_kept(const struct sprite_key *key)
{
    struct cache *cache = sprites.cache;
    struct cache_entry *entry =
        cache ? cache_find(cache, &(struct cache_key){.label = key, .label_nbytes = sizeof *key}) : NULL;
    cache_let_go(entry, false);
    return entry != NULL;
}

/* Each tile decodes the whole bitmap, or traces and strokes the whole outline, again. */
double sprite_seconds(const struct face *face, const struct sprite_key *key)
{
    double width = rect_width(key->window), height = rect_height(key->window);
    double tiles = ceil(width / TILE_SIDE) * ceil(height / TILE_SIDE), rows = MIN(height, TILE_SIDE);
    if (key->coloured)
        return tiles * COST_COLOURED_TILE + width * height * COST_COLOURED_PIXEL;
    double strokes = (face->thickening > 0) + (key->stroke_width > 0);
    /* A font with so many glyphs is one of ideographs, whose outlines are far longer than letters'. */
    double intricacy = face->glyph_count > 8000 ? COST_IDEOGRAPH_FACTOR : 1;
    return tiles * intricacy *
               (COST_OUTLINE_TILE + rows * COST_OUTLINE_ROW +
                strokes * (COST_STROKE_TILE + rows * COST_STROKE_ROW)) +
           width * height * (1 + strokes) * COST_OUTLINE_PIXEL;
}
