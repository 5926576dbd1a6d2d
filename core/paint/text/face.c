#include "core/paint/text/face.h"

#include <hb-ot.h>
#include <pango/pangofc-font.h>
#include <pthread.h>
#include <string.h>

#if !HB_VERSION_ATLEAST(7, 0, 0)
#define hb_font_draw_glyph hb_font_get_glyph_shape
#endif

/* On each side of a stem; close to what FreeType adds. */
static const float BOLD_THICKENING = 1.0f / 56;

static pthread_mutex_t faces_lock = PTHREAD_MUTEX_INITIALIZER;
static GHashTable *faces; /* By identity_of. */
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

static void start(void)
{
    faces = g_hash_table_new(g_str_hash, g_str_equal);
    pen = hb_draw_funcs_create();
    hb_draw_funcs_set_move_to_func(pen, on_move, NULL, NULL);
    hb_draw_funcs_set_line_to_func(pen, on_line, NULL, NULL);
    hb_draw_funcs_set_cubic_to_func(pen, on_curve, NULL, NULL);
    hb_draw_funcs_set_close_path_func(pen, on_close, NULL, NULL);
    hb_draw_funcs_make_immutable(pen);
}

static struct face describe(hb_font_t *font, const FcPattern *pattern)
{
    hb_font_extents_t extents;
    hb_font_get_h_extents(font, &extents);
    FcMatrix *matrix;
    FcBool bold = FcFalse;
    FcPatternGetBool(pattern, FC_EMBOLDEN, 0, &bold);
    return (struct face){
        .font = font,
        .ascent = (extents.ascender + extents.line_gap / 2.0f) / UNITS_PER_EM,
        .descent = (-extents.descender + extents.line_gap / 2.0f) / UNITS_PER_EM,
        .slant = FcPatternGetMatrix(pattern, FC_MATRIX, 0, &matrix) == FcResultMatch ? (float)matrix->xy : 0,
        .thickening = bold ? BOLD_THICKENING : 0,
        .has_bitmaps = hb_ot_color_has_png(hb_font_get_face(font)),
        .has_layers = hb_ot_color_has_layers(hb_font_get_face(font)),
    };
}

static char *identity_of(const struct face *face, const FcPattern *pattern)
{
    FcChar8 *file = NULL;
    FcPatternGetString(pattern, FC_FILE, 0, &file);
    GString *identity = g_string_new((const char *)file);
    g_string_append_printf(identity, "\n%u %g %g", hb_face_get_index(hb_font_get_face(face->font)),
                           face->slant, face->thickening);
    unsigned axes;
    const int *coordinates = hb_font_get_var_coords_normalized(face->font, &axes);
    for (unsigned i = 0; i < axes; i++)
        g_string_append_printf(identity, " %d", coordinates[i]);
    return g_string_free(identity, FALSE);
}

const struct face *face_of(PangoFont *font)
{
    struct face *face = g_object_get_data(G_OBJECT(font), "blendd-face");
    if (face)
        return face;
    const FcPattern *pattern = pango_fc_font_get_pattern(PANGO_FC_FONT(font));
    struct face described = describe(pango_font_get_hb_font(font), pattern);
    char *identity = identity_of(&described, pattern);

    pthread_mutex_lock(&faces_lock);
    if (!faces)
        start();
    face = g_hash_table_lookup(faces, identity);
    if (!face) {
        face = g_memdup2(&described, sizeof described);
        hb_font_reference(face->font);
        g_hash_table_insert(faces, g_strdup(identity), face);
    }
    pthread_mutex_unlock(&faces_lock);
    g_free(identity);
    g_object_set_data(G_OBJECT(font), "blendd-face", face);
    return face;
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

static struct glyph_shape outline_shape(const struct face *face, unsigned glyph)
{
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

struct glyph_shape face_measure(const struct face *face, unsigned glyph)
{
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

void face_trace(const struct face *face, unsigned glyph, cairo_t *context)
{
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

void face_paint_coloured(const struct face *face, unsigned glyph, cairo_t *context)
{
    if (has_bitmap(face, glyph)) {
        paint_bitmap(face, glyph, context);
        return;
    }
    hb_ot_color_layer_t layer;
    for (unsigned i = 0; find_layer(face, glyph, i, &layer); i++) {
        hb_color_t colour = HB_COLOR(0, 0, 0, 255);
        hb_ot_color_palette_get_colors(hb_font_get_face(face->font), 0, layer.color_index, &(unsigned){1},
                                       &colour);
        cairo_set_source_rgba(context, hb_color_get_red(colour) / 255.0, hb_color_get_green(colour) / 255.0,
                              hb_color_get_blue(colour) / 255.0, hb_color_get_alpha(colour) / 255.0);
        face_trace(face, layer.glyph, context);
        cairo_fill(context);
    }
}
