/* Chooses the face for each character: the first of the wanted families that has it, or else another. */
#pragma once

#include "core/paint/text/catalog.h"
#include "core/paint/text/loaded.h"

/* What one run asks for. */
struct font_request {
    const struct catalog *catalog;
    struct font_holds *holds;
    struct family_list families;
    struct face_style style;
    const struct face
        *main_face; /* Gives the run its metrics, and the box for a character that no font has. */
};

/* Sets `main_face`. Fails if none of the families can be loaded. */
bool choose_main_face(struct font_request *request, struct error *error);

/* What readers take for one character: a letter with its marks, or an emoji sequence. */
struct grapheme {
    const gunichar *characters;
    int count;
    const char *script_suffix; /* How Noto's family for the script around it ends, as "Arabic"; or NULL. */
};

/* Never NULL. */
const struct face *choose_face(const struct font_request *request, const struct grapheme *grapheme);
