/* A face's glyphs: their bounds, outlines, layers and bitmaps. */
#include <hb-ot.h>
#include <math.h>
#include <pthread.h>
#include <string.h>

#include "core/paint/text/face.h"

#if !HB_VERSION_ATLEAST(7, 0, 0)
#define hb_font_draw_glyph hb_font_get_glyph_shape
#endif

static hb_draw_funcs_t *pen;

static void on_move(hb_draw_funcs_t *funcs, void *context, hb_draw_state_t *state, float x, float y,
                    void *unused)
{
    (void)funcs, (void)state, (void)unused;
    cairo_move_to(context, x, y);
}

static void on_line(hb_draw_funcs_t *funcs, void *context, hb_draw_state_t *state, float x, float y,
                    void *unused)
{
    (void)funcs, (void)state, (void)unused;
    cairo_line_to(context, x, y);
}

static void on_curve(hb_draw_funcs_t *funcs, void *context, hb_draw_state_t *state, float x1, float y1,
                     float x2, float y2, float x, float y, void *unused)
{
    (void)funcs, (void)state, (void)unused;
    cairo_curve_to(context, x1, y1, x2, y2, x, y);
}

static void on_close(hb_draw_funcs_t *funcs, void *context, hb_draw_state_t *state, void *unused)
{
    (void)funcs, (void)state, (void)unused;
    cairo_close_path(context);
}

static void make_pen(void)
{
    pen = hb_draw_funcs_create();
    hb_draw_funcs_set_move_to_func(pen, on_move, NULL, NULL);
    hb_draw_funcs_set_line_to_func(pen, on_line, NULL, NULL);
    hb_draw_funcs_set_cubic_to_func(pen, on_curve, NULL, NULL);
    hb_draw_funcs_set_close_path_func(pen, on_close, NULL, NULL);
    hb_draw_funcs_make_immutable(pen);
}

static struct glyph_shape plain_shape(const struct face *face, unsigned glyph)
{
    hb_glyph_extents_t ink;
    if (!hb_font_get_glyph_extents(face->font, glyph, &ink) || ink.width == 0 || ink.height == 0)
        return (struct glyph_shape){0};
    float unit = 1.0f / UNITS_PER_EM;
    return (struct glyph_shape){ink.x_bearing * unit, -ink.y_bearing * unit,
                                (ink.x_bearing + ink.width) * unit, -(ink.y_bearing + ink.height) * unit,
                                false};
}

/* From HarfBuzz 7 on, a glyph's extents may be those of a COLR version 1 picture. */
static bool has_outline(const struct face *face, unsigned glyph)
{
    cairo_surface_t *nothing = cairo_image_surface_create(CAIRO_FORMAT_A8, 0, 0);
    cairo_t *context = cairo_create(nothing);
    face_trace(face, glyph, context);
    bool found = cairo_has_current_point(context);
    cairo_destroy(context);
    cairo_surface_destroy(nothing);
    return found;
}

static struct glyph_shape outline_shape(const struct face *face, unsigned glyph)
{
    if (face->has_unread_glyphs && !has_outline(face, glyph))
        return (struct glyph_shape){0};
    struct glyph_shape shape = plain_shape(face, glyph);
    float at_top = -shape.top * face->slant, at_bottom = -shape.bottom * face->slant;
    shape.left += MIN(at_top, at_bottom);
    shape.right += MAX(at_top, at_bottom);
    return shape;
}

static bool find_layer(const struct face *face, unsigned glyph, unsigned index, hb_ot_color_layer_t *layer)
{
    unsigned count = 1;
    return face->has_layers &&
           hb_ot_color_glyph_get_layers(hb_font_get_face(face->font), glyph, index, &count, layer) > index;
}

static bool has_bitmap(const struct face *face, unsigned glyph)
{
    if (!face->has_bitmaps)
        return false;
    hb_blob_t *file = hb_ot_color_glyph_reference_png(face->font, glyph);
    bool found = hb_blob_get_length(file) > 0;
    hb_blob_destroy(file);
    return found;
}

static struct glyph_shape measure(const struct face *face, unsigned glyph)
{
    if (font_tables_are_partial(face->tables) && !font_tables_fetch_glyph(face->tables, glyph))
        return (struct glyph_shape){0};
    bool bitmap = has_bitmap(face, glyph);
    struct glyph_shape shape = bitmap ? plain_shape(face, glyph) : outline_shape(face, glyph);
    shape.coloured = bitmap;
    hb_ot_color_layer_t layer;
    for (unsigned i = 0; !bitmap && find_layer(face, glyph, i, &layer); i++) {
        struct glyph_shape part = outline_shape(face, layer.glyph);
        shape = (struct glyph_shape){MIN(shape.left, part.left), MIN(shape.top, part.top),
                                     MAX(shape.right, part.right), MAX(shape.bottom, part.bottom), true};
    }
    return shape;
}

/* A shape in one word, so that threads can share it without a lock. */
union packed_shape {
    uint64_t word;
    struct {
        int left : 16, top : 16, right : 15;
        unsigned known : 1;
        int bottom : 15;
        unsigned coloured : 1;
    };
};

static const float STEPS_PER_EM = 1024;

static int to_steps(float ems, float (*rounding)(float))
{
    return (int)fminf(fmaxf(rounding(ems * STEPS_PER_EM), -16383), 16383);
}

static _Atomic uint64_t *bounds_of(const struct face *face, unsigned glyph)
{
    _Atomic uint64_t *_Atomic *slot = &face->bounds[glyph / GLYPHS_PER_GROUP];
    _Atomic uint64_t *group = *slot;
    if (!group) {
        _Atomic uint64_t *fresh = g_malloc0_n(GLYPHS_PER_GROUP, sizeof *fresh);
        if (atomic_compare_exchange_strong(slot, &group, fresh))
            font_bytes_charge(face->tables->bytes, GLYPHS_PER_GROUP * sizeof *fresh);
        else
            g_free((void *)fresh);
        group = *slot;
    }
    return &group[glyph % GLYPHS_PER_GROUP];
}

struct glyph_shape face_measure(const struct face *face, unsigned glyph)
{
    if (glyph >= face->glyph_count)
        return (struct glyph_shape){0};
    _Atomic uint64_t *bounds = bounds_of(face, glyph);
    union packed_shape packed = {*bounds};
    if (!packed.known) {
        struct glyph_shape shape = measure(face, glyph);
        packed = (union packed_shape){.left = to_steps(shape.left, floorf),
                                      .top = to_steps(shape.top, floorf),
                                      .right = to_steps(shape.right, ceilf),
                                      .known = true,
                                      .bottom = to_steps(shape.bottom, ceilf),
                                      .coloured = shape.coloured};
        *bounds = packed.word;
    }
    return (struct glyph_shape){packed.left / STEPS_PER_EM, packed.top / STEPS_PER_EM,
                                packed.right / STEPS_PER_EM, packed.bottom / STEPS_PER_EM, packed.coloured};
}

void face_trace(const struct face *face, unsigned glyph, cairo_t *context)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, make_pen);
    double unit = 1.0 / UNITS_PER_EM;
    cairo_save(context);
    cairo_transform(context, &(cairo_matrix_t){.xx = unit, .xy = unit * face->slant, .yy = -unit});
    hb_font_draw_glyph(face->font, glyph, pen, context);
    cairo_restore(context);
}

struct unread {
    const char *bytes;
    unsigned nbytes;
};

static cairo_status_t on_read(void *context, unsigned char *to, unsigned nbytes)
{
    struct unread *file = context;
    if (nbytes > file->nbytes)
        return CAIRO_STATUS_READ_ERROR;
    memcpy(to, file->bytes, nbytes);
    *file = (struct unread){file->bytes + nbytes, file->nbytes - nbytes};
    return CAIRO_STATUS_SUCCESS;
}

static void paint_bitmap(const struct face *face, unsigned glyph, cairo_t *context)
{
    hb_blob_t *blob = hb_ot_color_glyph_reference_png(face->font, glyph);
    struct unread file;
    file.bytes = hb_blob_get_data(blob, &file.nbytes);
    cairo_surface_t *bitmap = cairo_image_surface_create_from_png_stream(on_read, &file);
    if (cairo_surface_status(bitmap) == CAIRO_STATUS_SUCCESS) {
        struct glyph_shape shape = plain_shape(face, glyph);
        cairo_translate(context, shape.left, shape.top);
        cairo_scale(context, (double)(shape.right - shape.left) / cairo_image_surface_get_width(bitmap),
                    (double)(shape.bottom - shape.top) / cairo_image_surface_get_height(bitmap));
        cairo_set_source_surface(context, bitmap, 0, 0);
        cairo_paint(context);
    }
    cairo_surface_destroy(bitmap);
    hb_blob_destroy(blob);
}

void face_paint_coloured(const struct face *face, unsigned glyph, hb_color_t foreground, cairo_t *context)
{
    if (has_bitmap(face, glyph)) {
        paint_bitmap(face, glyph, context);
        return;
    }
    hb_ot_color_layer_t layer;
    for (unsigned i = 0; find_layer(face, glyph, i, &layer); i++) {
        /* The index 0xFFFF is in no palette, and stands for the text's colour. */
        hb_color_t colour = foreground;
        hb_ot_color_palette_get_colors(hb_font_get_face(face->font), 0, layer.color_index, &(unsigned){1},
                                       &colour);
        cairo_set_source_rgba(context, hb_color_get_red(colour) / 255.0, hb_color_get_green(colour) / 255.0,
                              hb_color_get_blue(colour) / 255.0, hb_color_get_alpha(colour) / 255.0);
        face_trace(face, layer.glyph, context);
        cairo_fill(context);
    }
}
