/* Text as content. It is shaped once, and wrapped once for each width that it is offered. */
#pragma once

#include "core/layout/item.h"

extern const struct sizer text_sizer;

/* All that a sized text draws, in the scaled canvas's pixels from the corner of its content box. */
struct rect text_ink(struct item *item);

/* Frees a layout's list. */
void held_texts_free(struct held_text *texts);
