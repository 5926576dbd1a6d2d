/* What names mean at one point of a template: the items of the repeats around it, then the variables. */
#pragma once

#include "server/template/variables.h"

struct scope {
    struct variables *variables;
    const struct scope *outer; /* NULL outside every repeat, and then what follows is unset. */
    const char *name;          /* Of the item. */
    json_t *item, *index;
    const char *label; /* Names the item in errors: "rows[2].cells[0]". */
};

/* The value at a path such as "author.name"; JSON's null if a member is missing. NULL on failure. */
json_t *scope_find(const struct scope *scope, const char *path);

/* The same, where it must be a list or empty. *label becomes its name in errors. */
json_t *scope_find_list(const struct scope *scope, const char *path, const char **label);

/* Whether it is null, "" or []. */
bool is_empty(const json_t *value);
