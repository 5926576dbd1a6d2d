/* From a request's bytes to a scene. Any thread may parse. */
#pragma once

#include "server/scene/parsed.h"
#include "server/wire/body.h"

/* Called once, before any thread is started. */
void scene_parser_start(void);

/* Each of these overwrites *parsed, which is to be freed whether or not it succeeds. */

/* A JSON or multipart body. */
bool parse_scene(struct body body, const struct scene_limits *limits, struct parsed_scene *parsed,
                 struct error *error);

/* One asset alone; `query` has the keys of an image layer and of the output. */
bool parse_asset_query(const char *path, const struct parameter *query, int query_count,
                       const struct scene_limits *limits, struct parsed_scene *parsed, struct error *error);

/* A labelled sheet of one asset under several blends; `query` has the sheet's own keys and the output's. */
bool parse_preview_query(const char *path, const struct parameter *query, int query_count,
                         const struct scene_limits *limits, struct parsed_scene *parsed, struct error *error);

/* The difference between two assets; `query` has their paths as `a` and `b`, and output keys. */
bool parse_diff_query(const struct parameter *query, int query_count, const struct scene_limits *limits,
                      struct parsed_scene *parsed, struct error *error);

/* Accepts one that is all zero. */
void parsed_scene_free(struct parsed_scene *parsed);
