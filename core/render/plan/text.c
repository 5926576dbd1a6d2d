#include "core/render/plan/text.h"

/* Each band looks up every glyph that crosses it. */
enum { LEAST_BAND_ROWS = 32 };

struct text_node {
    struct node node;
    const struct text_layout *layout;
    int left, top;
};

static bool draw_text(struct node *node, struct block *block, struct error *error)
{
    const struct text_node *text = (const struct text_node *)node;
    struct text_window window = {&block->picture, text->left, text->top, block->top, block->bottom};
    return text_draw(text->layout, &window, block->deadline, error);
}

struct op op_of_text(struct planner *planner, const struct layer *layer, const struct text_layout *layout,
                     const struct text_extent *extent, struct rect box, struct rect visible)
{
    static const struct node_type type = {.stage = STAGE_FILTER, .make = draw_text};
    struct rect area = rect_overlap(rect_moved(extent->ink, box.left, box.top), visible);
    if (rect_is_empty(area) || !planner_charge(planner, rect_pixels(area), 0))
        return (struct op){0};
    struct picture picture = picture_shaped(PIXELS_RGBA8, rect_width(area), rect_height(area));
    struct text_node *text =
        (struct text_node *)planner_add_node(planner, sizeof *text, &type, picture, extent->seconds);
    if (!text)
        return (struct op){0};
    text->layout = layout;
    text->left = area.left - box.left;
    text->top = area.top - box.top;
    if (extent->suits_bands)
        text->node.block_rows = MAX(block_rows_for(&text->node, 1), LEAST_BAND_ROWS);
    text->node.working_nbytes = extent->working_nbytes;
    text->node.pointer = layer->pointer;
    enum texels texels = TEXELS_TIMES_ALPHA | (planner->scene->canvas.linear ? TEXELS_LINEARISED : 0);
    return op_of_node(&text->node, area.left, area.top, texels, false);
}
