#include "core/paint/text/shape.h"

#include <math.h>

#include "core/paint/text/characters.h"
#include "core/paint/text/fallback.h"
#include "core/paint/text/language.h"

enum {
    SOFT_HYPHEN = 0xad,
    HYPHEN = 0x2010,
    ELLIPSIS = 0x2026,
    /* HarfBuzz cannot be interrupted, so an item ends at the next word after this, or anywhere after twice
       it. */
    LONG_ITEM = 512,
    MAX_ATTEMPTS = 3,
};

/* Characters that are shaped together. Runs that differ only in paint share one, and so keep their kerning.
 */
struct shaping_item {
    int first, end;
    const struct face *face;
};

struct shaping {
    struct shaped_text *shaped;
    struct catalog *catalog;
    const struct characters *characters;
    double parent_width;
    struct font_request *requests; /* For each run. */
    enum han_forms han_forms;      /* For runs whose language does not say; found when first needed. */
    hb_buffer_t *buffer;
    const struct deadline *deadline;
    struct error *error;
};

static double size_of(const struct text_style *style, double parent_width)
{
    return style->size_is_relative ? fmin(fmax(style->size * parent_width, 1), MAX_FONT_SIZE) : style->size;
}

static bool request_fonts(const struct shaping *shaping, const struct text_style *style,
                          struct font_request *request)
{
    request->catalog = shaping->catalog;
    request->holds = &shaping->shaped->fonts;
    request->style =
        (struct face_style){.language = language_of_tag(style->lang),
                            .weight = style->weight,
                            .optical_size = (int16_t)lround(size_of(style, shaping->parent_width)),
                            .italic = style->italic};
    return deadline_check(shaping->deadline, shaping->error) &&
           families_listed(&shaping->catalog->families, style->font, &request->families, shaping->error) &&
           choose_main_face(request, shaping->error);
}

static void add_glyph(struct shaped_text *shaped, struct cluster *cluster, unsigned id,
                      const hb_glyph_position_t *position)
{
    /* A large font's glyphs are fetched now, while a change to its file can still be met by starting again.
     */
    if (cluster->face->tables->bytes->fetched)
        face_measure(cluster->face, id);
    float unit = (float)shaped->runs[cluster->run].size / UNITS_PER_EM;
    struct shaped_glyph glyph = {id, cluster->advance + position->x_offset * unit,
                                 -position->y_offset * unit};
    g_array_append_val(shaped->glyphs, glyph);
    cluster->glyph_count++;
    cluster->advance += position->x_advance * unit;
}

/* `plain` stands in, `repeats` times, if the run's own font has that but no `character`. */
static struct cluster line_ending(const struct shaping *shaping, int run, gunichar character, gunichar plain,
                                  int repeats)
{
    const struct font_request *request = &shaping->requests[run];
    bool imitated = !face_draws(request->main_face, character) && face_draws(request->main_face, plain);
    character = imitated ? plain : character;
    struct cluster cluster = {.face = choose_face(request, &(struct grapheme){&character, 1, NULL}),
                              .first_glyph = (int)shaping->shaped->glyphs->len,
                              .run = (uint16_t)run};
    hb_codepoint_t glyph;
    hb_font_get_nominal_glyph(cluster.face->font, character, &glyph);
    hb_glyph_position_t position = {.x_advance = hb_font_get_glyph_h_advance(cluster.face->font, glyph)};
    for (int i = 0; i < (imitated ? repeats : 1); i++)
        add_glyph(shaping->shaped, &cluster, glyph, &position);
    return cluster;
}

static bool prepare_runs(const struct shaping *shaping)
{
    struct shaped_text *shaped = shaping->shaped;
    struct font_request own;
    if (!request_fonts(shaping, &shaped->text->style, &own))
        return false;
    shaped->main_face = own.main_face;
    for (int i = 0; i < run_count_of(shaped->text); i++) {
        const struct text_style *style = style_of_run(shaped->text, i);
        shaping->requests[i] = own;
        if (style != &shaped->text->style && !request_fonts(shaping, style, &shaping->requests[i]))
            return false;
        shaped->runs[i] = (struct shaped_run){.style = style,
                                              .main_face = shaping->requests[i].main_face,
                                              .size = size_of(style, shaping->parent_width) / shaped->size};
        shaped->runs[i].ellipsis = line_ending(shaping, i, ELLIPSIS, '.', 3);
        shaped->runs[i].hyphen = line_ending(shaping, i, HYPHEN, '-', 1);
    }
    return true;
}

/* As in CSS, letters that join are never spaced apart. */
static double letter_spacing_at(const struct shaping *shaping, int index)
{
    const struct character *facts = &shaping->characters->facts[index];
    double spacing = shaping->shaped->runs[facts->run].style->letter_spacing;
    bool joins = facts->script == G_UNICODE_SCRIPT_ARABIC || facts->script == G_UNICODE_SCRIPT_SYRIAC ||
                 facts->script == G_UNICODE_SCRIPT_NKO || facts->script == G_UNICODE_SCRIPT_MONGOLIAN;
    return joins && !facts->is_space ? 0 : spacing / shaping->shaped->size;
}

/* The buffer's glyphs from `first` up to `end` are those of the characters up to `next`. */
static void add_cluster(const struct shaping *shaping, const struct face *face, int first, int end, int next)
{
    const hb_glyph_info_t *glyphs = hb_buffer_get_glyph_infos(shaping->buffer, NULL);
    const hb_glyph_position_t *positions = hb_buffer_get_glyph_positions(shaping->buffer, NULL);
    int index = (int)glyphs[first].cluster;
    const struct character *facts = &shaping->characters->facts[index];
    struct cluster cluster = {.face = face,
                              .first_glyph = (int)shaping->shaped->glyphs->len,
                              .run = facts->run,
                              .level = facts->level,
                              .paragraph_level = facts->paragraph_level,
                              .starts_grapheme = facts->starts_grapheme,
                              .starts_word = facts->starts_word,
                              .is_space = facts->is_space && next == index + 1,
                              .is_soft_hyphen = shaping->characters->codes[next - 1] == SOFT_HYPHEN};
    for (int i = first; i < end; i++)
        add_glyph(shaping->shaped, &cluster, glyphs[i].codepoint, &positions[i]);
    if (cluster.advance > 0 && shaping->characters->facts[next].starts_grapheme)
        cluster.advance = MAX(cluster.advance + (float)letter_spacing_at(shaping, index), 0);
    g_array_append_val(shaping->shaped->clusters, cluster);
}

static bool shape_item(const struct shaping *shaping, const struct shaping_item *item)
{
    /* Ligatures would hold spaced letters together. */
    static const hb_feature_t unligated[] = {{HB_TAG('l', 'i', 'g', 'a'), 0, 0, HB_FEATURE_GLOBAL_END},
                                             {HB_TAG('c', 'l', 'i', 'g'), 0, 0, HB_FEATURE_GLOBAL_END}};
    const struct character *facts = &shaping->characters->facts[item->first];
    hb_buffer_t *buffer = shaping->buffer;
    hb_buffer_clear_contents(buffer);
    hb_buffer_add_codepoints(buffer, shaping->characters->codes, shaping->characters->count,
                             (unsigned)item->first, item->end - item->first);
    hb_buffer_set_direction(buffer, facts->level % 2 ? HB_DIRECTION_RTL : HB_DIRECTION_LTR);
    hb_buffer_set_script(buffer, hb_script_from_iso15924_tag(g_unicode_script_to_iso15924(facts->script)));
    hb_buffer_set_language(buffer, item->face->language);
    hb_shape(item->face->shaper, buffer, unligated,
             letter_spacing_at(shaping, item->first) != 0 ? COUNT_OF(unligated) : 0);
    if (!hb_buffer_allocation_successful(buffer))
        return fail_memory(shaping->error);
    /* This gives reading order, with each cluster's own glyphs still from left to right. */
    if (facts->level % 2)
        hb_buffer_reverse_clusters(buffer);

    const hb_glyph_info_t *glyphs = hb_buffer_get_glyph_infos(buffer, NULL);
    for (int first = 0, end = 0, count = (int)hb_buffer_get_length(buffer); first < count; first = end) {
        while (end < count && glyphs[end].cluster == glyphs[first].cluster)
            end++;
        add_cluster(shaping, item->face, first, end, end < count ? (int)glyphs[end].cluster : item->end);
    }
    return true;
}

static const char *script_suffix_at(struct shaping *shaping, int index)
{
    const struct characters *characters = shaping->characters;
    if (characters->codes[index] < 0x80)
        return NULL;
    if (shaping->han_forms == HAN_UNKNOWN)
        shaping->han_forms = han_forms_of_text(characters->codes, characters->count);
    enum han_forms forms = han_forms_of_tag(shaping->shaped->runs[characters->facts[index].run].style->lang);
    return script_suffix(characters->facts[index].script, forms != HAN_UNKNOWN ? forms : shaping->han_forms);
}

/* The grapheme that starts at `first`, which is no line break. */
static struct shaping_item grapheme_at(struct shaping *shaping, int first)
{
    const struct characters *characters = shaping->characters;
    int end = first + 1;
    while (!characters->facts[end].starts_grapheme && characters->codes[end] != '\n' &&
           end - first < LONG_ITEM)
        end++;
    struct grapheme grapheme = {characters->codes + first, end - first, script_suffix_at(shaping, first)};
    return (struct shaping_item){first, end,
                                 choose_face(&shaping->requests[characters->facts[first].run], &grapheme)};
}

static bool continues(const struct shaping *shaping, const struct shaping_item *item,
                      const struct shaping_item *next)
{
    const struct character *a = &shaping->characters->facts[item->first],
                           *b = &shaping->characters->facts[next->first];
    const struct shaped_run *runs = shaping->shaped->runs;
    return item->face == next->face && a->level == b->level && a->script == b->script &&
           runs[a->run].size == runs[b->run].size &&
           runs[a->run].style->letter_spacing == runs[b->run].style->letter_spacing &&
           item->end - item->first < (b->starts_word ? LONG_ITEM : 2 * LONG_ITEM);
}

/* Returns where the next paragraph starts, or 0 on failure. */
static int shape_paragraph(struct shaping *shaping, int first)
{
    struct shaping_item item = {first, first, NULL};
    while (shaping->characters->codes[item.end] != '\n') {
        struct shaping_item next = grapheme_at(shaping, item.end);
        if (item.face && continues(shaping, &item, &next)) {
            item.end = next.end;
            continue;
        }
        if (!deadline_check(shaping->deadline, shaping->error) || (item.face && !shape_item(shaping, &item)))
            return 0;
        item = next;
    }
    if (item.face && !shape_item(shaping, &item))
        return 0;
    const struct character *facts = &shaping->characters->facts[item.end];
    struct cluster ending = {
        .run = facts->run, .paragraph_level = facts->paragraph_level, .ends_paragraph = true};
    g_array_append_val(shaping->shaped->clusters, ending);
    return item.end + 1;
}

static bool shape_paragraphs(struct shaping *shaping)
{
    shaping->requests = g_new(struct font_request, run_count_of(shaping->shaped->text));
    shaping->buffer = hb_buffer_create();
    bool ok = prepare_runs(shaping);
    for (int first = 0; ok && first < shaping->characters->count;)
        ok = (first = shape_paragraph(shaping, first)) > 0;
    hb_buffer_destroy(shaping->buffer);
    g_free(shaping->requests);
    return ok;
}

static struct shaped_text *new_shaped_text(const struct text *text, double size, bool in_flow,
                                           unsigned length)
{
    struct shaped_text *shaped = g_new(struct shaped_text, 1);
    *shaped = (struct shaped_text){
        .text = text,
        .fonts = font_holds_create(),
        .size = size,
        .in_flow = in_flow,
        .runs = g_new(struct shaped_run, run_count_of(text)),
        .glyphs = g_array_sized_new(FALSE, FALSE, sizeof(struct shaped_glyph), length + 2),
        .clusters = g_array_sized_new(FALSE, FALSE, sizeof(struct cluster), length),
    };
    return shaped;
}

/* A font that is missing may have just been added, and one that would not load may have just been replaced.
 */
static struct shaped_text *shape_with_latest_fonts(const struct text *text, bool in_flow,
                                                   struct shaping *shaping)
{
    for (int attempt = 0; attempt < MAX_ATTEMPTS; attempt++) {
        if ((attempt > 0 && !catalog_refresh(shaping->deadline, shaping->error)) ||
            !(shaping->catalog = catalog_hold_current(shaping->deadline, shaping->error)))
            return NULL;
        shaping->shaped = new_shaped_text(text, size_of(&text->style, shaping->parent_width), in_flow,
                                          (unsigned)shaping->characters->count);
        bool ok = shape_paragraphs(shaping), outdated = !font_holds_settle(&shaping->shaped->fonts);
        catalog_release(shaping->catalog);
        if (ok && !outdated)
            return shaping->shaped;
        shaped_text_free(shaping->shaped);
        if (!outdated && (attempt > 0 || shaping->error->status != STATUS_BAD_SCENE))
            return NULL;
    }
    fail(shaping->error, STATUS_OVERLOADED,
         "A font cannot be read just now, or is being replaced; try again.");
    return NULL;
}

struct shaped_text *text_shape(const struct text *text, double parent_width, bool in_flow,
                               const struct deadline *deadline, struct error *error)
{
    struct characters characters;
    struct error failure; /* Apart from the caller's, since a later attempt may succeed. */
    struct shaping shaping = {
        .characters = &characters, .parent_width = parent_width, .deadline = deadline, .error = &failure};
    bool ok = characters_analyse(text, deadline, &characters, &failure);
    struct shaped_text *shaped = ok ? shape_with_latest_fonts(text, in_flow, &shaping) : NULL;
    characters_free(&characters);
    if (!shaped)
        *error = failure;
    return shaped;
}

void shaped_text_free(struct shaped_text *shaped)
{
    if (!shaped)
        return;
    g_array_unref(shaped->glyphs);
    g_array_unref(shaped->clusters);
    g_free(shaped->runs);
    font_holds_free(&shaped->fonts);
    g_free(shaped);
}
