/* The node that draws a QR code. */
#pragma once

#include "core/layout/box.h"
#include "core/render/plan/op.h"

/* Of a QR layer's box, at least where it is `visible`. */
struct op op_of_qr(struct planner *planner, const struct box *box, struct rect visible);
