/* Fonts by family. A table never changes, so any thread may read one. */
#pragma once

#include "core/paint/text/font_file.h"
#include "core/runtime/error.h"

#define DEFAULT_FAMILY "Noto Sans"

struct family {
    const char *name;
    GPtrArray *fonts; /* In the order of their files. */
    bool for_emoji;   /* Its name says so. */
};

struct families {
    GHashTable *by_name;
    GPtrArray *sorted;    /* By name. */
    GPtrArray *fallbacks; /* All of them again, in the order in which they are tried for a character. */
};

/* `files` is borrowed until the table is freed. */
struct families families_in(const GPtrArray *files);
void families_free(struct families *families);

/* The family called `name` followed by `suffix`, in any case and spacing; or NULL. */
const struct family *family_named(const struct families *families, const char *name, const char *suffix);

enum { MAX_LISTED_FAMILIES = 32 };

struct family_list {
    const struct family *items[MAX_LISTED_FAMILIES];
    int count;
};

/* Those of CSS's comma-separated `names` that are installed, or the default for NULL. Fails if none is. */
bool families_listed(const struct families *families, const char *names, struct family_list *list,
                     struct error *error);
