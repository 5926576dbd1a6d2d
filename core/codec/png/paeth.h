/* PNG's Paeth predictor. Only for *.simd.c files. */
#pragma once

#include "core/simd/bytes.h"

/*
 * Whichever of the three is nearest to left + above - corner, without leaving 8 bits. That estimate lies
 * `rise` above the lower neighbour and `fall` below the higher, and their difference away from the corner.
 */
INLINE ubytes paeth(ubytes left, ubytes above, ubytes corner)
{
    ubytes low = min_bytes(left, above), high = max_bytes(left, above);
    ubytes rise = excess(high, corner), fall = excess(corner, low);
    return choose_at_most(fall, excess(rise, fall), high,
                          choose_at_most(rise, excess(fall, rise), low, corner));
}
