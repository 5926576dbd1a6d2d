/* The nodes that read an image file: its decoder, its conversion to sRGB, and the search for transparency. */
#pragma once

#include "core/codec/decode.h"
#include "core/render/plan/planner.h"

/* The header is borrowed for as long as the plan lives. */
struct node *decoder_node(struct planner *planner, const struct image_header *header,
                          struct decode_plan plan);

/* `decoded` itself where its colours need no conversion. */
struct node *converter_node(struct planner *planner, const struct image_facts *facts, struct node *decoded);

/* Once it is finished, its `translucent` says whether any pixel of `decoded` is. */
struct node *opacity_scan_node(struct planner *planner, struct node *decoded);

/* One frame of a file that has `frames`. An animation has played it already; a still plays up to it. */
struct node *played_node(struct planner *planner, const struct image_facts *facts, int index);
