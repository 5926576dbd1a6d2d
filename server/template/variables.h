/* A template's variables, and the values that a request gives them. All of it lasts as long as the parse. */
#pragma once

#include "server/scene/reader.h"
#include "server/wire/body.h"

/* Each member is a JSON object by name. */
struct variables {
    struct reader *reader;
    json_t *defaults; /* Null for one that is required. */
    json_t *given;
    json_t *lists;       /* Those of `given` that a repeated name adds to. */
    json_t *uploads;     /* Each entry of `images` that was uploaded, and the string that stands for it. */
    json_t *image_names; /* The variables that the template has used as an image. */
};

bool variables_declare(struct variables *variables, struct reader *reader, json_t *template);
bool variables_take_query(struct variables *variables, const struct parameter *query, int count);
/* A JSON object, a multipart form or nothing. */
bool variables_take_body(struct variables *variables, struct body body);
bool variables_check_required(const struct variables *variables);
/* Once the scene has been read. */
bool variables_check_uploads_used(const struct variables *variables);

/* NULL if it is not declared. */
json_t *variable_value(const struct variables *variables, const char *name);

/* The same for a use that needs a list or an object, which a query gives as JSON text. NULL on failure. */
json_t *variable_structure(const struct variables *variables, const char *name);

/* Whether this very value stands for an uploaded file. Then it is the name of an entry of `images`. */
bool is_upload(const struct variables *variables, const json_t *value);

/* Returns false. */
bool refuse_unknown_variable(const struct variables *variables, const char *name);
