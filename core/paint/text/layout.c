#include "core/paint/text/layout.h"

#include <math.h>

#include "core/paint/text/characters.h"
#include "core/paint/text/wrap.h"

/* Far past any limit on sizes, yet safe to add. */
static const double FARTHEST = 1 << 28;

/* Lengths are in pixels of the output. */
struct placing {
    const struct shaped_text *shaped;
    struct text_layout *layout;
    double left, top, width; /* Of the box, inside the stroke's margin; `top` is that of the first line. */
    int *order;              /* Room for every cluster. */
    struct rect line_ink;
};

static int whole(double pixels)
{
    return (int)CLAMP(pixels, -FARTHEST, FARTHEST);
}

static void add_placed(struct placing *placing, const struct placed_glyph *glyph)
{
    g_array_append_vals(placing->layout->glyphs, glyph, 1);
    placing->layout->has_coloured_glyphs |= glyph->coloured;
    placing->line_ink = rect_around(placing->line_ink, rect_moved(glyph->ink, glyph->x, glyph->y));
}

static void place_glyph(struct placing *placing, const struct cluster *cluster,
                        const struct shaped_glyph *glyph, double x, double baseline)
{
    struct glyph_shape shape = face_measure(cluster->face, glyph->id);
    if (shape.right <= shape.left)
        return;
    double em = placing->layout->size, size = em * placing->shaped->runs[cluster->run].size;
    double spread = shape.coloured ? 0 : placing->layout->stroke_width + cluster->face->thickening * size;
    double steps = round((x + glyph->x * em) * PHASES), left = floor(steps / PHASES);
    double shift = steps / PHASES - left;
    struct placed_glyph placed = {
        .face = cluster->face,
        .x = whole(left),
        .y = whole(baseline + round(glyph->y * em)),
        .ink = {whole(floor(shape.left * size + shift - spread)), whole(floor(shape.top * size - spread)),
                whole(ceil(shape.right * size + shift + spread)), whole(ceil(shape.bottom * size + spread))},
        .id = (uint16_t)glyph->id,
        .run = cluster->run,
        .phase = (uint8_t)(shift * PHASES),
        .coloured = shape.coloured,
    };
    add_placed(placing, &placed);
}

/* Its edges are whole pixels, so that it is sharp and meets the next cluster's without a seam. */
static void place_rule(struct placing *placing, uint16_t run, struct rule rule, double left, double right,
                       double baseline)
{
    double size = placing->layout->size * placing->shaped->runs[run].size;
    double thickness = MAX(round(rule.thickness * size), 1);
    double top = baseline + round((rule.top + rule.thickness / 2) * size - thickness / 2);
    struct rect bar = {whole(round(left)), whole(top), whole(round(right)), whole(top + thickness)};
    if (!rect_is_empty(bar))
        add_placed(placing,
                   &(struct placed_glyph){.ink = rect_grown(bar, (int)lround(placing->layout->stroke_width)),
                                          .run = run});
}

/* Returns the cluster's right end. */
static double place_cluster(struct placing *placing, const struct cluster *cluster, double x, double baseline,
                            double stretch)
{
    for (int i = cluster->first_glyph; i < cluster->first_glyph + cluster->glyph_count; i++)
        place_glyph(placing, cluster, &g_array_index(placing->shaped->glyphs, struct shaped_glyph, i), x,
                    baseline);
    const struct shaped_run *run = &placing->shaped->runs[cluster->run];
    double right = x + cluster->advance * placing->layout->size + stretch;
    if (run->style->decoration & DECORATION_UNDERLINE)
        place_rule(placing, cluster->run, run->main_face->underline, x, right, baseline);
    if (run->style->decoration & DECORATION_LINE_THROUGH)
        place_rule(placing, cluster->run, run->main_face->line_through, x, right, baseline);
    return right;
}

/* How much of a line's spare width lies to its left. */
static double share_on_left(enum text_align align, bool right_to_left)
{
    switch (align) {
    case ALIGN_LEFT:
        return 0;
    case ALIGN_CENTER:
        return 0.5;
    case ALIGN_RIGHT:
        return 1;
    case ALIGN_END:
        return !right_to_left;
    default:
        return right_to_left;
    }
}

static int stretched_spaces(const struct shaped_text *shaped, const struct text_line *line)
{
    int spaces = 0;
    if (shaped->text->align == ALIGN_JUSTIFY && !line->ends_paragraph) {
        for (int i = line->first; i < line->end; i++)
            spaces += cluster_at(shaped, i)->is_space;
    }
    return spaces;
}

static void place_line(struct placing *placing, const struct text_line *line)
{
    const struct shaped_text *shaped = placing->shaped;
    double size = placing->layout->size, baseline = round(placing->top + line->baseline * size);
    double spare = placing->width - line->width * size;
    bool right_to_left = cluster_at(shaped, line->first)->paragraph_level;
    int spaces = stretched_spaces(shaped, line);
    double x = placing->left + (spaces ? 0 : spare * share_on_left(shaped->text->align, right_to_left));

    if (line->ending && right_to_left)
        x = place_cluster(placing, line->ending, x, baseline, 0);
    line_visual_order(shaped, line, placing->order);
    for (int i = 0; i < line->end - line->first; i++) {
        const struct cluster *cluster = cluster_at(shaped, placing->order[i]);
        x = place_cluster(placing, cluster, x, baseline, spaces && cluster->is_space ? spare / spaces : 0);
    }
    if (line->ending && !right_to_left)
        place_cluster(placing, line->ending, x, baseline, 0);
}

/* Returns the ink of them all. */
static struct rect place_lines(struct placing *placing, const GArray *lines)
{
    struct text_layout *layout = placing->layout;
    struct rect ink = {0};
    placing->order = g_new(int, placing->shaped->clusters->len);
    for (unsigned i = 0; i < lines->len; i++) {
        int first = (int)layout->glyphs->len;
        placing->line_ink = (struct rect){0};
        place_line(placing, &g_array_index(lines, struct text_line, i));
        ink = rect_around(ink, placing->line_ink);
        struct placed_line placed = {first, (int)layout->glyphs->len, placing->line_ink.top, ink.bottom};
        if (placed.end_glyph > first)
            g_array_append_val(layout->lines, placed);
    }
    g_free(placing->order);
    for (int i = (int)layout->lines->len - 1; i > 0; i--)
        line_at(layout, i - 1)->top = MIN(line_at(layout, i - 1)->top, line_at(layout, i)->top);
    return ink;
}

/* Rounds up, but not for the last bits of a sum. */
static int side_holding(double length)
{
    return MAX(whole(ceil(length - 0.005)), 1);
}

static void place_text(struct text_layout *layout, double width, double height, double scale,
                       struct text_extent *extent)
{
    static const double share_above[] = {[VALIGN_TOP] = 0, [VALIGN_MIDDLE] = 0.5, [VALIGN_BOTTOM] = 1};
    const struct text *text = layout->shaped->text;
    GArray *lines = g_array_new(FALSE, FALSE, sizeof(struct text_line));
    struct wrapping wrapping = wrap_in_box(layout->shaped, width, height, lines);
    double margin = stroke_margin(text), needed_height = wrapping.height * wrapping.size + 2 * margin;
    width = isinf(width) ? side_holding(wrapping.width * wrapping.size + 2 * margin) : width;
    height = isinf(height) ? side_holding(needed_height) : height;
    layout->size = wrapping.size * scale;
    layout->stroke_width = text->stroke_width * scale;
    struct placing placing = {.shaped = layout->shaped,
                              .layout = layout,
                              .left = margin * scale,
                              .top = (margin + (height - needed_height) * share_above[text->valign]) * scale,
                              .width = (width - 2 * margin) * scale};
    *extent = (struct text_extent){.width = side_holding(width * scale),
                                   .height = side_holding(height * scale),
                                   .ink = place_lines(&placing, lines)};
    g_array_unref(lines);
}

static bool mix_paints(struct text_layout *layout, struct rect box, double scale)
{
    const struct text *text = layout->shaped->text;
    const struct paint *inherited = NULL;
    layout->paints = ARENA_NEW(&layout->arena, const struct paint *, run_count_of(text));
    for (int i = 0; layout->paints && i < run_count_of(text); i++) {
        struct fill fill = style_of_run(text, i)->fill;
        fill.square = MAX(whole(round(fill.square * scale)), 1);
        /* The text's own gradient is mixed once, however many runs have it. */
        bool inherits = fill.kind != FILL_COLOUR && fill.stops == text->style.fill.stops;
        layout->paints[i] =
            inherits && inherited ? inherited : paint_of_fill(&layout->arena, &fill, box, false);
        if (!layout->paints[i])
            return false;
        inherited = inherits ? layout->paints[i] : inherited;
    }
    return layout->paints != NULL;
}

struct text_layout *text_lay_out(const struct shaped_text *shaped, double width, double height, double scale,
                                 const struct deadline *deadline, struct text_extent *extent,
                                 struct error *error)
{
    if (!deadline_check(deadline, error))
        return NULL;
    struct text_layout *layout = g_new(struct text_layout, 1);
    *layout = (struct text_layout){
        .shaped = shaped,
        .glyphs = g_array_sized_new(FALSE, FALSE, sizeof(struct placed_glyph), MIN(shaped->glyphs->len, 256)),
        .lines = g_array_new(FALSE, FALSE, sizeof(struct placed_line))};
    place_text(layout, width, height, scale, extent);
    if (!mix_paints(layout, rect_at(0, 0, extent->width, extent->height), scale)) {
        text_layout_free(layout);
        fail_memory(error);
        return NULL;
    }
    estimate_drawing(layout, extent);
    return layout;
}

void text_layout_free(struct text_layout *layout)
{
    if (!layout)
        return;
    g_array_unref(layout->glyphs);
    g_array_unref(layout->lines);
    arena_free(&layout->arena);
    g_free(layout);
}
