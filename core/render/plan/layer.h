/* From a tree of boxes to ops. */
#pragma once

#include "core/layout/layout.h"
#include "core/render/plan/pose.h"

/* The background and all the layers, as one plain op over a window of the canvas. */
struct op op_of_canvas(struct planner *planner, const struct layout *layout, struct rect window);

/* The two parts of that. */
void add_background(struct planner *planner, struct rect area, struct ops *ops);
void add_layers(struct planner *planner, struct box_list list, struct viewport viewport, struct ops *ops);

/* Whether the layer is one picture, which is then posed and blended; and that picture, with all its looks. */
bool is_blended_as_picture(const struct layer *layer);
struct op op_of_unposed(struct planner *planner, const struct pose *pose);

/* The box, and any letters that pass it. */
struct rect painted_area(const struct box *box);

/* Whether the layer is its content alone, laid normally on what is beneath. */
bool is_drawn_plainly(const struct layer *layer);
