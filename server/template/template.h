/* From a template and its values to a scene. Any thread may parse. *parsed is as in server/scene/parse.h. */
#pragma once

#include "server/scene/parse.h"

/*
 * A template file, whose variables take their values from `query` and from `values`, which is a JSON object,
 * a multipart form or empty. The template's bytes are only read, and not needed afterwards.
 */
bool parse_template(const uint8_t *template, size_t template_nbytes, const struct parameter *query,
                    int query_count, struct body values, const struct scene_limits *limits,
                    struct parsed_scene *parsed, struct error *error);

/* As parse_scene(), but a body that has "variables" is a template, and is filled with its own defaults. */
bool parse_scene_or_template(struct body body, const struct scene_limits *limits, struct parsed_scene *parsed,
                             struct error *error);

/* What the command line renders: a template if it has "variables" or is given values, and else a scene. */
struct scene_file {
    struct body text;
    enum image_format format; /* For a scene that names none. */
    struct body values;
    const struct parameter *overrides; /* Read as a query is. They take the place of those in `values`. */
    int override_count;
};

bool parse_scene_file(const struct scene_file *file, const struct scene_limits *limits,
                      struct parsed_scene *parsed, struct error *error);
