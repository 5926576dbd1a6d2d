/* Equal columns, filled row by row: CSS's `repeat(N, minmax(0, 1fr))`. */
#pragma once

#include "core/layout/item.h"

extern const struct sizer grid_sizer;
