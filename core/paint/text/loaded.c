#include "core/paint/text/loaded.h"

#include <sys/queue.h>
#include <xxhash.h>

#include "core/paint/fonts.h"

enum {
    /* There is room for all the fonts that are installed with blendd. */
    LARGEST_LIMIT = 192 << 20,
    /* HarfBuzz searches a list with a plan for each face. */
    MAX_FACES = 512,
    /* HarfBuzz does not say what it allocates. These cover the mean over the Noto fonts. */
    TABLES_NBYTES = 64 << 10,
    FACE_NBYTES = 16 << 10,
};

struct loaded_file {
    /* Under the store's lock. */
    TAILQ_ENTRY(loaded_file) link; /* While it is idle. */
    int holders;
    bool listed;
    size_t first_nbytes; /* What its first text needed. */

    struct font_file *file;
    struct font_bytes *_Atomic bytes; /* NULL until it has been read. */
    atomic_bool unreadable;
    atomic_int face_count;

    pthread_mutex_t lock;       /* For reading the file and for these, so that it holds up no other font. */
    GHashTable *tables, *faces; /* By font, and by face_style. */
};

TAILQ_HEAD(loaded_list, loaded_file);

static struct {
    pthread_mutex_t lock;
    GHashTable *listed;      /* By font_file. */
    struct loaded_list idle; /* Oldest first. */
    atomic_size_t limit;
} store = {
    .lock = PTHREAD_MUTEX_INITIALIZER, .idle = TAILQ_HEAD_INITIALIZER(store.idle), .limit = LARGEST_LIMIT};

void fonts_set_limit(size_t nbytes)
{
    store.limit = MIN(nbytes, LARGEST_LIMIT);
}

static guint hash_style(const void *style)
{
    return (guint)XXH3_64bits(style, sizeof(struct face_style));
}

static gboolean same_style(const void *a, const void *b)
{
    return memcmp(a, b, sizeof(struct face_style)) == 0;
}

static struct loaded_file *new_loaded(struct font_file *file)
{
    struct loaded_file *loaded = g_new(struct loaded_file, 1);
    *loaded = (struct loaded_file){
        .listed = true,
        .file = font_file_hold(file),
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .tables = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)font_tables_free),
        .faces = g_hash_table_new_full(hash_style, same_style, g_free, (GDestroyNotify)face_free),
    };
    return loaded;
}

static void free_all(struct loaded_list *list)
{
    for (struct loaded_file *next = TAILQ_FIRST(list), *loaded; (loaded = next);) {
        next = TAILQ_NEXT(loaded, link);
        g_hash_table_destroy(loaded->faces);
        g_hash_table_destroy(loaded->tables);
        font_bytes_free(loaded->bytes);
        font_file_release(loaded->file);
        pthread_mutex_destroy(&loaded->lock);
        g_free(loaded);
    }
}

static size_t nbytes_of(const struct loaded_file *loaded)
{
    const struct font_bytes *bytes = loaded->bytes;
    return bytes ? bytes->charged_nbytes : 0;
}

static bool is_stale(const struct loaded_file *loaded)
{
    const struct font_bytes *bytes = loaded->bytes;
    return loaded->unreadable || (bytes && bytes->failure);
}

/* A file that is never idle gathers glyphs and faces until it is loaded afresh. */
static bool is_overgrown(const struct loaded_file *loaded)
{
    return loaded->face_count > MAX_FACES ||
           (loaded->first_nbytes > 0 && nbytes_of(loaded) > MAX(store.limit, 2 * loaded->first_nbytes));
}

/* Under the store's lock. No new text finds it, and it goes to `unused` unless an old one holds it. */
static void unlist(struct loaded_file *loaded, struct loaded_list *unused)
{
    g_hash_table_remove(store.listed, loaded->file);
    loaded->listed = false;
    if (loaded->holders == 0) {
        TAILQ_REMOVE(&store.idle, loaded, link);
        TAILQ_INSERT_TAIL(unused, loaded, link);
    }
}

static struct loaded_file *hold(struct font_file *file)
{
    struct loaded_list unused = TAILQ_HEAD_INITIALIZER(unused);
    pthread_mutex_lock(&store.lock);
    store.listed = store.listed ? store.listed : g_hash_table_new(NULL, NULL);
    struct loaded_file *loaded = g_hash_table_lookup(store.listed, file);
    if (loaded && (is_stale(loaded) || is_overgrown(loaded))) {
        unlist(loaded, &unused);
        loaded = NULL;
    }
    if (!loaded)
        g_hash_table_insert(store.listed, file, loaded = new_loaded(file));
    else if (loaded->holders == 0)
        TAILQ_REMOVE(&store.idle, loaded, link);
    loaded->holders++;
    pthread_mutex_unlock(&store.lock);
    free_all(&unused);
    return loaded;
}

void loaded_fonts_trim(void)
{
    struct loaded_list unused = TAILQ_HEAD_INITIALIZER(unused);
    pthread_mutex_lock(&store.lock);
    size_t freed_nbytes = 0;
    for (struct loaded_file *next = TAILQ_FIRST(&store.idle), *loaded; (loaded = next);) {
        next = TAILQ_NEXT(loaded, link);
        if (fonts_loaded_nbytes() > store.limit + freed_nbytes || loaded->file->holders == 1) {
            freed_nbytes += nbytes_of(loaded);
            unlist(loaded, &unused);
        }
    }
    pthread_mutex_unlock(&store.lock);
    free_all(&unused);
}

/* Under the file's lock. */
static struct face *make_face(struct loaded_file *loaded, const struct face_style *style)
{
    if (!loaded->bytes && !loaded->unreadable)
        loaded->bytes = font_file_load(loaded->file);
    if (!loaded->bytes) {
        loaded->unreadable = true;
        return NULL;
    }
    struct font_tables *tables = g_hash_table_lookup(loaded->tables, style->font);
    if (!tables) {
        tables = font_tables_create(loaded->bytes, style->font->index);
        g_hash_table_insert(loaded->tables, (void *)style->font, tables);
        font_bytes_charge(loaded->bytes, TABLES_NBYTES);
    }
    font_bytes_charge(loaded->bytes, FACE_NBYTES);
    loaded->face_count++;
    return face_create(tables, style);
}

static struct face *face_of(struct loaded_file *loaded, const struct face_style *style)
{
    void *face;
    pthread_mutex_lock(&loaded->lock);
    if (!g_hash_table_lookup_extended(loaded->faces, style, NULL, &face))
        g_hash_table_insert(loaded->faces, g_memdup2(style, sizeof *style), face = make_face(loaded, style));
    pthread_mutex_unlock(&loaded->lock);
    return face;
}

struct font_holds font_holds_create(void)
{
    return (struct font_holds){g_ptr_array_new(),
                               g_hash_table_new_full(hash_style, same_style, g_free, NULL)};
}

static struct loaded_file *held_file(struct font_holds *holds, struct font_file *file)
{
    for (unsigned i = 0; i < holds->files->len; i++) {
        if (((struct loaded_file *)holds->files->pdata[i])->file == file)
            return holds->files->pdata[i];
    }
    struct loaded_file *loaded = hold(file);
    g_ptr_array_add(holds->files, loaded);
    return loaded;
}

const struct face *font_holds_face(struct font_holds *holds, const struct font *font, struct face_style style)
{
    style = face_style_for(font, style);
    void *face;
    if (!g_hash_table_lookup_extended(holds->faces, &style, NULL, &face)) {
        face = face_of(held_file(holds, font->file), &style);
        g_hash_table_insert(holds->faces, g_memdup2(&style, sizeof style), face);
    }
    return face;
}

bool font_holds_settle(struct font_holds *holds)
{
    bool sound = true;
    for (unsigned i = 0; i < holds->files->len; i++)
        sound &= !is_stale(holds->files->pdata[i]);
    if (fonts_loaded_nbytes() > store.limit)
        loaded_fonts_trim();
    return sound;
}

void font_holds_free(struct font_holds *holds)
{
    struct loaded_list unused = TAILQ_HEAD_INITIALIZER(unused);
    pthread_mutex_lock(&store.lock);
    for (unsigned i = 0; i < holds->files->len; i++) {
        struct loaded_file *loaded = holds->files->pdata[i];
        struct loaded_list *list = loaded->listed ? &store.idle : &unused;
        loaded->first_nbytes = loaded->first_nbytes ? loaded->first_nbytes : nbytes_of(loaded);
        if (--loaded->holders == 0)
            TAILQ_INSERT_TAIL(list, loaded, link);
    }
    pthread_mutex_unlock(&store.lock);
    free_all(&unused);
    g_hash_table_destroy(holds->faces);
    g_ptr_array_unref(holds->files);
}
