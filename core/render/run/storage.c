#include "core/render/run/storage.h"

#include "core/runtime/buffer.h"

enum {
    /* Kernels read up to a vector of pixels before a row. */
    LEAD_NBYTES = 2 * ROW_SLACK_NBYTES,
    /* A render waits this often at most for pictures that others are making; then it makes its own. */
    MAX_WAITS = 8,
};

#define EACH_NODE(each, graph) for (struct node * (each) = (graph)->root; (each); (each) = (each)->older)

static void forget_readers(struct graph *graph)
{
    EACH_NODE (node, graph) {
        node->needed = node == graph->root;
        node->reader_count = 0;
    }
}

static void need_inputs(const struct node *node)
{
    for (const struct input *input = node->inputs; input; input = input->next) {
        if (input->from->graph != node->graph)
            continue;
        input->from->needed = true;
        input->from->reader_count++;
        input->from->reader = node;
        input->from->reading = input;
    }
}

static uint32_t ring_mask_of(const struct node *node, int workers)
{
    if (node->reader_count != 1 || node->key.label || node->lent_buffer)
        return ALL_ROWS;
    const struct sweep *sweep = &node->reading->sweep;
    /* Less than a block of each would stall for good; more lets every worker have one. */
    double both_blocks = node->block_rows + ceil(sweep->step * node->reader->block_rows);
    double rows = sweep->reach + 2 + both_blocks * MAX(1, 0.75 * workers);
    uint32_t ring_rows = 1;
    while (ring_rows < MIN(rows, node->picture.height))
        ring_rows *= 2;
    return ring_rows < (uint32_t)node->picture.height ? ring_rows - 1 : ALL_ROWS;
}

size_t storage_nbytes(const struct node *node)
{
    return LEAD_NBYTES + picture_nbytes(&node->picture);
}

static bool is_to_be_made(const struct node *node)
{
    return node->needed && !node->cached;
}

static size_t shared_nbytes(const struct graph *graph)
{
    size_t nbytes = graph->scratch_nbytes * graph->workers;
    EACH_NODE (node, graph)
        nbytes += is_to_be_made(node) && !node->key.label && !node->lent_buffer ? storage_nbytes(node) : 0;
    return nbytes;
}

size_t storage_plan(struct graph *graph)
{
    size_t nbytes = 0, brief_nbytes = 0, all_brief_nbytes = 0;
    forget_readers(graph);
    EACH_NODE (node, graph) {
        if (!node->needed)
            continue;
        need_inputs(node);
        node->ring_mask = ring_mask_of(node, graph->workers);
        node->picture.row_mask = node->reader && node->reader->awaits_opacity ? ALL_ROWS : node->ring_mask;
        graph->scratch_nbytes = MAX(graph->scratch_nbytes, ROUND_UP(node->scratch_nbytes, 64));

        if (node->key.label)
            nbytes += buffer_footprint(storage_nbytes(node)) + buffer_footprint(node->key.content_nbytes);
        /* A node of one block begins and ends in one go, so each worker has one open at most. */
        if (node->block_rows >= node->picture.height && node != graph->root) {
            brief_nbytes = MAX(brief_nbytes, node->working_nbytes);
            all_brief_nbytes += node->working_nbytes;
        } else {
            nbytes += node->working_nbytes;
        }
    }
    return nbytes + MIN(brief_nbytes * graph->workers, all_brief_nbytes) +
           buffer_footprint(shared_nbytes(graph));
}

static void let_go_of_entries(struct graph *graph)
{
    EACH_NODE (node, graph) {
        cache_let_go(node->entry, node->claimed);
        node->entry = NULL;
        node->claimed = node->cached = false;
    }
}

/* Stops at the first picture that another render is making, if `may_wait`, and returns its entry. */
static struct cache_entry *look_up_nodes(struct graph *graph, struct cache *cache, bool may_wait)
{
    forget_readers(graph);
    EACH_NODE (node, graph) {
        if (node->needed && node->key.label) {
            struct cache_entry *entry;
            enum cache_answer answer = cache_look_up(cache, &node->key, &entry);
            if (answer == CACHE_BUSY && may_wait)
                return entry;
            node->entry = entry;
            node->claimed = answer == CACHE_CLAIMED;
            node->cached = answer == CACHE_HIT;
        }
        if (is_to_be_made(node))
            need_inputs(node);
    }
    return NULL;
}

static void consult_cache(struct graph *graph, struct cache *cache, const struct deadline *deadline)
{
    /* The other render may be far longer than this one, so waiting is given up after a few times its work. */
    struct deadline patience = {.at = seconds_now() + 0.05};
    EACH_NODE (node, graph)
        patience.at += 4 * node->seconds;
    if (deadline->at)
        patience.at = MIN(patience.at, deadline->at);

    bool may_wait = true;
    struct cache_entry *busy;
    for (int waits = 1; (busy = look_up_nodes(graph, cache, may_wait)); waits++) {
        /* Nobody waits while holding a claim, so two renders never wait for each other. */
        let_go_of_entries(graph);
        struct error impatience;
        may_wait = cache_wait(busy, &patience, &impatience) && waits < MAX_WAITS;
        cache_let_go(busy, false);
    }
}

static bool give_pixels(struct graph *graph, uint8_t *shared)
{
    graph->scratch = shared;
    shared += graph->scratch_nbytes * graph->workers;
    EACH_NODE (node, graph) {
        if (node->lent_buffer) {
            node->picture.pixels = (uint8_t *)node->lent_buffer + LEAD_NBYTES;
            node->cached = node->premade;
        } else if (node->cached) {
            node->picture.pixels = (uint8_t *)cache_value(node->entry) + LEAD_NBYTES;
        } else if (node->needed && node->key.label) {
            if (!(node->own_buffer = buffer_acquire(storage_nbytes(node))))
                return false;
            node->picture.pixels = (uint8_t *)node->own_buffer + LEAD_NBYTES;
        } else if (node->needed) {
            node->picture.pixels = shared + LEAD_NBYTES;
            shared += storage_nbytes(node);
        }
    }
    return true;
}

void *storage_open(struct graph *graph, struct cache *cache, const struct deadline *deadline,
                   struct error *error)
{
    if (cache)
        consult_cache(graph, cache, deadline);
    void *buffer = buffer_acquire(shared_nbytes(graph));
    if (buffer && give_pixels(graph, buffer))
        return buffer;
    buffer_release(buffer);
    fail_memory(error);
    return NULL;
}

void storage_close(struct graph *graph, void *buffer, bool succeeded)
{
    buffer_release(buffer);
    EACH_NODE (node, graph) {
        if (succeeded && node->claimed)
            cache_fill(node->entry, node->own_buffer, storage_nbytes(node));
        else
            buffer_release(node->own_buffer);
        node->own_buffer = NULL;
    }
    let_go_of_entries(graph);
}
