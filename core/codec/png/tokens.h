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

/* Finding needs room for all the bytes and their slack as literals, and for a match in every three. */
struct tokens {
    uint8_t *literals;
    struct match *matches;
    size_t literal_count, match_count;
};

/* How much of a picture is a gentle gradient that neither its rows nor its columns follow. */
enum shading { UNSHADED, PARTLY_SHADED, MOSTLY_SHADED };

struct token_kernels {
    /* Finds only runs of zeros, at about the speed of copying. */
    void (*find_runs)(const struct scanlines *lines, struct tokens *tokens);
    /* Guesses, in a twentieth of its time, whether find_matches would bring unfiltered lines below `bits`. */
    bool (*matches_may_beat)(const struct scanlines *lines, float bits);
    /* Of lines filtered by Paeth. */
    enum shading (*shading_of)(const struct scanlines *lines);
};

ISA_DECLARE(struct token_kernels, token_kernels);

struct match_kernels {
    /* Finds pixels that have come before. */
    void (*find_matches)(const struct scanlines *lines, struct tokens *tokens);
};

ISA_DECLARE(struct match_kernels, match_kernels);
