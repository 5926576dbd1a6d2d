/* An image layer's picture in its box: fitted, or in nine slices. */
#pragma once

#include "core/layout/box.h"
#include "core/render/plan/op.h"

/* See op_of_content. */
struct op op_of_picture(struct planner *planner, const struct box *box, struct rect visible, bool raw);
