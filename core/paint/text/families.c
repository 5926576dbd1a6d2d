#include "core/paint/text/families.h"

#include <fontconfig/fontconfig.h>
#include <glib.h>
#include <pthread.h>

#include "core/paint/text.h"

/* A name without its case, spaces, hyphens and underscores; a long one is cut. */
struct folded {
    char letters[96];
};

struct family {
    const char *name;
    struct folded folded;
};

static char *folder;
static GArray *installed; /* In order of name. */

/* CSS's generic names, each with the families that may stand for it, best first. */
static const struct {
    const char *name, *family;
} generics[] = {
    {"sans-serif", DEFAULT_FAMILY},  {"system-ui", DEFAULT_FAMILY},     {"serif", "Noto Serif"},
    {"monospace", "Noto Sans Mono"}, {"monospace", "DejaVu Sans Mono"},
};

void text_set_font_folder(const char *path)
{
    folder = g_strdup(path);
}

static struct folded fold(const char *name)
{
    struct folded folded = {""};
    for (int length = 0; *name && length + 1 < COUNT_OF(folded.letters); name++) {
        if (!strchr(" -_", *name))
            folded.letters[length++] = g_ascii_tolower(*name);
    }
    return folded;
}

/* fontconfig also lists bitmap, Type 1 and WOFF files, none of which HarfBuzz can read. */
static bool is_readable(const FcPattern *font)
{
    FcChar8 *format, *file;
    if (FcPatternGetString(font, FC_FONTFORMAT, 0, &format) != FcResultMatch ||
        FcPatternGetString(font, FC_FILE, 0, &file) != FcResultMatch)
        return false;
    const char *extension = strrchr((const char *)file, '.');
    bool packed = extension && g_ascii_strncasecmp(extension, ".woff", 5) == 0;
    return !packed && (g_str_equal(format, "TrueType") || g_str_equal(format, "CFF"));
}

/* Also takes unreadable fonts out of the set, so that none is chosen over a readable one. */
static void gather_names(FcFontSet *fonts, GHashTable *seen)
{
    int kept = 0;
    for (int i = 0; fonts && i < fonts->nfont; i++) {
        FcPattern *font = fonts->fonts[i];
        if (!is_readable(font)) {
            FcPatternDestroy(font);
            continue;
        }
        fonts->fonts[kept++] = font;
        FcChar8 *name;
        for (int n = 0; FcPatternGetString(font, FC_FAMILY, n, &name) == FcResultMatch; n++) {
            struct family family = {(const char *)name, fold((const char *)name)};
            if (g_hash_table_add(seen, name))
                g_array_append_val(installed, family);
        }
    }
    if (fonts)
        fonts->nfont = kept;
}

static int compare_names(const void *a, const void *b)
{
    return g_ascii_strcasecmp(((const struct family *)a)->name, ((const struct family *)b)->name);
}

static void load(void)
{
    installed = g_array_new(FALSE, FALSE, sizeof(struct family));
    if (!FcInit())
        return;
    if (folder)
        FcConfigAppFontAddDir(NULL, (const FcChar8 *)folder);
    GHashTable *seen = g_hash_table_new(g_str_hash, g_str_equal);
    gather_names(FcConfigGetFonts(NULL, FcSetSystem), seen);
    gather_names(FcConfigGetFonts(NULL, FcSetApplication), seen);
    g_hash_table_destroy(seen);
    g_array_sort(installed, compare_names);
}

static int family_count(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load);
    return (int)installed->len;
}

static const struct family *family_at(int index)
{
    return &g_array_index(installed, struct family, index);
}

void text_list_fonts(void (*visit)(void *context, const char *family), void *context)
{
    for (int i = 0; i < family_count(); i++)
        visit(context, family_at(i)->name);
}

/* The share of neighbouring letters that two names have in common, which forgives a missing word too. */
static double likeness(const char *a, const char *b)
{
    int shared = 0;
    for (const char *at = a; at[0] && at[1]; at++)
        shared += strstr(b, (char[]){at[0], at[1], '\0'}) != NULL;
    return shared / (double)(strlen(a) + strlen(b) + 1);
}

static const char *nearest_name(const struct folded *wanted)
{
    const char *nearest = DEFAULT_FAMILY;
    double best = 0.2;
    for (int i = 0; i < family_count(); i++) {
        double alike = likeness(wanted->letters, family_at(i)->folded.letters);
        if (alike > best) {
            best = alike;
            nearest = family_at(i)->name;
        }
    }
    return nearest;
}

static const char *installed_name(struct folded wanted)
{
    for (int i = 0; i < family_count(); i++) {
        if (strcmp(wanted.letters, family_at(i)->folded.letters) == 0)
            return family_at(i)->name;
    }
    return NULL;
}

const char *family_find(const char *wanted, struct error *error)
{
    if (family_count() == 0) {
        fail(error, STATUS_BAD_SCENE, "No font is installed; add one to the fonts folder.");
        return NULL;
    }
    if (!wanted)
        return DEFAULT_FAMILY;
    struct folded folded = fold(wanted);
    const char *name = installed_name(folded);
    for (int i = 0; i < COUNT_OF(generics) && !name; i++) {
        if (strcmp(folded.letters, fold(generics[i].name).letters) == 0)
            name = installed_name(fold(generics[i].family));
    }
    if (!name)
        fail(error, STATUS_BAD_SCENE,
             "The font \"%.100s\" is not installed; use another, such as \"%s\", or add its TrueType or "
             "OpenType "
             "file to the fonts folder.",
             wanted, nearest_name(&folded));
    return name;
}
