/* The headers of the confined formats. Any thread may call these. */
#pragma once

#include "core/codec/confined/protocol.h"

/* As `ask_header` in struct format_reader. */
bool describe_in_helper(struct image_header *header, const struct deadline *deadline, struct error *error);
bool describe_svg(struct image_header *header, const struct deadline *deadline, struct error *error);

/*
 * A small picture comes with its description, and the latest few are kept until they are asked for. Returns
 * its rows at full size, for the caller to free; or NULL.
 */
uint8_t *take_early_picture(const struct image_header *header);

/* Where the memory for describing comes from, since a request has reserved none by then. */
struct lender {
    /* Gives what `repay` takes, or NULL. It may wait. */
    void *(*lend)(void *context, size_t nbytes, const struct deadline *deadline, struct error *error);
    void (*repay)(void *context, void *loan);
    void *context;
    size_t most_nbytes;
};

/* While no file is being described. Until then, or if it is all zero, nothing is counted. */
void describe_set_lender(struct lender given);
