/* A loop whose turns are shared with idle workers. */
#pragma once

#include "core/runtime/error.h"
#include "core/runtime/pool.h"

/* The most turns that run at once, the caller's included. */
enum { MAX_PARALLEL_TURNS = 4 };

typedef bool parallel_turn(void *context, int index, struct error *error);

/* Runs the turns from 0 up to `count`, in any order, until one fails. `pool` may be NULL. */
bool parallel_for(struct pool *pool, int count, parallel_turn *turn, void *context, struct error *error);
