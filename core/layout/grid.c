#include "core/layout/grid.h"

#include "core/layout/align.h"
#include "core/layout/flexible.h"

struct grid {
    struct item *group;
    int columns, rows;
    double column_gap, row_gap, cell_width;
};

static struct grid grid_of(struct item *group, struct space space)
{
    int columns = group->layer->flow.columns;
    double column_gap = gap_of(group, ACROSS, space.size[ACROSS]);
    double width = space.size[ACROSS] - column_gap * (columns - 1);
    return (struct grid){group,
                         columns,
                         DIVIDE_UP(group->group.flow_count, columns),
                         column_gap,
                         gap_of(group, DOWN, space.size[DOWN]),
                         width < 0 ? 0 : width / columns};
}

static struct flow_line row_of(const struct grid *grid, int row)
{
    int first = row * grid->columns;
    return (struct flow_line){grid->group->group.flow + first,
                              MIN(grid->columns, grid->group->group.flow_count - first)};
}

/* `height` is the cells', or NAN while the row is being measured. */
static void size_row(const struct grid *grid, struct flow_line row, double height)
{
    for (int i = 0; i < row.count; i++) {
        struct item *item = row.items[i];
        item_resolve(item, grid->cell_width, height);
        size_across(item, grid->cell_width, is_stretched(item, ACROSS, ALIGNMENT_STRETCH));
        size_down(item);
    }
}

/* A row grows from what its items cannot do without to what they prefer. */
static struct flexible measure_row(const struct grid *grid, struct flow_line row)
{
    size_row(grid, row, NAN);
    double least = 0;
    for (int i = 0; i < row.count; i++) {
        const struct bounds *down = &row.items[i]->bounds[DOWN];
        least = fmax(least, clamped(down, isnan(down->wanted) ? 0 : down->wanted) + margins_of(down));
    }
    return (struct flexible){.base = least, .most = line_thickness(row, DOWN), .grow = 1};
}

/* Sets each row's size, and returns their sum. `height` is without the gaps, and may be NAN. */
static double size_rows(const struct grid *grid, struct flexible *rows, double height, bool definite)
{
    bool shares_equally = grid->group->layer->sizing.height.unit != UNIT_ABSENT && !isnan(height);
    double preferred = 0;
    for (int i = 0; i < grid->rows; i++) {
        rows[i] = shares_equally ? (struct flexible){0} : measure_row(grid, row_of(grid, i));
        preferred += rows[i].most;
    }
    if (definite && height < preferred) {
        flexibles_resolve(rows, grid->rows, height);
        return height;
    }
    for (int i = 0; i < grid->rows; i++)
        rows[i].size = rows[i].most + (height > preferred ? (height - preferred) / grid->rows : 0);
    return preferred;
}

static double arrange(struct item *group, struct space space)
{
    struct grid grid = grid_of(group, space);
    struct flexible *rows = group->group.flexibles;
    double gaps = grid.row_gap * MAX(grid.rows - 1, 0);
    double height = size_rows(&grid, rows, space.size[DOWN] - gaps, space.definite) + gaps, top = 0;
    group->group.first_line_count = MIN(grid.columns, group->group.flow_count);
    for (int i = 0; i < grid.rows; i++) {
        struct flow_line row = row_of(&grid, i);
        size_row(&grid, row, rows[i].size);
        for (int column = 0; column < row.count; column++)
            align_item(row.items[column], ACROSS, ALIGNMENT_STRETCH,
                       column * (grid.cell_width + grid.column_gap), grid.cell_width);
        align_line(row, DOWN, top, rows[i].size);
        top += rows[i].size + grid.row_gap;
    }
    return height;
}

static struct width_range widths(struct item *group, double height)
{
    struct grid grid = grid_of(group, (struct space){{NAN, height}, !isnan(height)});
    double widest = 0, gaps = grid.column_gap * (grid.columns - 1);
    for (int i = 0; i < group->group.flow_count; i++) {
        item_resolve(group->group.flow[i], NAN, NAN);
        widest = fmax(widest, width_contribution(group->group.flow[i]).most);
    }
    return (struct width_range){gaps, gaps + widest * grid.columns};
}

const struct sizer grid_sizer = {.widths = widths, .arrange = arrange, .baseline = flow_baseline};
