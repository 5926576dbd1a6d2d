#include "core/codec/png/adler.h"

#include <libdeflate.h>

#include "core/runtime/numbers.h"
#include "core/simd/vector.h"

/* A group's sums of sums fit 16 bits, and those of the most groups fit 32. */
enum { MODULUS = 65521, GROUP_VECTORS = 16, GROUP_NBYTES = GROUP_VECTORS * VECTOR_NBYTES, MOST_GROUPS = 64 };

struct sums {
    uints plain[4]; /* For each byte of a lane. */
    uints running;  /* The plain ones after each vector, added up. */
};

INLINE uints both_halves(ushorts values)
{
    return ((uints)values & 0xffff) + ((uints)values >> 16);
}

INLINE void add_group(struct sums *sums, const uint8_t *bytes)
{
    /* The low bytes' sums are what is left of the pairs' once the high bytes' are taken away. */
    ushorts pairs = {0}, high = {0}, running_pairs = {0}, running_high = {0};
#pragma GCC unroll 4
    for (long i = 0; i < GROUP_NBYTES; i += VECTOR_NBYTES) {
        ushorts values = (ushorts)load_bytes(bytes + i);
        running_pairs += pairs += values;
        running_high += high += values >> 8;
    }
    uints low = (uints)(pairs - (high << 8)), *plain = sums->plain;
    sums->running += (plain[0] + plain[1] + plain[2] + plain[3]) * GROUP_VECTORS +
                     both_halves(running_pairs - (running_high << 8)) + both_halves(running_high);
    plain[0] += low & 0xffff;
    plain[1] += (uints)high & 0xffff;
    plain[2] += low >> 16;
    plain[3] += (uints)high >> 16;
}

static uint32_t extend(uint32_t adler, const uint8_t *bytes, size_t nbytes)
{
    while (nbytes >= GROUP_NBYTES) {
        size_t taken = MIN(nbytes / GROUP_NBYTES, MOST_GROUPS) * GROUP_NBYTES;
        struct sums sums = {0};
        for (const uint8_t *end = bytes + taken; bytes < end; bytes += GROUP_NBYTES)
            add_group(&sums, bytes);
        uint64_t plain = adler & 0xffff, running = (adler >> 16) + plain * taken;
        for (int lane = 0; lane < LANES; lane++) {
            running += (uint64_t)sums.running[lane] * VECTOR_NBYTES;
            for (int i = 0; i < 4; i++) {
                plain += sums.plain[i][lane];
                running -= (uint64_t)sums.plain[i][lane] * (4 * lane + i);
            }
        }
        adler = (uint32_t)(running % MODULUS << 16 | plain % MODULUS);
        nbytes -= taken;
    }
    return libdeflate_adler32(adler, bytes, nbytes);
}

const struct adler_kernels ISA_NAMED(adler_kernels) = {extend};
