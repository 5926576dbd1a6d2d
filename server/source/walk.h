/* The walk through folders and buckets that fills a page. One thread at a time. */
#pragma once

#include "server/source/shared.h"

struct folder_walk;

/* Borrows its arguments until it is freed. NULL on failure. */
struct folder_walk *walk_create(struct sources *sources, struct page *page, const struct deadline *deadline,
                                struct error *error);

/* Works for a moment. If it has to wait, *wanted is what to fetch first, or NULL if it only gives way. */
enum loading_state walk_advance(struct folder_walk *walk, struct fetch **wanted, struct error *error);

/* Accepts NULL. */
void walk_free(struct folder_walk *walk);
