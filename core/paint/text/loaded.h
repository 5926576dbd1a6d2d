/*
 * The font files that are in memory, with their faces. A text holds those that it uses. The others stay for
 * the next text, and past the limit the one that has been idle longest is freed.
 */
#pragma once

#include "core/paint/text/face.h"

/* What one text holds. One thread at a time uses it, and any thread may use its faces. */
struct font_holds {
    GPtrArray *files;
    GHashTable *faces; /* By face_style, so that choosing a face for each character takes no lock. */
};

struct font_holds font_holds_create(void);
void font_holds_free(struct font_holds *holds);

/* Lasts as long as the holds. NULL if the font cannot be loaded. */
const struct face *font_holds_face(struct font_holds *holds, const struct font *font,
                                   struct face_style style);

/*
 * Called once the text has fetched all that it needs, to make room for that. False if a file was no longer as
 * the catalog describes it, in which case the faces may lack tables or glyphs.
 */
bool font_holds_settle(struct font_holds *holds);

/* Frees what no text holds and is past the limit, or has left the catalog. */
void loaded_fonts_trim(void);
