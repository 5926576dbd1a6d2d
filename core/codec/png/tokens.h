/* Scanlines as deflate sees them: literal bytes, and matches that repeat earlier ones. */
#pragma once

#include "core/codec/png/filter.h"

enum {
    SHORTEST_MATCH = 3,
    LONGEST_MATCH = 258, /* In deflate; a longer one here is written as several. */
    FARTHEST_MATCH = 32768,
};

struct match {
    uint32_t literals_before;
    uint16_t length, distance;
};

/* Room for as many literals as there are bytes, with the scanlines' slack, and a match for every
 * SHORTEST_MATCH. */
struct tokens {
    uint8_t *literals;
    struct match *matches;
    size_t literal_count, match_count;
};

struct token_kernels {
    /* Finds only runs of zeros, at about the speed of copying. */
    void (*find_runs)(const struct scanlines *lines, struct tokens *tokens);
    /* Finds pixels that have come before. */
    void (*find_matches)(const struct scanlines *lines, struct tokens *tokens);
    /* Roughly what find_matches would bring unfiltered lines to, in a twentieth of its time. */
    float (*guess_match_bits)(const struct scanlines *lines);
};

ISA_DECLARE(struct token_kernels, token_kernels);
