/* Just enough of XML to find a document's root. The helper uses this too. */
#pragma once

#include <stddef.h>

struct svg_root {
    size_t name, name_end; /* Offsets of "svg", with any prefix. */
    size_t end;            /* Just past the start tag; or 0 if that does not end within the text. */
};

/* `name` is 0 unless the text is XML whose root is an svg element. */
struct svg_root find_svg_root(const char *text, size_t nbytes);
