#include "core/paint/text/catalog.h"

#include <xxhash.h>

/* There is room for all the fonts that are installed with blendd, each in a few styles. */
enum { MAX_LOADED_NBYTES = 192 << 20, MAX_FACES = 2048 };

static guint hash_style(const void *style)
{
    return (guint)XXH3_64bits(style, sizeof(struct face_style));
}

static gboolean same_style(const void *a, const void *b)
{
    return memcmp(a, b, sizeof(struct face_style)) == 0;
}

bool catalog_is_full(const struct catalog *catalog)
{
    return catalog->loaded_nbytes > MAX_LOADED_NBYTES || catalog->face_count > MAX_FACES;
}

/* Only the bytes are shared, since HarfBuzz's tables gather plans for as long as they last. */
static void share_blobs(struct catalog *catalog, struct catalog *former)
{
    pthread_mutex_lock(&former->loading_lock);
    for (unsigned i = 0; i < catalog->files->len; i++) {
        hb_blob_t *blob = g_hash_table_lookup(former->blobs, catalog->files->pdata[i]);
        if (blob && hb_blob_get_length(blob) > 0) {
            g_hash_table_insert(catalog->blobs, catalog->files->pdata[i], hb_blob_reference(blob));
            catalog->loaded_nbytes += hb_blob_get_length(blob);
        }
    }
    pthread_mutex_unlock(&former->loading_lock);
}

struct catalog *catalog_create(const GPtrArray *files, struct catalog *former)
{
    struct catalog *catalog = g_new(struct catalog, 1);
    *catalog = (struct catalog){
        .files = g_ptr_array_new_full(files->len, font_file_release),
        .families = families_in(files),
        .holders = 1,
        .loading_lock = PTHREAD_MUTEX_INITIALIZER,
        .blobs = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)hb_blob_destroy),
        .tables = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)hb_face_destroy),
        .faces_lock = PTHREAD_MUTEX_INITIALIZER,
        .faces = g_hash_table_new_full(hash_style, same_style, g_free, (GDestroyNotify)face_free),
    };
    for (unsigned i = 0; i < files->len; i++)
        g_ptr_array_add(catalog->files, font_file_hold(files->pdata[i]));
    if (former && former->loaded_nbytes <= MAX_LOADED_NBYTES)
        share_blobs(catalog, former);
    return catalog;
}

void catalog_release(struct catalog *catalog)
{
    if (!catalog || --catalog->holders > 0)
        return;
    g_hash_table_destroy(catalog->faces);
    g_hash_table_destroy(catalog->tables);
    g_hash_table_destroy(catalog->blobs);
    families_free(&catalog->families);
    g_ptr_array_unref(catalog->files);
    pthread_mutex_destroy(&catalog->loading_lock);
    pthread_mutex_destroy(&catalog->faces_lock);
    g_free(catalog);
}

static hb_blob_t *loaded_blob(struct catalog *catalog, const struct font_file *file)
{
    hb_blob_t *blob = g_hash_table_lookup(catalog->blobs, file);
    if (blob)
        return blob;
    if (!(blob = font_file_load(file))) {
        catalog->outdated = true;
        blob = hb_blob_get_empty();
    }
    catalog->loaded_nbytes += hb_blob_get_length(blob);
    g_hash_table_insert(catalog->blobs, (void *)file, blob);
    return blob;
}

static hb_face_t *loaded_tables(struct catalog *catalog, const struct font *font)
{
    hb_face_t *tables = g_hash_table_lookup(catalog->tables, font);
    if (!tables) {
        tables = hb_face_create(loaded_blob(catalog, font->file), font->index);
        g_hash_table_insert(catalog->tables, (void *)font, tables);
    }
    return tables;
}

static bool find_face(struct catalog *catalog, const struct face_style *style, struct face **face)
{
    pthread_mutex_lock(&catalog->faces_lock);
    bool found = g_hash_table_lookup_extended(catalog->faces, style, NULL, (void **)face);
    pthread_mutex_unlock(&catalog->faces_lock);
    return found;
}

static struct face *add_face(struct catalog *catalog, const struct face_style *style)
{
    struct face *face = face_create(loaded_tables(catalog, style->font), style);
    catalog->face_count++;
    pthread_mutex_lock(&catalog->faces_lock);
    g_hash_table_insert(catalog->faces, g_memdup2(style, sizeof *style), face);
    pthread_mutex_unlock(&catalog->faces_lock);
    return face;
}

const struct face *catalog_face(struct catalog *catalog, const struct font *font, struct face_style style)
{
    style = face_style_for(font, style);
    struct face *face;
    if (find_face(catalog, &style, &face))
        return face;
    pthread_mutex_lock(&catalog->loading_lock);
    if (!find_face(catalog, &style, &face))
        face = add_face(catalog, &style);
    pthread_mutex_unlock(&catalog->loading_lock);
    return face;
}
