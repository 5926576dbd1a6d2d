/* Where in a picture its subject is, judged by detail, colour and skin. Any thread may call these. */
#pragma once

#include "core/runtime/picture.h"

/* The longest side of the copy that is looked at. */
enum { ATTENTION_SIDE = 96 };

/* How much of the subject each of the equal parts of an axis holds. A cover crops along one axis only. */
struct profile {
    int count;
    float parts[ATTENTION_SIDE];
};

struct interest {
    struct profile columns, rows;
};

/* Of premultiplied 8-bit sRGB, with all its rows. */
void find_interest(const struct picture *small, struct interest *interest);

/* Where to centre a window, which is this fraction of the axis; 0.5 if nothing stands out. */
double best_centre(const struct profile *profile, double window);
