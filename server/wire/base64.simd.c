/*
 * Two passes over a batch that stays in the L1 cache. The first gathers the digits' values, and loses only
 * part of one vector to each escape or line break; the second packs them, and meets no exceptions.
 */
#include "server/wire/base64.h"

#include "core/runtime/numbers.h"
#include "core/simd/vector.h"

enum { BATCH_DIGITS = 4096, NOT_A_DIGIT = 0xff };

/* For a character or a vector of them alike; `mask` turns a comparison into all ones. */
#define DIGIT_VALUE(type, mask, c) \
    ({ \
        type upper = mask((type)((c) - 'A') < 26), lower = mask((type)((c) - 'a') < 26); \
        type decimal = mask((type)((c) - '0') < 10); \
        type plus = mask(((c) == '+') | ((c) == '-')), slash = mask(((c) == '/') | ((c) == '_')); \
        (type)((upper & ((c) - 'A')) | (lower & ((c) - ('a' - 26))) | (decimal & ((c) + (52 - '0'))) | \
               (plus & 62) | (slash & 63) | ~(upper | lower | decimal | plus | slash)); \
    })

/* Out of line, so that the loop keeps its many constants in registers. Returns how many digits came first. */
__attribute__((noinline)) static size_t leading_digits(const uint8_t *characters, size_t vectors,
                                                       uint8_t *digits)
{
    for (size_t at = 0; at < vectors * VECTOR_NBYTES; at += VECTOR_NBYTES) {
        ubytes some = load_bytes(characters + at), values = DIGIT_VALUE(ubytes, (ubytes), some);
        store_bytes(digits + at, values);
        int run = first_high_byte(values);
        if (__builtin_expect(run < VECTOR_NBYTES, false))
            return at + run;
    }
    return vectors * VECTOR_NBYTES;
}

/* Appends to `digits` until the batch is full. Returns false where the digits end. */
static bool gather(struct base64 text, size_t *position, uint8_t *digits, size_t *digit_count)
{
    size_t at = *position, count = *digit_count;
    bool more = true;
    while (count < BATCH_DIGITS && (more = at < text.nbytes)) {
        size_t vectors =
            MIN((text.nbytes - at) / VECTOR_NBYTES, DIVIDE_UP(BATCH_DIGITS - count, VECTOR_NBYTES));
        size_t run = leading_digits(text.bytes + at, vectors, digits + count);
        at += run, count += run;
        if (run > 0 && run == vectors * VECTOR_NBYTES)
            continue;
        size_t next = at;
        unsigned character = base64_next_character(text, &next);
        if (!base64_is_space(character)) {
            uint8_t narrow = (uint8_t)MIN(character, 0xffU), value = DIGIT_VALUE(uint8_t, -, narrow);
            if (!(more = value != NOT_A_DIGIT))
                break;
            digits[count++] = value;
        }
        at = next;
    }
    *position = at;
    *digit_count = count;
    return more;
}

/* In place. It works in whole vectors, so it spoils what follows up to the next multiple of their size. */
static void pack(uint8_t *digits, size_t count, ubytes order)
{
    for (size_t at = 0; at < count; at += VECTOR_NBYTES) {
        ushorts pairs = (ushorts)load_bytes(digits + at);
        uints halves = (uints)((pairs & 63) << 6 | pairs >> 8);
        ubytes packed = look_up_16((ubytes)((halves & 0xfff) << 12 | halves >> 16), order);
#pragma GCC unroll 4
        for (size_t part = 0; part < VECTOR_NBYTES / 16; part++)
            memcpy(digits + at / 4 * 3 + part * 12, (const uint8_t *)&packed + part * 16, 16);
    }
}

static struct base64_progress decode(struct base64 text, size_t start)
{
    _Alignas(VECTOR_NBYTES) uint8_t digits[BATCH_DIGITS + 2 * VECTOR_NBYTES];
    struct base64_progress progress = {.read_nbytes = start};
    /* The three bytes of each lane, most significant first. */
    ubytes order;
    for (int i = 0; i < VECTOR_NBYTES; i++)
        order[i] = (uint8_t)((i % 16 / 3 * 4 + 2 - i % 16 % 3) % 16);
    size_t count = 0;
    for (bool more = true; more || count > 0;) {
        more = more && gather(text, &progress.read_nbytes, digits, &count);
        memset(digits + count, 0, VECTOR_NBYTES);
        size_t taken = MIN(count, (size_t)BATCH_DIGITS);
        pack(digits, taken, order);
        memmove(text.bytes + progress.digit_count / 4 * 3, digits, taken * 3 / 4);
        progress.digit_count += taken;
        count -= taken;
        store_bytes(digits, load_bytes(digits + BATCH_DIGITS));
    }
    return progress;
}

const struct base64_kernels ISA_NAMED(base64_kernels) = {decode};
