#include "core/render/reel/common.h"

#include "core/animation/keyframes.h"
#include "core/animation/timeline.h"
#include "core/render/plan/layer.h"
#include "core/render/plan/stack.h"
#include "core/render/reel/damage.h"

/* A held picture is float, so these take 128 MB. Past that, frames draw what they need for themselves. */
static const double MOST_HELD_PIXELS = 8e6;

struct holder {
    struct planner *planner;
    struct held_box *boxes;
    struct rect canvas;
    double spare_pixels;
};

static bool take_pixels(struct holder *holder, struct rect area)
{
    if (rect_pixels(area) > holder->spare_pixels)
        return false;
    holder->spare_pixels -= rect_pixels(area);
    return true;
}

static void append_flattened(struct holder *holder, struct ops part, struct ops *run)
{
    struct op group = op_of_group(part);
    if (flattening_pays(part, group.area) && take_pixels(holder, group.area)) {
        ops_append(holder->planner, run, op_flattened(holder->planner, group));
        return;
    }
    for (int i = 0; i < part.count; i++)
        ops_append(holder->planner, run, part.items[i]);
}

/* Normal blending is associative, so each stretch of it may become one picture. On nothing, any ops may. */
static struct ops flattened_run(struct holder *holder, struct ops ops, bool is_lowest)
{
    struct ops run = {0};
    for (int first = 0, end; first < ops.count; first = end) {
        for (end = first; end < ops.count && (is_lowest || op_blends_normally(&ops.items[end]));)
            end++;
        if (end > first)
            append_flattened(holder, (struct ops){ops.items + first, end - first, end - first}, &run);
        else
            ops_append(holder->planner, &run, ops.items[end++]);
    }
    return run;
}

/* Returns the index of the first layer after the run. */
static int hold_run(struct holder *holder, struct box_list stack, int first)
{
    struct planner *planner = holder->planner;
    int end = first;
    while (end < stack.count && !layer_moves(stack.boxes[end].layer, planner->probe))
        holder->boxes[stack.boxes[end++].index].is_in_run = true;
    struct ops ops = {0};
    if (first == 0)
        add_background(planner, holder->canvas, &ops);
    add_layers(planner, (struct box_list){stack.boxes + first, end - first},
               (struct viewport){holder->canvas, holder->canvas}, &ops);
    holder->boxes[stack.boxes[first].index].run = flattened_run(holder, ops, first == 0);
    return end;
}

/* Whether time leaves the layer's picture alone, and at most poses and blends it otherwise. */
static bool is_rigid(const struct layer *layer, const struct probe *probe)
{
    struct layer at_rest = *layer;
    at_rest.tracks = NULL;
    at_rest.delay = 0;
    return !layer_moves(&at_rest, probe) && !may_resize(layer) && !has_track(layer, PROPERTY_BLUR);
}

/* A fill costs less to paint than to fetch. What a blur does at an image's edges depends on where they lie.
 */
static bool is_worth_holding(const struct layer *layer)
{
    if (layer->kind == LAYER_FILL || layer->kind == LAYER_IMAGE)
        return layer->blur == 0 && (layer->kind == LAYER_IMAGE || layer->shadow.present);
    return layer->isolate;
}

static bool hold_picture(struct holder *holder, const struct box *box)
{
    struct planner *planner = holder->planner;
    if (!is_worth_holding(box->layer) || !is_blended_as_picture(box->layer) ||
        !is_rigid(box->layer, planner->probe))
        return false;
    struct rect extent = unposed_extent(box);
    if (!take_pixels(holder, extent))
        return false;
    struct pose flat = {.box = box, .needed = extent, .clip = extent, .parent = EVERYWHERE};
    struct held_box *held = &holder->boxes[box->index];
    held->picture = op_flattened(planner, op_of_unposed(planner, &flat));
    held->outer = box->outer;
    if (planner->failed)
        fail_at(planner->error, box->layer->pointer, box->layer->name);
    return true;
}

/*
 * A layer that changes size may reflow all in its group. Frames check that a held layer's box is as large as
 * it was, but that says nothing of what lies in a group or how a text wraps.
 */
static void hold_pictures(struct holder *holder, const struct box *box)
{
    const struct layer *layer = box->layer;
    if (hold_picture(holder, box) || layer->kind != LAYER_GROUP)
        return;
    bool reflows =
        may_resize(layer) && (layer->flow.layout != LAYOUT_NONE || has_track(layer, PROPERTY_WIDTH) ||
                              has_track(layer, PROPERTY_HEIGHT));
    for (int i = 0; i < box->group.count && !reflows && !holder->planner->failed; i++)
        hold_pictures(holder, &box->group.boxes[i]);
}

const struct held_box *plan_common_parts(struct planner *planner, const struct layout *layout)
{
    struct holder holder = {planner, planner_allocate(planner, layout->box_count * sizeof *holder.boxes),
                            layout->canvas, MOST_HELD_PIXELS};
    for (int i = 0; i < layout->stack.count && !planner->failed;) {
        if (layer_moves(layout->stack.boxes[i].layer, planner->probe))
            hold_pictures(&holder, &layout->stack.boxes[i++]);
        else
            i = hold_run(&holder, layout->stack, i);
    }
    return planner->failed ? NULL : holder.boxes;
}

static bool make_nothing(struct node *node, struct block *block, struct error *error)
{
    (void)node, (void)block, (void)error;
    return true;
}

bool keep_held_pictures(struct planner *planner)
{
    static const struct node_type type = {.stage = STAGE_BLEND, .make = make_nothing};
    struct node *root = planner_add_node(planner, sizeof *root, &type,
                                         (struct picture){.height = 1, .row_mask = ALL_ROWS}, 0);
    for (struct node *node = root; node; node = node->older)
        if (node->held)
            planner_connect(planner, root, node, sweep_of_all(node), 0, 1);
    return !planner->failed;
}
