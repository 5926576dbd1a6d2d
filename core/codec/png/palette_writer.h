#pragma once

#include "core/codec/codec.h"

/* For an encoding that has `colours`. */
extern const struct format_writer png_palette_writer;
