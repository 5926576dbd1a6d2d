/*
 * A render is a graph of nodes. Each makes a picture from the top down, a block of rows at a time, as soon
 * as the rows it reads are there; so decoding, filtering, blending and encoding overlap.
 */
#pragma once

#include "core/filter/weights.h"
#include "core/render.h"

/* A block should stay in the second cache until it is read. */
enum { BLOCK_NBYTES = 192 << 10 };

/* One piece of work, on one thread. */
struct block {
    struct picture picture; /* The node's. */
    int top, bottom;
    void *scratch; /* The node's scratch_nbytes, 64-byte aligned. */
    const struct deadline *deadline;
    bool translucent; /* Set by nodes that look for that. */
};

struct node;

/* A kind of node. Its own struct begins with a struct node. */
struct node_type {
    enum stage stage;
    bool serial; /* Its blocks are made one after another. */
    /* Optional. Runs alone, before the first block, and may change block_rows if its inputs are finished. */
    bool (*begin)(struct node *node, const struct deadline *deadline, struct error *error);
    bool (*make)(struct node *node, struct block *block, struct error *error);
    /* Optional. Releases what `begin` took; called after the last block, and again when the render ends. */
    void (*end)(struct node *node);
};

/* The reader's rows from `top` up to `bottom` each need the rows of `from` that the sweep gives. */
struct input {
    struct node *from;
    struct sweep sweep;
    int top, bottom;
    struct input *next;
};

enum node_state { NODE_NEW, NODE_BEGINNING, NODE_BEGUN };

struct node {
    /* Set by the planner. */
    const struct node_type *type;
    struct picture picture; /* A stride of 0: it has rows to go through, but stores none. */
    int block_rows;
    bool awaits_opacity; /* Begins only when its input is finished, or has turned out translucent. */
    struct input *inputs;
    size_t scratch_nbytes;
    size_t working_nbytes; /* Held from `begin` to `end`. */
    double seconds;
    const char *pointer, *layer_name; /* For errors; or NULL. */
    struct cache_key key; /* With a label, the picture is looked for in the cache, and kept there. */
    void *lent_buffer;    /* Of storage_nbytes, for its picture; or NULL. */
    bool premade;         /* That buffer already holds the picture, so the node has no inputs. */
    const struct graph *graph;
    bool held;          /* Another graph reads it, once its own has run. */
    struct node *older; /* A node reads only older ones. */

    /* Set by storage.c. */
    bool needed, cached;
    int reader_count;
    const struct node *reader; /* If there is just one. */
    const struct input *reading;
    uint32_t ring_mask; /* Enough rows for that reader. */
    bool claimed;
    struct cache_entry *entry;
    void *own_buffer;

    /* The scheduler's, under its lock. */
    enum node_state state;
    int claimed_rows, done_rows;
    atomic_bool translucent;     /* Its readers also look at this without the lock. */
    uint64_t done_ahead;         /* Bit i: the block that is i after `done_rows` is finished. */
    const struct input *awaited; /* The next block has all the inputs before this one. */
    struct node *next_pending;
};

struct graph {
    struct node *root; /* The newest. */
    int workers;       /* The most that take part. */
    uint8_t *scratch;  /* scratch_nbytes for each of them. */
    size_t scratch_nbytes;
    atomic_ullong changed_pixels; /* Counted in a scene that compares. */
};

enum { MAX_WORKERS = 32 };
