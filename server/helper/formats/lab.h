/* CIELAB under D50, as Photoshop stores it: each of a and b about the middle of its range. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* Converts pixels of four samples, of 8 or 16 bits, in place. If `on_white`, the fourth is the alpha by which
 * they lie on it. */
void lab_to_srgb(void *pixels, size_t count, int depth, bool on_white);
