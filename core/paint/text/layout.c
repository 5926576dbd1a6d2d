#include "core/paint/text/layout.h"

#include <math.h>

#include "core/paint/text/wrap.h"

/* Far past any limit on sizes, yet safe to add. */
static const double FARTHEST = 1 << 28;

/* A box of the size that the text asked for must hold it, though boxes are whole pixels. */
static const double TOLERANCE = 0.01;

struct placing {
    const struct shaped *shaped;
    struct text_layout *layout;
    struct text_extent *extent;
    double margin; /* The stroke lies inside the box. */
    double top;
};

static int whole(double pixels)
{
    return (int)CLAMP(pixels, -FARTHEST, FARTHEST);
}

static double ems_within(int side, double margin, double size)
{
    return side > 0 ? (side - 2 * margin + TOLERANCE) / size : INFINITY;
}

static struct wrapping wrap_at(const struct placing *placing, double size, GArray *lines)
{
    const struct text *text = placing->layout->text;
    struct room room = {.width = ems_within(placing->extent->width, placing->margin, size),
                        .height = ems_within(placing->extent->height, placing->margin, size),
                        .max_lines = text->max_lines > 0 ? text->max_lines : INT_MAX,
                        .line_height = text->line_height};
    placing->layout->size = size;
    return wrap_lines(placing->shaped, &room, lines);
}

/* Only whole sizes are tried on the way down, so that titles of different lengths share their glyphs. */
static struct wrapping wrap_to_fit(const struct placing *placing, GArray *lines)
{
    const struct text *text = placing->layout->text;
    struct wrapping wrapping = wrap_at(placing, text->size, lines);
    if (wrapping.fits || text->min_size == 0 || text->min_size >= text->size)
        return wrapping;
    double small = floor(text->min_size), too_large = ceil(text->size);
    while (too_large - small > 1) {
        double middle = floor((small + too_large) / 2);
        *(wrap_at(placing, middle, lines).fits ? &small : &too_large) = middle;
    }
    return wrap_at(placing, MAX(small, text->min_size), lines);
}

static void count_ink(struct text_extent *extent, const struct placed_glyph *glyph, bool stroked)
{
    /* A small glyph is nearly always cached. */
    double area = rect_pixels(glyph->ink);
    extent->seconds += 0.2e-6 + area * (glyph->coloured ? 5e-9 : stroked ? 4e-9 : 1e-9);
    extent->ink = rect_around(extent->ink, rect_moved(glyph->ink, glyph->x, glyph->y));
}

static void place_glyph(const struct placing *placing, const struct shaped_glyph *glyph, double x,
                        double baseline)
{
    struct glyph_shape shape = face_measure(glyph->face, glyph->id);
    if (shape.right <= shape.left)
        return;
    double size = placing->layout->size, stroke_width = placing->layout->text->stroke_width;
    double spread = shape.coloured ? 0 : stroke_width + glyph->face->thickening * size;
    double steps = round((x + glyph->x * size) * PHASES), left = floor(steps / PHASES);
    double shift = steps / PHASES - left;
    struct placed_glyph placed = {
        .face = glyph->face,
        .id = glyph->id,
        .x = whole(left),
        .y = whole(baseline + round(glyph->y * size)),
        .phase = (int)(shift * PHASES),
        .ink = {whole(floor(shape.left * size + shift - spread)), whole(floor(shape.top * size - spread)),
                whole(ceil(shape.right * size + shift + spread)), whole(ceil(shape.bottom * size + spread))},
        .coloured = shape.coloured,
    };
    g_array_append_val(placing->layout->glyphs, placed);
    count_ink(placing->extent, &placed, stroke_width > 0);
}

/* Returns the cluster's right end. */
static double place_cluster(const struct placing *placing, const struct cluster *cluster, double x,
                            double baseline)
{
    for (int i = cluster->first_glyph; i < cluster->first_glyph + cluster->glyph_count; i++)
        place_glyph(placing, &g_array_index(placing->shaped->glyphs, struct shaped_glyph, i), x, baseline);
    return x + cluster->advance * placing->layout->size;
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

static int stretched_spaces(const struct placing *placing, const struct line *line)
{
    int spaces = 0;
    if (placing->layout->text->align == ALIGN_JUSTIFY && !line->ends_paragraph) {
        for (int i = line->first; i < line->end; i++)
            spaces += cluster_at(placing->shaped, i)->is_space;
    }
    return spaces;
}

/* `order` has room for every cluster. */
static void place_line(const struct placing *placing, const struct line *line, int *order)
{
    double size = placing->layout->size, baseline = round(placing->top + line->baseline * size);
    double spare = placing->extent->width - 2 * placing->margin - line->width * size;
    bool right_to_left = cluster_at(placing->shaped, line->first)->paragraph_level;
    int spaces = stretched_spaces(placing, line);
    double x =
        placing->margin + (spaces ? 0 : spare * share_on_left(placing->layout->text->align, right_to_left));

    if (line->ending && right_to_left)
        x = place_cluster(placing, line->ending, x, baseline);
    line_visual_order(placing->shaped, line, order);
    for (int i = 0; i < line->end - line->first; i++) {
        const struct cluster *cluster = cluster_at(placing->shaped, order[i]);
        x = place_cluster(placing, cluster, x, baseline) + (spaces && cluster->is_space ? spare / spaces : 0);
    }
    if (line->ending && !right_to_left)
        place_cluster(placing, line->ending, x, baseline);
}

static int side_holding(int given, double needed)
{
    return given > 0 ? given : MAX(whole(ceil(needed - TOLERANCE / 2)), 1);
}

static void place_text(struct placing *placing)
{
    static const double share_above[] = {[VALIGN_TOP] = 0, [VALIGN_MIDDLE] = 0.5, [VALIGN_BOTTOM] = 1};
    struct text_layout *layout = placing->layout;
    struct text_extent *extent = placing->extent;
    GArray *lines = g_array_new(FALSE, FALSE, sizeof(struct line));
    struct wrapping wrapping = wrap_to_fit(placing, lines);
    double height = wrapping.height * layout->size + 2 * placing->margin;
    extent->width = side_holding(extent->width, wrapping.width * layout->size + 2 * placing->margin);
    extent->height = side_holding(extent->height, height);
    placing->top = placing->margin + (extent->height - height) * share_above[layout->text->valign];

    int *order = g_new(int, placing->shaped->clusters->len);
    for (unsigned i = 0; i < lines->len; i++)
        place_line(placing, &g_array_index(lines, struct line, i), order);
    g_free(order);
    g_array_unref(lines);
}

static void count_costs(const struct text_layout *layout, struct text_extent *extent)
{
    double width = rect_width(extent->ink), height = rect_height(extent->ink);
    extent->seconds += MIN(width, UINT16_MAX) * MIN(height, UINT16_MAX) * 0.5e-9;
    /* The array's spare room, a tile, and what Cairo holds while drawing one. */
    extent->working_nbytes = 2 * sizeof(struct placed_glyph) * layout->glyphs->len +
                             (size_t)(4 * MIN(width, TILE_SIDE) * MIN(height, TILE_SIDE)) + (32 << 10);
}

struct text_layout *text_lay_out(const struct text *text, int width, int height,
                                 const struct deadline *deadline, struct text_extent *extent,
                                 struct error *error)
{
    struct shaped shaped;
    struct text_layout *layout = NULL;
    if (shape_text(text, deadline, &shaped, error)) {
        layout = g_new(struct text_layout, 1);
        *layout = (struct text_layout){.text = text,
                                       .glyphs = g_array_new(FALSE, FALSE, sizeof(struct placed_glyph))};
        *extent = (struct text_extent){.width = width, .height = height};
        place_text(&(struct placing){&shaped, layout, extent, .margin = ceil(text->stroke_width)});
        count_costs(layout, extent);
    }
    shaped_free(&shaped);
    return layout;
}

void text_layout_free(struct text_layout *layout)
{
    if (layout)
        g_array_unref(layout->glyphs);
    g_free(layout);
}
