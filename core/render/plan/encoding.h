/* The graph's root: the node that writes the finished picture as a file. */
#pragma once

#include "core/render/plan/op.h"

/*
 * `op` is from op_of_output. The format may depend on the pixels, so it is the node that opens *encoder,
 * while the graph runs. The caller finishes and closes that.
 */
struct node *encoder_node(struct planner *planner, struct op op, struct encoder **encoder);
