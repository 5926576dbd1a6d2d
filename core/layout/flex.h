/* Rows and columns: CSS's flexbox. */
#pragma once

#include "core/layout/item.h"

extern const struct sizer flex_sizer;
