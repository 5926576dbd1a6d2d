#include "core/render/plan/looking.h"

#include "core/codec/frames/player.h"
#include "core/filter/border.h"
#include "core/render/plan/stack.h"
#include "core/runtime/costs.h"

static struct node *packed_node(struct planner *planner, struct op op)
{
    return op_is_empty(op)
               ? NULL
               : stack_node(planner, op, PIXELS_RGBA8, (struct packing){.alpha = OUTPUT_PREMULTIPLIED});
}

static struct node *reading_node(struct planner *planner, size_t nbytes, const struct node_type *type,
                                 struct node *from, double seconds_per_pixel)
{
    if (!from)
        return NULL;
    struct picture rows = {
        .width = from->picture.width, .height = from->picture.height, .row_mask = ALL_ROWS};
    struct node *node =
        planner_add_node(planner, nbytes, type, rows, seconds_per_pixel * rows.width * rows.height);
    return planner_connect(planner, node, from, sweep_in_step(from, 0), 0, rows.height) ? node : NULL;
}

struct trimming {
    struct node node;
    struct trim_request request;
    const struct image_facts *facts; /* Of an animated file. */
    struct border_search clear, coloured;
};

static void begin_searches(struct trimming *self, const uint8_t corner[4])
{
    int threshold = self->request.threshold;
    for (int i = 0; i < 4; i++) {
        self->clear.high[i] = i == 3 || self->request.glows ? (uint8_t)threshold : UINT8_MAX;
        self->coloured.low[i] = (uint8_t)MAX(corner[i] - threshold, 0);
        self->coloured.high[i] = (uint8_t)MIN(corner[i] + threshold, UINT8_MAX);
    }
}

static void search(struct trimming *self, const struct picture *picture, int top, int bottom)
{
    const struct border_kernels *kernels = ISA_CHOSEN(border_kernels);
    for (int y = top; y < bottom; y++) {
        kernels->search(&self->clear, picture_row(picture, y), picture->width, y);
        kernels->search(&self->coloured, picture_row(picture, y), picture->width, y);
    }
    struct rect all = rect_at(0, 0, picture->width, picture->height);
    struct rect inside = rect_holds(self->clear.inside, all) ? self->coloured.inside : self->clear.inside;
    *self->request.answer = rect_is_empty(inside) ? all : inside;
}

static bool search_rows(struct node *node, struct block *block, struct error *error)
{
    (void)error;
    const struct picture *picture = &node->inputs->from->picture;
    if (block->top == 0)
        begin_searches((struct trimming *)node, picture_row(picture, 0));
    search((struct trimming *)node, picture, block->top, block->bottom);
    return true;
}

/* Whether the op is just the whole of a node's 8-bit picture. */
static bool is_packed(const struct op *op)
{
    if (op_is_empty(*op) || op->kind != OP_PICTURE || op->picture.warp || op->picture.left || op->picture.top)
        return false;
    const struct picture *picture = &op->picture.node->picture;
    return picture->format == PIXELS_RGBA8 &&
           rect_holds(op->area, rect_at(0, 0, picture->width, picture->height));
}

struct node *trimming_node(struct planner *planner, struct op op, struct trim_request request)
{
    static const struct node_type type = {.stage = STAGE_FILTER, .serial = true, .make = search_rows};
    struct node *from = is_packed(&op) ? op.picture.node : packed_node(planner, op);
    struct node *node = reading_node(planner, sizeof(struct trimming), &type, from, COST_SEARCHED_PIXEL);
    if (!node)
        return NULL;
    node->block_rows = from->block_rows;
    ((struct trimming *)node)->request = request;
    return node;
}

static bool search_frames(struct node *node, struct block *block, struct error *error)
{
    struct trimming *self = (struct trimming *)node;
    const struct image_facts *facts = self->facts;
    struct player *player =
        player_open(&facts->header, facts->frames, &block->picture, block->deadline, error);
    bool played = player;
    for (int i = 0; played && i < facts->frames->count; i++) {
        played = deadline_check(block->deadline, error) && player_seek(player, i, error);
        if (played && i == 0)
            begin_searches(self, picture_row(&block->picture, 0));
        if (played)
            search(self, &block->picture, 0, block->picture.height);
    }
    player_close(player);
    if (facts->header.orientation != 1)
        *self->request.answer = whole_picture(facts, NULL);
    return played;
}

struct node *frames_trimming_node(struct planner *planner, const struct image_facts *facts,
                                  struct trim_request request)
{
    static const struct node_type type = {.stage = STAGE_DECODE, .serial = true, .make = search_frames};
    const struct image_header *header = &facts->header;
    int count = facts->frames->count;
    double seconds = COST_SEARCHED_PIXEL * header->width * header->height * count;
    for (int i = 0; i < count; i++)
        seconds += player_seconds(header, facts->frames, i - 1, i);
    struct trimming *self = (struct trimming *)planner_add_node(
        planner, sizeof *self, &type, picture_shaped(PIXELS_RGBA8, header->width, header->height), seconds);
    if (!self)
        return NULL;
    self->request = request;
    self->facts = facts;
    self->node.working_nbytes = player_nbytes(header, facts->frames);
    return &self->node;
}

struct attending {
    struct node node;
    struct interest *answer;
};

static bool score_rows(struct node *node, struct block *block, struct error *error)
{
    (void)block, (void)error;
    find_interest(&node->inputs->from->picture, ((struct attending *)node)->answer);
    return true;
}

struct node *attention_node(struct planner *planner, struct op op, struct interest *answer)
{
    static const struct node_type type = {.stage = STAGE_FILTER, .make = score_rows};
    struct node *node =
        reading_node(planner, sizeof(struct attending), &type, packed_node(planner, op), COST_SCORED_PIXEL);
    if (node)
        ((struct attending *)node)->answer = answer;
    return node;
}
