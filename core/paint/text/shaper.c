#include "core/paint/text/shaper.h"

#include <pango/pangocairo.h>
#include <pthread.h>

#include "core/paint/text/families.h"

/* A font map keeps something of every style for good, so one that has seen this many is replaced. */
enum { MAX_STYLES = 64 };

/* There are as many as were ever in use at once. The latest comes first, since its fonts are loaded. */
static pthread_mutex_t idle_lock = PTHREAD_MUTEX_INITIALIZER;
static GQueue idle = G_QUEUE_INIT;

struct shaper *shaper_borrow(void)
{
    pthread_mutex_lock(&idle_lock);
    struct shaper *shaper = g_queue_pop_head(&idle);
    pthread_mutex_unlock(&idle_lock);
    if (shaper)
        return shaper;
    PangoFontMap *map = pango_cairo_font_map_new();
    shaper = g_new(struct shaper, 1);
    *shaper = (struct shaper){pango_font_map_create_context(map),
                              g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
    g_object_unref(map);
    /* Else the daemon's locale would sway the choice of fonts. */
    pango_context_set_language(shaper->context, pango_language_from_string("en"));
    return shaper;
}

void shaper_return(struct shaper *shaper)
{
    if (g_hash_table_size(shaper->styles) > MAX_STYLES) {
        g_object_unref(shaper->context);
        g_hash_table_destroy(shaper->styles);
        g_free(shaper);
        return;
    }
    pthread_mutex_lock(&idle_lock);
    g_queue_push_head(&idle, shaper);
    pthread_mutex_unlock(&idle_lock);
}

const struct face *shaper_choose_font(struct shaper *shaper, const struct text *text, const char *family,
                                      struct error *error)
{
    /* Each weight of a variable font is a face that lasts for ever, and finer steps do not show. */
    int weight = (text->weight + 12) / 25 * 25;
    PangoFontDescription *description = pango_font_description_new();
    char *families = g_strconcat(family, "," DEFAULT_FAMILY, NULL);
    pango_font_description_set_family_static(description, families);
    pango_font_description_set_absolute_size(description, UNITS_PER_EM);
    pango_font_description_set_weight(description, (PangoWeight)weight);
    pango_font_description_set_style(description, text->italic ? PANGO_STYLE_ITALIC : PANGO_STYLE_NORMAL);
    pango_context_set_font_description(shaper->context, description);
    g_hash_table_add(shaper->styles, pango_font_description_to_string(description));
    PangoFont *font = pango_context_load_font(shaper->context, description);
    pango_font_description_free(description);
    g_free(families);
    if (!font) {
        fail(error, STATUS_BAD_SCENE, "The font \"%s\" cannot be loaded; choose another.", family);
        return NULL;
    }
    const struct face *face = face_of(font);
    g_object_unref(font);
    return face;
}
