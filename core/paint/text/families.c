#include "core/paint/text/families.h"

#include "core/runtime/names.h"
#include "core/runtime/numbers.h"

/* A name without its case, spaces, hyphens, underscores and quotes; a long one is cut. */
struct folded {
    char letters[96];
    int length;
};

/* CSS's generic names, folded, each with the families that may stand for it, best first. */
static const struct {
    const char *name, *family;
} generics[] = {
    {"sansserif", DEFAULT_FAMILY},   {"systemui", DEFAULT_FAMILY},      {"serif", "Noto Serif"},
    {"monospace", "Noto Sans Mono"}, {"monospace", "DejaVu Sans Mono"}, {"emoji", "Noto Color Emoji"},
};

/* For symbols and punctuation, which belong to no script. */
static const char *const first_fallbacks[] = {DEFAULT_FAMILY,       "DejaVu Sans",    "Noto Sans Symbols",
                                              "Noto Sans Symbols2", "Noto Sans Math", "Noto Sans CJK SC"};

static void fold(struct folded *folded, const char *name, const char *end)
{
    for (; name < end && folded->length + 1 < COUNT_OF(folded->letters); name++) {
        if (!strchr(" -_\"'\t\n", *name))
            folded->letters[folded->length++] = g_ascii_tolower(*name);
    }
}

const struct family *family_named(const struct families *families, const char *name, const char *suffix)
{
    struct folded folded = {0};
    fold(&folded, name, name + strlen(name));
    fold(&folded, suffix, suffix + strlen(suffix));
    return g_hash_table_lookup(families->by_name, folded.letters);
}

static void add_font(struct families *families, const char *name, struct font *font)
{
    struct folded folded = {0};
    fold(&folded, name, name + strlen(name));
    struct family *family = g_hash_table_lookup(families->by_name, folded.letters);
    if (!family) {
        family = g_new(struct family, 1);
        *family = (struct family){name, g_ptr_array_new(), strstr(folded.letters, "emoji") != NULL};
        g_hash_table_insert(families->by_name, g_strdup(folded.letters), family);
        g_ptr_array_add(families->sorted, family);
    }
    g_ptr_array_add(family->fonts, font);
}

static void free_family(void *item)
{
    struct family *family = item;
    g_ptr_array_unref(family->fonts);
    g_free(family);
}

static int compare_names(const void *a, const void *b)
{
    return g_ascii_strcasecmp((*(struct family *const *)a)->name, (*(struct family *const *)b)->name);
}

static int fallback_rank(const struct family *family)
{
    for (int i = 0; i < COUNT_OF(first_fallbacks); i++) {
        if (strcmp(family->name, first_fallbacks[i]) == 0)
            return i;
    }
    return COUNT_OF(first_fallbacks) + !g_str_has_prefix(family->name, DEFAULT_FAMILY);
}

static int compare_fallbacks(const void *a, const void *b)
{
    int order = fallback_rank(*(struct family *const *)a) - fallback_rank(*(struct family *const *)b);
    return order ? order : compare_names(a, b);
}

struct families families_in(const GPtrArray *files)
{
    struct families families = {.by_name =
                                    g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_family),
                                .sorted = g_ptr_array_new()};
    for (unsigned i = 0; i < files->len; i++) {
        const struct font_file *file = files->pdata[i];
        for (unsigned j = 0; j < file->fonts->len; j++) {
            struct font *font = &g_array_index(file->fonts, struct font, j);
            for (char **name = font->families; *name; name++)
                add_font(&families, *name, font);
        }
    }
    g_ptr_array_sort(families.sorted, compare_names);
    families.fallbacks = g_ptr_array_copy(families.sorted, NULL, NULL);
    g_ptr_array_sort(families.fallbacks, compare_fallbacks);
    return families;
}

void families_free(struct families *families)
{
    g_ptr_array_unref(families->fallbacks);
    g_ptr_array_unref(families->sorted);
    g_hash_table_destroy(families->by_name);
}

static void list_family(const struct families *families, const char *name, const char *end,
                        struct family_list *list)
{
    struct folded folded = {0};
    fold(&folded, name, end);
    const struct family *family = g_hash_table_lookup(families->by_name, folded.letters);
    for (int i = 0; i < COUNT_OF(generics) && !family; i++) {
        if (strcmp(folded.letters, generics[i].name) == 0)
            family = family_named(families, generics[i].family, "");
    }
    if (family && list->count < MAX_LISTED_FAMILIES)
        list->items[list->count++] = family;
}

static bool refuse_names(const struct families *families, const char *names, struct error *error)
{
    struct guess guess = {.text = names};
    for (unsigned i = 0; i < families->sorted->len; i++)
        guess_consider(&guess, ((const struct family *)families->sorted->pdata[i])->name);
    const struct family *usual = families->fallbacks->pdata[0];
    return fail(error, STATUS_BAD_SCENE,
                "The font \"%.100s\" is not installed; use another, such as \"%s\", or add its file to the "
                "fonts folder.",
                names, guess.nearest ? guess.nearest : usual->name);
}

bool families_listed(const struct families *families, const char *names, struct family_list *list,
                     struct error *error)
{
    if (families->sorted->len == 0)
        return fail(error, STATUS_BAD_SCENE, "No font is installed; add one to the fonts folder.");
    *list = (struct family_list){.items = {families->fallbacks->pdata[0]}, .count = !names};
    if (!names)
        return true;
    /* A family's own name may have a comma in it. */
    list_family(families, names, names + strlen(names), list);
    for (const char *name = list->count ? "" : names; *name;) {
        const char *end = strchrnul(name, ',');
        list_family(families, name, end, list);
        name = *end ? end + 1 : end;
    }
    return list->count > 0 || refuse_names(families, names, error);
}
