/*
 * A thorough search for matches, which takes one only where it costs fewer bits than its literals. The
 * libraries' quick levels take every match, and on photographs lose to libpng's default by that.
 */
#pragma once

#include "core/codec/png/bits.h"

enum { MOST_BLOCK_TOKENS = 1 << 14, SEARCH_HASH_BITS = 15 };

struct search {
    struct block_codes prices; /* Every symbol has a length. */
    int depth;                 /* How many earlier places are tried for each match. */
    size_t position;

    /* Chains of the places whose first bytes hash alike. `latest` is zero at first. */
    uint32_t latest[1 << SEARCH_HASH_BITS], earlier[FARTHEST_MATCH];
};

struct search_kernels {
    /* Moves `position` on by a block of MOST_BLOCK_TOKENS literals and matches, or to the end. */
    void (*find)(struct search *search, const struct scanlines *lines, struct tokens *tokens);
};

ISA_DECLARE(struct search_kernels, search_kernels);
