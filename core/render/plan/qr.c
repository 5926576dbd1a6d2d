#include "core/render/plan/qr.h"

#include <string.h>

#include "core/runtime/costs.h"

struct qr_node {
    struct node node;
    const struct qr_symbol *symbol;
    int left, top; /* The picture's corner, from the symbol's. */
    int side;      /* Of the symbol, in pixels: a multiple of its modules, or fewer than those. */
    uint32_t dark;
};

static int module_at(const struct qr_node *qr, int pixel)
{
    return (2 * pixel + 1) * qr->symbol->side / (2 * qr->side);
}

static void draw_row(const struct qr_node *qr, int module_row, uint32_t *pixels)
{
    const uint8_t *modules = qr->symbol->dark + module_row * qr->symbol->side;
    int module_pixels = MAX(qr->side / qr->symbol->side, 1);
    for (int x = 0, width = qr->node.picture.width; x < width;) {
        int column = module_at(qr, qr->left + x),
            end = MIN(x + module_pixels - (qr->left + x) % module_pixels, width);
        for (uint32_t pixel = modules[column] ? qr->dark : 0; x < end; x++)
            pixels[x] = pixel;
    }
}

static bool draw_rows(struct node *node, struct block *block, struct error *error)
{
    (void)error;
    const struct qr_node *qr = (const struct qr_node *)node;
    for (int y = block->top; y < block->bottom; y++) {
        uint8_t *row = picture_row(&block->picture, y);
        int module_row = module_at(qr, qr->top + y);
        if (y == block->top || module_row != module_at(qr, qr->top + y - 1))
            draw_row(qr, module_row, (uint32_t *)row);
        else
            memcpy(row, picture_row(&block->picture, y - 1), 4 * (size_t)block->picture.width);
    }
    return true;
}

static uint32_t pixel_of(struct colour colour)
{
    uint8_t bytes[] = {lroundf(255 * colour.r), lroundf(255 * colour.g), lroundf(255 * colour.b),
                       lroundf(255 * colour.a)};
    uint32_t pixel;
    memcpy(&pixel, bytes, sizeof pixel);
    return pixel;
}

struct op op_of_qr(struct planner *planner, const struct box *box, struct rect visible)
{
    static const struct node_type type = {.stage = STAGE_FILTER, .make = draw_rows};
    struct rect whole = box->qr.area, area = rect_overlap(whole, visible);
    if (rect_is_empty(area) || !planner_charge(planner, rect_pixels(area), 0))
        return (struct op){0};
    struct picture picture = picture_shaped(PIXELS_RGBA8, rect_width(area), rect_height(area));
    struct qr_node *qr = (struct qr_node *)planner_add_node(planner, sizeof *qr, &type, picture,
                                                            rect_pixels(area) * COST_QR_PIXEL);
    if (!qr)
        return (struct op){0};
    qr->symbol = box->qr.symbol;
    qr->left = area.left - whole.left;
    qr->top = area.top - whole.top;
    qr->side = rect_width(whole);
    qr->dark = pixel_of(box->layer->qr.colour);
    qr->node.block_rows = block_rows_for(&qr->node, 1);
    enum texels texels = TEXELS_TIMES_ALPHA | (planner->scene->canvas.linear ? TEXELS_LINEARISED : 0);
    return op_of_node(&qr->node, area.left, area.top, texels, false);
}
