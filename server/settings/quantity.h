/* Counts, sizes and times as an operator writes them. */
#pragma once

#include <stdbool.h>

enum dimension { DIMENSION_COUNT, DIMENSION_BYTES, DIMENSION_SECONDS };

/* Reads "120,000,000", "120M", "1.5 GiB" or "250ms". Counts and bytes are whole; none is negative. */
bool quantity_parse(const char *text, enum dimension dimension, double *value);

/* Reads back as the same value. */
struct quantity_text {
    char text[32];
};
struct quantity_text quantity_format(double value, enum dimension dimension);
