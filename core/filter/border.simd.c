#include "core/filter/border.h"

#include "core/simd/floats.h"

INLINE ubytes repeated(const uint8_t pixel[4])
{
    uint32_t word;
    memcpy(&word, pixel, sizeof word);
    return (ubytes)(word + (uints){0});
}

/* Which lanes, of the pixels from `x` on, are neither border nor past the row. */
INLINE ints inside_lanes(ubytes low, ubytes high, const uint8_t *row, int x, int count)
{
    ubytes pixels = load_bytes(row + 4 * (size_t)x);
    return ((ints)((pixels < low) | (pixels > high)) != 0) & (lane_numbers() < count - x);
}

static void search_row(struct border_search *search, const uint8_t *row, int count, int y)
{
    ubytes low = repeated(search->low), high = repeated(search->high);
    int first = 0, last = (count - 1) & -LANES;
    while (first < count && !any(inside_lanes(low, high, row, first, count)))
        first += LANES;
    if (first >= count)
        return;
    while (!any(inside_lanes(low, high, row, last, count)))
        last -= LANES;
    first += first_high_byte((ubytes)inside_lanes(low, high, row, first, count)) / 4;
    ints lanes = inside_lanes(low, high, row, last, count);
    int end = LANES;
    while (!lanes[end - 1])
        end--;
    search->inside = rect_around(search->inside, (struct rect){first, y, last + end, y + 1});
}

const struct border_kernels ISA_NAMED(border_kernels) = {.search = search_row};
