#pragma once

#include "core/codec/jpeg/symbols.h"

/* The shortest Huffman codes for a picture: as its header lists them, and as its tokens need them. */
struct fitted_codes {
    JHUFF_TBL tables[TABLE_COUNT];
    struct symbol_code codes[ALL_SYMBOLS];
};

void fit_codes(const uint64_t counts[ALL_SYMBOLS], struct fitted_codes *fitted);
