/* Fills a page from entries that come in order: filters and counts them, and notes where to go on. */
#pragma once

#include "server/source/listing.h"

struct paging {
    struct page *page;
    char *needle; /* The search, case-folded; or NULL. */
    int count;
    bool is_full;                  /* There is more than the page can take. */
    char last[LISTED_PATH_NBYTES]; /* The cursor of the last entry that it took. */
};

void paging_begin(struct paging *paging, struct page *page);
void paging_end(struct paging *paging);

/* Goes by the path alone, so that most files need no further look. */
bool paging_wants_file(const struct paging *paging, const char *path);

/* `cursor` is what a later page's `after` would be, were this the last entry. */
bool paging_add(struct paging *paging, const struct listed *listed, const char *cursor, struct error *error);
