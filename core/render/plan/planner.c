#include "core/render/plan/planner.h"

/* Long enough to dwarf the cost of handing a block out, short enough to share work evenly. */
static const double BLOCK_SECONDS = 150e-6;

bool planner_check(struct planner *planner, bool succeeded)
{
    planner->failed |= !succeeded;
    return !planner->failed;
}

void *planner_allocate(struct planner *planner, size_t nbytes)
{
    if (planner->failed)
        return NULL;
    void *memory = arena_allocate(&planner->arena, nbytes);
    planner_check(planner, memory || fail_memory(planner->error));
    return memory;
}

bool planner_refuse(struct planner *planner, const struct layer *layer, const char *key, const char *format,
                    ...)
{
    if (planner->failed)
        return false;
    va_list arguments;
    va_start(arguments, format);
    fail_in_layer(planner->error, layer ? layer : &default_layer, key, format, arguments);
    va_end(arguments);
    return planner_check(planner, false);
}

bool planner_admit_size(struct planner *planner, const char *what, double width, double height)
{
    return !planner->failed && planner_check(planner, limits_admit_size(planner->account->limits, what, width,
                                                                        height, planner->error));
}

bool planner_charge(struct planner *planner, double pixels, double seconds)
{
    return !planner->failed &&
           planner_check(planner, account_charge(planner->account, pixels, seconds, planner->error));
}

struct node *planner_add_node(struct planner *planner, size_t nbytes, const struct node_type *type,
                              struct picture picture, double seconds)
{
    planner_charge(planner, 0, seconds);
    struct node *node = planner_allocate(planner, nbytes);
    if (!node)
        return NULL;
    *node = (struct node){.type = type,
                          .picture = picture,
                          .block_rows = picture.height,
                          .seconds = seconds,
                          .graph = &planner->graph,
                          .older = planner->graph.root};
    return planner->graph.root = node;
}

int block_rows_for(const struct node *node, int step)
{
    double by_size = (double)BLOCK_NBYTES / MAX(node->picture.stride, 1);
    double by_time = node->type->serial ? by_size : node->picture.height * BLOCK_SECONDS / node->seconds;
    return ROUND_UP((int)MAX(MIN(by_size, by_time), 1), step);
}

bool planner_connect(struct planner *planner, struct node *reader, struct node *from, struct sweep sweep,
                     int top, int bottom)
{
    struct input *input = PLANNER_NEW(planner, struct input);
    if (!input)
        return false;
    *input = (struct input){from, sweep, top, bottom, reader->inputs};
    reader->inputs = input;
    /* It is written only the first time, since frames are later planned again on several threads. */
    if (from->graph != reader->graph && !from->held)
        from->held = true;
    return true;
}

struct sweep sweep_in_step(const struct node *from, int offset)
{
    return (struct sweep){.origin = offset, .step = 1, .high = from->picture.height, .reach = 1};
}

struct sweep sweep_of_all(const struct node *from)
{
    return (struct sweep){.high = from->picture.height, .reach = from->picture.height};
}

void planner_free(struct planner *planner)
{
    arena_free(&planner->arena);
}
