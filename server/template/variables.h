/* A template's variables. They are filled in as each string is read, so a value never becomes structure. */
#pragma once

#include "server/scene/reader.h"

struct variable {
    json_t *value; /* A string, as it is in the tree; NULL while a required one is missing. */
    bool given;
    bool takes_file; /* It is the whole of an image, an asset or a URL. */
    bool uploaded;   /* Then its value is its own name, which is an entry of `images`. */
};

enum filling { FILL_AS_TEXT, FILL_AS_PATH, FILL_AS_URL };

/* The plain string, with any template's variables filled in. NULL on failure. */
json_t *fill_variables(struct reader *reader, json_t *string, enum filling filling);

/* The variable, if the string is one {{name}} and nothing else; else NULL. */
struct variable *whole_variable(struct reader *reader, const json_t *string);

/* Returns false. */
bool refuse_unknown_variable(struct reader *reader, const char *name);
