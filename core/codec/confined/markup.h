/* What can be told of an SVG without parsing it. The helper uses this too. */
#pragma once

#include "core/codec/decode.h"

struct svg_root {
    size_t name, name_end; /* Offsets of "svg", with any prefix. */
    size_t end;            /* Just past the start tag; or 0 if that does not end within the text. */
};

/* `name` is 0 unless the text is XML whose root is an svg element. */
struct svg_root find_svg_root(const char *text, size_t nbytes);

/*
 * The size of the commonest documents: those whose root has a width and height in pixels, or only a viewBox,
 * in whole numbers. False for any other.
 */
bool read_plain_svg_size(const char *text, size_t nbytes, int *width, int *height);

/* What drawing takes, but for embedded images. */
struct confined_facts estimate_svg_cost(const char *text, size_t nbytes);
