/* What is in a box, before its looks: the background, the content and the border. */
#pragma once

#include "core/layout/box.h"
#include "core/render/plan/op.h"

/* Whether it has a background or a border. */
bool is_decorated(const struct layer *layer);

/*
 * The image, fill, text or QR code, at least where it is `visible`. With `raw`, an image's four channels are
 * left as its file has them.
 */
struct op op_of_content(struct planner *planner, const struct box *box, struct rect visible, bool raw);

/*
 * Puts the layer's content, or a group's layers, over its background and within its border. They stay one
 * list, so that a group's layers blend with its background. The outer corners are left to the radius where
 * that cuts all.
 */
struct ops ops_decorated(struct planner *planner, const struct box *box, struct ops content,
                         struct rect visible);
