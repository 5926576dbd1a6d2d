/* Scenes that a URL describes: an asset's path, and a query with keys of the scene. */
#pragma once

#include "server/scene/reader.h"
#include "server/wire/body.h"

struct asset_query {
    const char *path;
    const struct parameter *parameters;
    int count;
};

/*
 * The parameters as an object, in which `bloom.blur` is a key inside `bloom`. A value is text, unless it is a
 * list of numbers, or a JSON array or object. NULL on failure.
 */
json_t *query_object(struct reader *reader, const struct asset_query *query);

/* The image source that names the asset. */
json_t *query_source(const struct asset_query *query);
