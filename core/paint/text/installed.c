/* Keeps the current catalog in step with the font files. */
#include <signal.h>
#include <xxhash.h>

#include "core/paint/fonts.h"
#include "core/paint/text/catalog.h"
#include "core/paint/text/scan.h"

static const double WATCH_SECONDS = 1;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER; /* `scanning` or `watching` has. */
static struct catalog *current;
static bool scanning, watching;
static pthread_t watcher;

static struct font_scanner scanner;  /* For the thread that set `scanning`. */
static _Atomic uint64_t fingerprint; /* 0 until the first scan ends. */

void fonts_set_folder(const char *path)
{
    scanner.folder = g_strdup(path);
}

static uint64_t fingerprint_of(const GPtrArray *files)
{
    uint64_t hash = 0;
    for (unsigned i = 0; i < files->len; i++)
        hash = XXH3_64bits_withSeed(&((const struct font_file *)files->pdata[i])->hash, sizeof hash, hash);
    return hash | 1;
}

static bool is_up_to_date(const struct catalog *catalog, const GPtrArray *files)
{
    bool same = catalog && !catalog->outdated && catalog->files->len == files->len;
    for (unsigned i = 0; same && i < files->len; i++)
        same = catalog->files->pdata[i] == files->pdata[i];
    return same;
}

/* Under the lock. The caller releases the result, outside it. */
static struct catalog *replace_catalog(const GPtrArray *files)
{
    struct catalog *former = current;
    current = catalog_create(files, former);
    fingerprint = fingerprint_of(files);
    return former;
}

static bool await_turn_to_scan(const struct deadline *deadline, struct error *error)
{
    pthread_mutex_lock(&lock);
    while (scanning && deadline_check(deadline, error))
        wait_at_most(&changed, &lock, 0.02);
    bool has_turn = !scanning && deadline_check(deadline, error);
    scanning |= has_turn;
    pthread_mutex_unlock(&lock);
    return has_turn;
}

bool catalog_refresh(const struct deadline *deadline, struct error *error)
{
    if (!await_turn_to_scan(deadline, error))
        return false;
    GPtrArray *files = scan_fonts(&scanner);
    pthread_mutex_lock(&lock);
    if (!files && !current)
        files = g_ptr_array_new();
    struct catalog *former = files && !is_up_to_date(current, files) ? replace_catalog(files) : NULL;
    scanning = false;
    pthread_cond_broadcast(&changed);
    pthread_mutex_unlock(&lock);
    catalog_release(former);
    if (files)
        g_ptr_array_unref(files);
    return true;
}

void fonts_refresh(void)
{
    catalog_refresh(&(struct deadline){0}, &(struct error){0});
}

uint64_t fonts_fingerprint(void)
{
    if (fingerprint == 0)
        fonts_refresh();
    return fingerprint;
}

struct catalog *catalog_hold_current(void)
{
    fonts_fingerprint();
    pthread_mutex_lock(&lock);
    struct catalog *former = catalog_is_full(current) ? replace_catalog(current->files) : NULL;
    struct catalog *catalog = current;
    catalog->holders++;
    pthread_mutex_unlock(&lock);
    catalog_release(former);
    return catalog;
}

void fonts_list(void (*visit)(void *context, const char *family), void *context)
{
    struct catalog *catalog = catalog_hold_current();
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
    while (await_next_scan())
        fonts_refresh();
    return unused;
}

void fonts_start_watching(void)
{
    fonts_refresh();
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
