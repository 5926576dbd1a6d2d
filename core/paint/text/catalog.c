/* Keeps the current catalog in step with the font files. */
#include "core/paint/text/catalog.h"

#include <signal.h>
#include <xxhash.h>

#include "core/paint/fonts.h"
#include "core/paint/text/loaded.h"
#include "core/paint/text/scan.h"

static const double WATCH_SECONDS = 1;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER; /* `scanning` or `watching` has. */
static struct catalog *current;
static _Atomic uint64_t scans_begun;
static bool scanning, watching;
static pthread_t watcher;

static struct font_scanner scanner;  /* For the thread that set `scanning`. */
static _Atomic uint64_t fingerprint; /* 0 until the first scan ends. */

void fonts_set_folder(const char *path)
{
    scanner.folder = g_strdup(path);
}

static uint64_t fingerprint_of(const struct catalog *catalog)
{
    uint64_t hash = 0;
    for (unsigned i = 0; i < catalog->files->len; i++) {
        const struct font_file *file = catalog->files->pdata[i];
        hash = XXH3_64bits_withSeed(&file->hash, sizeof hash, hash);
    }
    /* A large font that was renamed with a hex editor keeps its checksums. */
    for (unsigned i = 0; i < catalog->families.sorted->len; i++) {
        const struct family *family = catalog->families.sorted->pdata[i];
        hash = XXH3_64bits_withSeed(family->name, strlen(family->name), hash);
    }
    return hash | 1;
}

static bool lists(const struct catalog *catalog, const GPtrArray *files)
{
    bool same = catalog && catalog->files->len == files->len;
    for (unsigned i = 0; same && i < files->len; i++)
        same = catalog->files->pdata[i] == files->pdata[i];
    return same;
}

/* NULL if the current one stands. Only the scanning thread replaces that, so it reads it without the lock. */
static struct catalog *scan_for_catalog(void)
{
    g_autoptr(GPtrArray) files = scan_fonts(&scanner);
    if (!files && !current)
        files = g_ptr_array_new();
    if (!files || lists(current, files))
        return NULL;
    struct catalog *catalog = g_new(struct catalog, 1);
    *catalog = (struct catalog){g_ptr_array_ref(files), families_in(files), .holders = 1};
    return catalog;
}

void catalog_release(struct catalog *catalog)
{
    if (!catalog || --catalog->holders > 0)
        return;
    families_free(&catalog->families);
    g_ptr_array_unref(catalog->files);
    g_free(catalog);
}

static void scan_in_turn(void)
{
    struct catalog *fresh = scan_for_catalog(), *former = fresh ? current : NULL;
    uint64_t hash = fresh ? fingerprint_of(fresh) : fingerprint;
    pthread_mutex_lock(&lock);
    if (fresh)
        current = fresh;
    fingerprint = hash;
    scanning = false;
    pthread_cond_broadcast(&changed);
    pthread_mutex_unlock(&lock);
    catalog_release(former);
    loaded_fonts_trim();
}

/* Scans, unless a scan with a number above `seen` has been made by the time that its turn comes. */
static bool scan_after(uint64_t seen, const struct deadline *deadline, struct error *error)
{
    pthread_mutex_lock(&lock);
    bool in_time;
    while ((in_time = deadline_check(deadline, error)) && scanning && scans_begun <= seen + 1)
        wait_at_most(&changed, &lock, 0.02);
    bool has_turn = in_time && scans_begun == seen;
    scanning |= has_turn;
    scans_begun += has_turn;
    pthread_mutex_unlock(&lock);
    if (has_turn)
        scan_in_turn();
    return in_time;
}

bool catalog_refresh(const struct deadline *deadline, struct error *error)
{
    return scan_after(scans_begun, deadline, error);
}

static bool await_first_scan(const struct deadline *deadline, struct error *error)
{
    return fingerprint != 0 || scan_after(0, deadline, error);
}

void fonts_refresh(void)
{
    catalog_refresh(&(struct deadline){0}, &(struct error){0});
}

uint64_t fonts_fingerprint(void)
{
    await_first_scan(&(struct deadline){0}, &(struct error){0});
    return fingerprint;
}

struct catalog *catalog_hold_current(const struct deadline *deadline, struct error *error)
{
    if (!await_first_scan(deadline, error))
        return NULL;
    pthread_mutex_lock(&lock);
    struct catalog *catalog = current;
    catalog->holders++;
    pthread_mutex_unlock(&lock);
    return catalog;
}

void fonts_list(void (*visit)(void *context, const char *family), void *context)
{
    struct catalog *catalog = catalog_hold_current(&(struct deadline){0}, &(struct error){0});
    for (unsigned i = 0; i < catalog->families.sorted->len; i++)
        visit(context, ((const struct family *)catalog->families.sorted->pdata[i])->name);
    catalog_release(catalog);
}

/* False once the watch is over. */
static bool await_next_scan(void)
{
    pthread_mutex_lock(&lock);
    for (double due = seconds_now() + WATCH_SECONDS, left; watching && (left = due - seconds_now()) > 0;)
        wait_at_most(&changed, &lock, left);
    bool goes_on = watching;
    pthread_mutex_unlock(&lock);
    return goes_on;
}

/* It polls, since inotify misses network file systems and the links that Kubernetes swaps. */
static void *watch(void *unused)
{
    fonts_fingerprint();
    while (await_next_scan())
        fonts_refresh();
    return unused;
}

void fonts_start_watching(void)
{
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before);
    pthread_mutex_lock(&lock);
    watching = watching || pthread_create(&watcher, NULL, watch, NULL) == 0;
    pthread_mutex_unlock(&lock);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
}

void fonts_stop_watching(void)
{
    pthread_mutex_lock(&lock);
    bool was_watching = watching;
    watching = false;
    pthread_cond_broadcast(&changed);
    pthread_mutex_unlock(&lock);
    if (was_watching)
        pthread_join(watcher, NULL);
}
