#include "server/source/paging.h"

#include <string.h>

#include <glib.h>

#include "core/codec/format.h"

/* Composed as well, since macOS stores an accent apart from its letter. */
static char *fold(const char *text)
{
    g_autofree char *folded = g_utf8_casefold(text, -1);
    return g_utf8_normalize(folded, -1, G_NORMALIZE_DEFAULT_COMPOSE);
}

void paging_begin(struct paging *paging, struct page *page)
{
    *paging = (struct paging){.page = page, .needle = page->search ? fold(page->search) : NULL};
    page->next[0] = '\0';
}

void paging_end(struct paging *paging)
{
    g_free(paging->needle);
}

static bool has_needle(const char *path, const char *needle)
{
    if (g_str_is_ascii(path))
        return strcasestr(path, needle);
    g_autofree char *folded = fold(path);
    return strstr(folded, needle);
}

static bool is_named_like_an_image(const char *path)
{
    const char *dot = strrchr(path, '.');
    enum image_format format;
    return dot && format_named(dot + 1, &format) &&
           (format_has(format, FORMAT_IS_READ) || format == FORMAT_APNG);
}

bool paging_wants_file(const struct paging *paging, const char *path)
{
    if (paging->needle && !has_needle(path, paging->needle))
        return false;
    return !(paging->needle || paging->page->only_images) || is_named_like_an_image(path);
}

bool paging_add(struct paging *paging, const struct listed *listed, const char *cursor, struct error *error)
{
    struct page *page = paging->page;
    paging->is_full = paging->count++ == page->limit;
    if (paging->is_full) {
        g_strlcpy(page->next, paging->last, sizeof page->next);
        return true;
    }
    g_strlcpy(paging->last, cursor, sizeof paging->last);
    return page->visit(page->context, listed, error);
}
