/*
 * What is at hand while a tree of boxes is turned into a graph.
 *
 * Failure is sticky. Once `failed` is set the first error stays, and every step gives NULL or an empty op,
 * which later steps accept; so a chain of steps is checked once, at its end.
 */
#pragma once

#include "core/probe/probe.h"
#include "core/render/node.h"

struct planner {
    const struct renderer *renderer;
    const struct scene *scene;
    const struct probe *probe;
    const struct deadline *deadline;
    struct account *account;
    const struct held *held; /* For a frame of an animation; else NULL. */
    bool is_common;          /* It plans what those frames share. */
    struct error *error;
    bool failed;

    struct arena arena; /* Holds the graph. */
    struct graph graph;
    struct planned_image *images; /* One for each of the probe's; NULL until first needed. */
};

/* Zeroed; lives as long as the plan. */
void *planner_allocate(struct planner *planner, size_t nbytes);
#define PLANNER_NEW(planner, type) ((type *)planner_allocate(planner, sizeof(type)))

/* Takes the outcome of something that fills planner->error when it fails. */
bool planner_check(struct planner *planner, bool succeeded);

/* Fails as a wrong scene. `key` is the layer's key to blame. Without a layer, the caller's caller names one.
 */
__attribute__((format(printf, 4, 5))) bool planner_refuse(struct planner *planner, const struct layer *layer,
                                                          const char *key, const char *format, ...);

/* Holds a size to max-side and max-pixels. `what` begins the message, as in "The canvas". */
bool planner_admit_size(struct planner *planner, const char *what, double width, double height);

/* Counts against max-total-pixels and max-work. */
bool planner_charge(struct planner *planner, double pixels, double seconds);

/* The start of a zeroed struct of `nbytes`, made the graph's root. Its inputs must exist already. */
struct node *planner_add_node(struct planner *planner, size_t nbytes, const struct node_type *type,
                              struct picture picture, double seconds);

/* Rows in a block of about BLOCK_NBYTES, fewer if those would take long; a multiple of `step`. */
int block_rows_for(const struct node *node, int step);

/* The reader's rows from `top` up to `bottom` read the rows of `from` that the sweep gives. */
bool planner_connect(struct planner *planner, struct node *reader, struct node *from, struct sweep sweep,
                     int top, int bottom);

/* Row y reads row y + offset. */
struct sweep sweep_in_step(const struct node *from, int offset);
struct sweep sweep_of_all(const struct node *from);

/* Releases all that it holds. */
void planner_free(struct planner *planner);
