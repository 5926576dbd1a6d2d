/* Where the nodes' pictures live: in one buffer for the render, as rings where they can, or in the cache. */
#pragma once

#include "core/render/node.h"

/* Chooses the rings, and returns the most memory that running the graph holds. */
size_t storage_plan(struct graph *graph);

/*
 * Takes what it can from the cache, which may be NULL, and gives the other needed nodes their pixels.
 * Returns the buffer to hand to storage_close, which is called on failure (NULL) too.
 */
void *storage_open(struct graph *graph, struct cache *cache, const struct deadline *deadline,
                   struct error *error);

/* Only the pictures of a render that succeeded go into the cache: a late error may discredit early rows. */
void storage_close(struct graph *graph, void *buffer, bool succeeded);

/* What the node's picture takes, with as many rows as it has now. */
size_t storage_nbytes(const struct node *node);
