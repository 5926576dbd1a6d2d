/* From a request's bytes to a scene. Any thread may parse. */
#pragma once

#include "core/runtime/arena.h"
#include "core/runtime/error.h"
#include "core/scene.h"
#include "server/source/reference.h"

struct scene_limits {
    size_t max_scene, max_text;
    int max_layers, max_depth;
    double max_blur;
};

/* Payloads are decoded in place, so the bytes are overwritten, and the scene points into them. */
struct body {
    uint8_t *bytes;
    size_t nbytes;
    const char *content_type; /* Or NULL. */
};

/* A query parameter, percent-decoded, and not yet known to be UTF-8. */
struct parameter {
    const char *name, *value;
};

struct parsed_scene {
    struct scene scene;
    struct reference *references; /* To be loaded before planning. Equal ones are merged. */
    struct arena arena;           /* Holds all of the above. */
};

/* Called once, before any thread is started. */
void scene_parser_start(void);

/* Each of these overwrites *parsed, which is to be freed whether or not it succeeds. */

/* A JSON or multipart body. */
bool parse_scene(struct body body, const struct scene_limits *limits, struct parsed_scene *parsed,
                 struct error *error);

/* The same, with `format` for a scene that names none. */
bool parse_scene_for_format(struct body body, enum image_format format, const struct scene_limits *limits,
                            struct parsed_scene *parsed, struct error *error);

/*
 * A template file, whose variables take their values from `query` and from `values`, which is a JSON object,
 * a multipart form or empty. The template's bytes are only read, and not needed afterwards.
 */
bool parse_template(const uint8_t *template, size_t template_nbytes, const struct parameter *query,
                    int query_count, struct body values, const struct scene_limits *limits,
                    struct parsed_scene *parsed, struct error *error);

/* One asset alone; `query` has the keys of a scene's output. */
bool parse_asset_query(const char *path, const struct parameter *query, int query_count,
                       const struct scene_limits *limits, struct parsed_scene *parsed, struct error *error);

/* A labelled sheet of one asset under several blends; `query` has blends, source_alpha and output keys. */
bool parse_preview_query(const char *path, const struct parameter *query, int query_count,
                         const struct scene_limits *limits, struct parsed_scene *parsed, struct error *error);

/* Accepts one that is all zero. */
void parsed_scene_free(struct parsed_scene *parsed);
