#include "core/render/plan/encoding.h"

#include "core/render/plan/stack.h"

struct output_candidate {
    struct encoding encoding;
    struct encode_plan plan;
};

struct file_node {
    struct node node;
    /* Which applies may be known only once the pixels are. */
    struct output_candidate if_opaque, if_translucent;
    struct encoder **encoder;
};

static bool open_encoder(struct node *node, const struct deadline *deadline, struct error *error)
{
    struct file_node *file = (struct file_node *)node;
    bool translucent = node->awaits_opacity && node->inputs->from->translucent;
    const struct output_candidate *chosen = translucent ? &file->if_translucent : &file->if_opaque;
    node->block_rows = chosen->plan.strip_rows;
    *file->encoder = encoder_open(&chosen->encoding, deadline, error);
    return *file->encoder;
}

static bool write_strip(struct node *node, struct block *block, struct error *error)
{
    return encoder_write(*((struct file_node *)node)->encoder, &node->inputs->from->picture, block->top,
                         block->bottom, error);
}

static bool choose_format(const struct output *output, struct rect area, bool opaque,
                          struct output_candidate *candidate, struct error *error)
{
    candidate->encoding =
        (struct encoding){output->file, rect_width(area), rect_height(area), .opaque = opaque};
    candidate->encoding.options.premultiplied = output->alpha == OUTPUT_PREMULTIPLIED;
    return output->automatic_format ? encode_plan_automatic(&candidate->encoding, &candidate->plan, error)
                                    : encode_plan(&candidate->encoding, &candidate->plan, error);
}

static size_t most_nbytes(const struct planner *planner, const struct output_candidate *candidate)
{
    const struct pool *pool = planner->renderer->pool;
    int strips = DIVIDE_UP(candidate->encoding.height, MAX(candidate->plan.strip_rows, 1));
    int at_once = MIN(strips, pool ? MIN(pool_threads(pool), MAX_WORKERS) : 1);
    return candidate->plan.working_nbytes + candidate->plan.strip_nbytes * at_once;
}

struct node *encoder_node(struct planner *planner, struct op op, struct encoder **encoder)
{
    static const struct node_type type = {.stage = STAGE_ENCODE, .begin = open_encoder, .make = write_strip};
    const struct output *output = &planner->scene->output;
    bool surely_opaque = op.opaque || output->alpha == OUTPUT_IGNORE;
    struct output_candidate if_opaque = {0}, if_translucent = {0};
    if (planner->failed ||
        !planner_check(planner,
                       choose_format(output, op.area, true, &if_opaque, planner->error) &&
                           choose_format(output, op.area, surely_opaque, &if_translucent, planner->error)))
        return NULL;

    struct node *from = stack_node(planner, op, output->file.depth == 16 ? PIXELS_RGBA16 : PIXELS_RGBA8,
                                   (struct packing){output->alpha, planner->scene->canvas.linear});
    struct picture rows = {
        .width = rect_width(op.area), .height = rect_height(op.area), .row_mask = ALL_ROWS};
    struct file_node *file = (struct file_node *)planner_add_node(
        planner, sizeof *file, &type, rows, MAX(if_opaque.plan.seconds, if_translucent.plan.seconds));
    if (!file)
        return NULL;
    file->encoder = encoder;
    if_opaque.encoding.pool = if_translucent.encoding.pool = planner->renderer->pool;
    file->if_opaque = if_opaque;
    file->if_translucent = if_translucent;
    file->node.awaits_opacity = !surely_opaque;
    file->node.block_rows = if_translucent.plan.strip_rows;
    file->node.working_nbytes = MAX(most_nbytes(planner, &if_opaque), most_nbytes(planner, &if_translucent));
    file->node.pointer = "/output";
    /* A ring always keeps the row before, which an encoder may read. */
    return planner_connect(planner, &file->node, from, sweep_in_step(from, 0), 0, rows.height) ? &file->node
                                                                                               : NULL;
}
