/* Cairo draws each glyph once, into a sprite. Its own cache of glyphs is bounded in number, not in bytes. */
#include <string.h>

#include "core/paint/text/ink.h"
#include "core/paint/text/layout.h"
#include "core/runtime/buffer.h"
#include "core/runtime/memo.h"

enum { MAX_KEPT_SPRITE_PIXELS = 256 * 256 };

static struct memo sprites = {.capacity_nbytes = 8 << 20};

/* All that a sprite's pixels follow from. It has no padding, since its bytes are a key. */
struct sprite_order {
    const struct face *face;
    double size, stroke_width;
    struct rect window; /* From the glyph's origin. */
    uint32_t glyph;
    uint16_t phase, coloured;
};

struct drawing {
    const struct text_layout *layout;
    const struct picture *picture;
    int left, top;
    const struct deadline *deadline;
    struct error *error;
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

static void paint_coverage(cairo_t *context, const struct sprite_order *order)
{
    face_trace(order->face, order->glyph, context);
    cairo_set_operator(context, CAIRO_OPERATOR_ADD);
    cairo_set_line_join(context, CAIRO_LINE_JOIN_ROUND);
    cairo_set_source_rgb(context, 0, 0, 1);
    cover(context, order->face->thickening);
    if (order->stroke_width > 0) {
        cairo_set_source_rgb(context, 0, 1, 0);
        cover(context, order->face->thickening + order->stroke_width / order->size);
    }
}

static void *make_sprite(const void *sprite_order, size_t *nbytes)
{
    const struct sprite_order *order = sprite_order;
    int width = rect_width(order->window), height = rect_height(order->window);
    *nbytes = (size_t)width * height * 4 + ROW_SLACK_NBYTES;
    uint8_t *pixels = buffer_acquire(*nbytes);
    if (!pixels)
        return NULL;
    memset(pixels, 0, *nbytes);

    cairo_surface_t *surface =
        cairo_image_surface_create_for_data(pixels, CAIRO_FORMAT_ARGB32, width, height, width * 4);
    cairo_t *context = cairo_create(surface);
    cairo_translate(context, (double)order->phase / PHASES - order->window.left, -order->window.top);
    cairo_scale(context, order->size, order->size);
    if (order->coloured)
        face_paint_coloured(order->face, order->glyph, context);
    else
        paint_coverage(context, order);
    bool starved = cairo_status(context) == CAIRO_STATUS_NO_MEMORY;
    cairo_destroy(context);
    cairo_surface_destroy(surface);
    if (!starved)
        return pixels;
    buffer_release(pixels);
    return NULL;
}

static struct memo_hold sprite_for(const struct text_layout *layout, const struct placed_glyph *glyph,
                                   struct rect window)
{
    struct sprite_order order = {glyph->face,    layout->size, layout->text->stroke_width,
                                 window,         glyph->id,    (uint16_t)glyph->phase,
                                 glyph->coloured};
    if (rect_pixels(glyph->ink) > MAX_KEPT_SPRITE_PIXELS)
        return (struct memo_hold){make_sprite(&order, &(size_t){0}), NULL};
    return memo_get(&sprites, &(struct cache_key){.label = &order, .label_nbytes = sizeof order}, make_sprite,
                    &order);
}

/* Both rectangles are from the glyph's origin. */
static bool draw_tile(const struct drawing *drawing, const struct placed_glyph *glyph, struct rect tile,
                      struct rect visible)
{
    if (!deadline_check(drawing->deadline, drawing->error))
        return false;
    struct memo_hold sprite = sprite_for(drawing->layout, glyph, tile);
    if (!sprite.value)
        return fail_memory(drawing->error);
    const struct ink_kernels *kernels = ISA_CHOSEN(ink_kernels);
    struct rect part = rect_overlap(tile, visible);
    for (int y = part.top; y < part.bottom; y++) {
        uint32_t *to =
            (uint32_t *)picture_row(drawing->picture, y - visible.top) + (part.left - visible.left);
        const uint32_t *from =
            (const uint32_t *)sprite.value + (y - tile.top) * rect_width(tile) + (part.left - tile.left);
        if (glyph->coloured)
            kernels->lay_over(to, from, rect_width(part), drawing->layout->text->colour.a);
        else
            kernels->add_coverage(to, from, rect_width(part));
    }
    memo_let_go(sprite);
    return true;
}

/* Tiles are counted from the glyph's own corner, so its pixels do not depend on how much of it shows. */
static bool draw_glyph(const struct drawing *drawing, const struct placed_glyph *glyph)
{
    struct rect visible = rect_at(drawing->left - glyph->x, drawing->top - glyph->y, drawing->picture->width,
                                  drawing->picture->height);
    struct rect ink = glyph->ink, part = rect_overlap(ink, visible);
    if (rect_is_empty(part))
        return true;
    for (int y = part.top - (part.top - ink.top) % TILE_SIDE; y < part.bottom; y += TILE_SIDE) {
        for (int x = part.left - (part.left - ink.left) % TILE_SIDE; x < part.right; x += TILE_SIDE) {
            if (!draw_tile(drawing, glyph, rect_overlap(ink, rect_at(x, y, TILE_SIDE, TILE_SIDE)), visible))
                return false;
        }
    }
    return true;
}

static bool draw_glyphs(const struct drawing *drawing, bool coloured)
{
    const GArray *glyphs = drawing->layout->glyphs;
    for (unsigned i = 0; i < glyphs->len; i++) {
        const struct placed_glyph *glyph = &g_array_index(glyphs, struct placed_glyph, i);
        if (glyph->coloured == coloured && !draw_glyph(drawing, glyph))
            return false;
    }
    return true;
}

bool text_draw(const struct text_layout *layout, const struct picture *picture, int left, int top,
               const struct deadline *deadline, struct error *error)
{
    struct drawing drawing = {layout, picture, left, top, deadline, error};
    memset(picture->pixels, 0, picture_nbytes(picture));
    if (!draw_glyphs(&drawing, false))
        return false;
    for (int y = 0; y < picture->height; y++)
        ISA_CHOSEN(ink_kernels)->colour_in((uint32_t *)picture_row(picture, y), picture->width, layout->text);
    return draw_glyphs(&drawing, true);
}
