/*
 * What is at hand while a scene is turned into a graph, and the accounts that hold it to the limits.
 *
 * Failure is sticky. Once `failed` is set the first error stays, and every step gives NULL or an empty op,
 * which later steps accept; so a chain of steps is checked once, at its end.
 */
#pragma once

#include "core/render/node.h"
#include "core/runtime/arena.h"

enum { IMAGE_BUCKETS = 256 };

struct planner {
    const struct renderer *renderer;
    const struct scene *scene;
    const struct deadline *deadline;
    struct error *error;
    bool failed;

    struct arena arena; /* Holds the graph. */
    struct graph graph;
    struct holding *holdings;
    struct known_source *sources[IMAGE_BUCKETS];
    const struct layer *layer; /* The one being planned, or NULL. */
    double pixels, seconds;
};

/* Zeroed; lives as long as the plan. */
void *planner_allocate(struct planner *planner, size_t nbytes);
#define PLANNER_NEW(planner, type) ((type *)planner_allocate(planner, sizeof(type)))

/* Takes the outcome of something that fills planner->error when it fails. */
bool planner_check(struct planner *planner, bool succeeded);

/* Fails as a wrong scene. `key` is of the layer being planned, or NULL to blame the whole layer. */
__attribute__((format(printf, 3, 4))) bool planner_refuse(struct planner *planner, const char *key,
                                                          const char *format, ...);

/* Holds a size to max-side and max-pixels. `what` begins the message, as in "The canvas". */
bool planner_admit_size(struct planner *planner, const char *what, double width, double height);

/* Counts against max-total-pixels and max-work. */
bool planner_charge(struct planner *planner, double pixels, double seconds);

/* Has `release` called when the plan is freed, or at once on failure. */
bool planner_hold(struct planner *planner, void *object, void (*release)(void *object));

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
