/* Letters add up their coverage, which is then coloured in; coloured glyphs go over that. */
#include <math.h>
#include <string.h>

#include "core/paint/text/ink.h"
#include "core/paint/text/layout.h"

struct drawing {
    const struct text_layout *layout;
    const struct text_window *window;
    struct rect area; /* What is drawn, in the box. */
    const struct ink_kernels *kernels;
    const struct deadline *deadline;
    struct error *error;
};

/* For a coloured glyph, a gradient counts as its first stop. */
static struct colour colour_of(const struct text_layout *layout, const struct placed_glyph *glyph)
{
    const struct fill *fill = &layout->shaped->runs[glyph->run].style->fill;
    return fill->kind == FILL_COLOUR ? fill->colour : fill->stops[0].colour;
}

struct sprite_key sprite_key_of(const struct text_layout *layout, const struct placed_glyph *glyph,
                                struct rect window)
{
    struct sprite_key key = {.face_serial = glyph->face->serial,
                             .size = layout->size * layout->shaped->runs[glyph->run].size,
                             .stroke_width = glyph->coloured ? 0 : layout->stroke_width,
                             .window = window,
                             .glyph = glyph->id,
                             .phase = glyph->phase,
                             .coloured = glyph->coloured};
    if (glyph->coloured && glyph->face->has_layers) {
        struct colour colour = colour_of(layout, glyph);
        key.foreground =
            HB_COLOR(lroundf(colour.b * 255), lroundf(colour.g * 255), lroundf(colour.r * 255), 255);
    }
    return key;
}

/* (x, y) is in the box. */
static uint32_t *pixel_at(const struct drawing *drawing, int x, int y)
{
    const struct text_window *window = drawing->window;
    return (uint32_t *)picture_row(window->picture, y - window->top) + (x - window->left);
}

/* Both rectangles are from the glyph's origin. */
static bool draw_tile(const struct drawing *drawing, const struct placed_glyph *glyph, struct rect tile,
                      struct rect visible)
{
    if (!deadline_check(drawing->deadline, drawing->error))
        return false;
    struct sprite_key key = sprite_key_of(drawing->layout, glyph, tile);
    struct memo_hold sprite = sprite_hold(glyph->face, &key, has_kept_sprite(glyph));
    if (!sprite.value)
        return fail_memory(drawing->error);
    struct rect part = rect_overlap(tile, visible);
    for (int y = part.top; y < part.bottom; y++) {
        uint32_t *to = pixel_at(drawing, glyph->x + part.left, glyph->y + y);
        const uint32_t *from =
            (const uint32_t *)sprite.value + (y - tile.top) * rect_width(tile) + (part.left - tile.left);
        if (glyph->coloured)
            drawing->kernels->lay_over(to, from, rect_width(part), colour_of(drawing->layout, glyph).a);
        else
            drawing->kernels->add_coverage(to, from, rect_width(part), glyph->run);
    }
    memo_let_go(sprite);
    return true;
}

static void cover(const struct drawing *drawing, struct rect rect, uint32_t coverage, int run)
{
    rect = rect_overlap(rect, drawing->area);
    for (int y = rect.top; y < rect.bottom; y++)
        drawing->kernels->add_even_coverage(pixel_at(drawing, rect.left, y), coverage, rect_width(rect), run);
}

static bool draw_rule(const struct drawing *drawing, const struct placed_glyph *rule)
{
    int stroke = (int)lround(drawing->layout->stroke_width);
    if (stroke > 0)
        cover(drawing, rule->ink, STROKE_COVERAGE, rule->run);
    cover(drawing, rect_grown(rule->ink, -stroke), LETTER_COVERAGE, rule->run);
    return deadline_check(drawing->deadline, drawing->error);
}

/* Tiles are counted from the glyph's own corner, so its pixels do not depend on how much of it shows. */
static bool draw_glyph(const struct drawing *drawing, const struct placed_glyph *glyph)
{
    struct rect visible = rect_moved(drawing->area, -glyph->x, -glyph->y);
    struct rect ink = glyph->ink, part = rect_overlap(ink, visible);
    if (rect_is_empty(part))
        return true;
    if (!glyph->face)
        return draw_rule(drawing, glyph);
    for (int y = part.top - (part.top - ink.top) % TILE_SIDE; y < part.bottom; y += TILE_SIDE) {
        for (int x = part.left - (part.left - ink.left) % TILE_SIDE; x < part.right; x += TILE_SIDE) {
            if (!draw_tile(drawing, glyph, rect_overlap(ink, rect_at(x, y, TILE_SIDE, TILE_SIDE)), visible))
                return false;
        }
    }
    return true;
}

static int first_line_reaching(const struct text_layout *layout, int y)
{
    int first = 0;
    for (int end = (int)layout->lines->len; first < end;) {
        int middle = (first + end) / 2;
        if (line_at(layout, middle)->bottom > y)
            end = middle;
        else
            first = middle + 1;
    }
    return first;
}

static bool draw_glyphs(const struct drawing *drawing, bool coloured)
{
    const struct text_layout *layout = drawing->layout;
    for (int line = first_line_reaching(layout, drawing->area.top);
         line < (int)layout->lines->len && line_at(layout, line)->top < drawing->area.bottom; line++) {
        for (int i = line_at(layout, line)->first_glyph; i < line_at(layout, line)->end_glyph; i++) {
            if (glyph_at(layout, i)->coloured == coloured && !draw_glyph(drawing, glyph_at(layout, i)))
                return false;
        }
    }
    return true;
}

static bool colour_in(const struct drawing *drawing)
{
    struct inks inks = {drawing->layout->paints, drawing->layout->shaped->text->stroke_colour};
    struct rect area = drawing->area;
    for (int y = area.top; y < area.bottom; y++) {
        if (y % 16 == 0 && !deadline_check(drawing->deadline, drawing->error))
            return false;
        drawing->kernels->colour_in(pixel_at(drawing, area.left, y), rect_width(area), area.left, y, &inks);
    }
    return true;
}

bool text_draw(const struct text_layout *layout, const struct text_window *window,
               const struct deadline *deadline, struct error *error)
{
    struct rect area = rect_at(window->left, window->top + window->first_row, window->picture->width,
                               window->end_row - window->first_row);
    struct drawing drawing = {layout, window, area, ISA_CHOSEN(ink_kernels), deadline, error};
    for (int y = window->first_row; y < window->end_row; y++)
        memset(picture_row(window->picture, y), 0, window->picture->stride);
    return draw_glyphs(&drawing, false) && colour_in(&drawing) &&
           (!layout->has_coloured_glyphs || draw_glyphs(&drawing, true));
}
