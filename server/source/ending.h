/* Tells from an image file's outline whether all of it has come. Nothing is decoded. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* True for a PNG, JPEG, GIF, WebP, AVIF or HEIC that stops before its end; false for any other bytes. */
bool file_is_cut_off(const uint8_t *bytes, size_t nbytes);
