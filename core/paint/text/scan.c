#include "core/paint/text/scan.h"

#include <dirent.h>
#include <errno.h>
#include <time.h>

/* A file's times are coarse, so one changed this lately could change again and keep them. */
enum { SETTLING_SECONDS = 2 };

struct known_file {
    uint64_t stamp;         /* 0 if it had not settled. */
    struct font_file *file; /* NULL if it is no font. */
};

struct scan {
    struct font_scanner *scanner;
    GHashTable *seen; /* Becomes the scanner's `known`. */
    GHashTable *entered_folders;
    GPtrArray *files;
    bool starved;
};

static void forget_file(void *item)
{
    struct known_file *known = item;
    font_file_release(known->file);
    g_free(known);
}

static GHashTable *new_file_table(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, forget_file);
}

static void remember(GHashTable *table, const char *path, struct known_file known)
{
    g_hash_table_insert(table, g_strdup(path), g_memdup2(&known, sizeof known));
}

/* Fonts that only seem to be gone must not change what is drawn. */
static void note_failure(struct scan *scan)
{
    scan->starved |= errno == EMFILE || errno == ENFILE || errno == ENOMEM;
}

static struct known_file read_again(struct scan *scan, const char *path, const struct stat *status,
                                    struct font_file *before)
{
    struct font_file *file = font_file_read(path);
    if (!file)
        note_failure(scan);
    if (file && before && file->stamp == before->stamp && file->hash == before->hash) {
        font_file_release(file);
        file = font_file_hold(before);
    }
    bool settled = llabs(time(NULL) - status->st_ctim.tv_sec) >= SETTLING_SECONDS;
    return (struct known_file){settled ? file_stamp(status) : 0, file};
}

static void visit_file(struct scan *scan, const char *path, const struct stat *status)
{
    if (!S_ISREG(status->st_mode) || g_hash_table_contains(scan->seen, path))
        return;
    const struct known_file *before = g_hash_table_lookup(scan->scanner->known, path);
    struct known_file now = before ? *before : (struct known_file){0};
    if (now.stamp != file_stamp(status))
        now = read_again(scan, path, status, now.file);
    else if (now.file)
        font_file_hold(now.file);
    remember(scan->seen, path, now);
    if (now.file && now.file->fonts->len > 0)
        g_ptr_array_add(scan->files, font_file_hold(now.file));
}

/* Hidden names are copies under way, or the insides of a Kubernetes volume. */
static int is_visible(const struct dirent *entry)
{
    return entry->d_name[0] != '.';
}

static int compare_entries(const struct dirent **a, const struct dirent **b)
{
    return strcmp((*a)->d_name, (*b)->d_name);
}

/* Links are followed, but each folder is entered once. */
static void visit(struct scan *scan, const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return;
    visit_file(scan, path, &status);
    if (!S_ISDIR(status.st_mode) ||
        !g_hash_table_add(scan->entered_folders,
                          g_strdup_printf("%ju %ju", (uintmax_t)status.st_dev, (uintmax_t)status.st_ino)))
        return;
    struct dirent **entries = NULL;
    int count = scandir(path, &entries, is_visible, compare_entries);
    if (count < 0)
        note_failure(scan);
    for (int i = 0; i < count; i++) {
        char *inner = g_build_filename(path, entries[i]->d_name, NULL);
        visit(scan, inner);
        g_free(inner);
        free(entries[i]);
    }
    free(entries);
}

/* Fontconfig's index saves reading a system font that is seen for the first time. */
static void take_from_index(struct scan *scan, GHashTable *indexed, const FcPattern *pattern)
{
    char *path;
    if (FcPatternGetString(pattern, FC_FILE, 0, (FcChar8 **)&path) != FcResultMatch)
        return;
    if (!g_hash_table_contains(scan->scanner->known, path)) {
        struct font_file *file = font_file_indexed(path);
        if (!file) {
            note_failure(scan);
            return;
        }
        remember(scan->scanner->known, path, (struct known_file){file->stamp, file});
        g_hash_table_insert(indexed, path, file);
    }
    struct font_file *file = g_hash_table_lookup(indexed, path);
    if (file)
        font_file_add(file, pattern);
}

static int compare_paths(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

static GPtrArray *sorted_folders(FcConfig *config)
{
    GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
    FcStrList *folders = FcConfigGetFontDirs(config);
    for (FcChar8 *folder; folders && (folder = FcStrListNext(folders));)
        g_ptr_array_add(paths, g_strdup((const char *)folder));
    if (folders)
        FcStrListDone(folders);
    g_ptr_array_sort(paths, compare_paths);
    return paths;
}

/*
 * Fontconfig is asked only once. To index a folder that has changed it maps the files, which faults if one is
 * cut short meanwhile.
 */
static void read_index(struct scan *scan)
{
    FcConfig *config = FcInitLoadConfigAndFonts();
    if (!config)
        return;
    GHashTable *indexed = g_hash_table_new(g_str_hash, g_str_equal);
    const FcFontSet *fonts = FcConfigGetFonts(config, FcSetSystem);
    for (int i = 0; fonts && i < fonts->nfont; i++)
        take_from_index(scan, indexed, fonts->fonts[i]);
    g_hash_table_destroy(indexed);
    if (!scan->starved)
        scan->scanner->system_folders = sorted_folders(config);
    FcConfigDestroy(config);
}

static void visit_system_fonts(struct scan *scan)
{
    struct font_scanner *scanner = scan->scanner;
    if (!scanner->system_folders && !scan->starved)
        read_index(scan);
    for (unsigned i = 0; scanner->system_folders && i < scanner->system_folders->len; i++)
        visit(scan, scanner->system_folders->pdata[i]);
}

GPtrArray *scan_fonts(struct font_scanner *scanner)
{
    if (!scanner->known)
        scanner->known = new_file_table();
    struct scan scan = {scanner, new_file_table(),
                        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                        g_ptr_array_new_with_free_func(font_file_release), false};
    if (scanner->folder)
        visit(&scan, scanner->folder);
    visit_system_fonts(&scan);
    g_hash_table_destroy(scan.entered_folders);
    if (scan.starved) {
        g_hash_table_destroy(scan.seen);
        g_ptr_array_unref(scan.files);
        return NULL;
    }
    g_hash_table_destroy(scanner->known);
    scanner->known = scan.seen;
    return scan.files;
}
