/* The walk of spans through a list of ops. Any number of threads may walk one list. */
#pragma once

#include "core/render/plan/op.h"

size_t walk_scratch_nbytes(struct ops ops);

/* Draws the ops on nothing, for the block's rows of a picture that covers `area`, and packs them there. */
void walk_block(struct ops ops, struct rect area, struct packing packing, struct block *block);
