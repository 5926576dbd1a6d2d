/* The graph's root: the node that writes the finished picture as a file. */
#pragma once

#include "core/render/plan/op.h"

/* `op` is from op_of_output. */
struct node *encoder_node(struct planner *planner, struct op op);

/* After the graph has run. On success the caller owns *file. */
bool encoder_node_finish(struct node *node, struct encoded *file, struct error *error);

/* Whether or not the graph has run. */
void encoder_node_close(struct node *node);
