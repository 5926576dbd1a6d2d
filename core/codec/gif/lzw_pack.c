#include <string.h>

#include "core/codec/gif/lzw.h"
#include "core/runtime/numbers.h"

enum { BLOCK_NBYTES = 255, SLOT_BITS = 14, SLOTS = 1 << SLOT_BITS, INDICES_BETWEEN_CHECKS = 1 << 18 };

/* Scribbles on the 8 bytes from `next` on. */
struct code_writer {
    uint8_t *next;
    uint64_t bits;
    unsigned bit_count, width;
};

/* A slot is a string's key above its code, or 0. The key is the code of all but its last index, and that
 * index. */
struct dictionary {
    uint32_t slots[SLOTS];
    unsigned clear, newest;
};

static inline void put_code(struct code_writer *writer, unsigned code)
{
    writer->bits |= (uint64_t)code << writer->bit_count;
    writer->bit_count += writer->width;
    memcpy(writer->next, &writer->bits, sizeof writer->bits);
    writer->next += writer->bit_count / 8;
    writer->bits >>= writer->bit_count & ~7U;
    writer->bit_count %= 8;
}

static inline void start_afresh(struct dictionary *dictionary, struct code_writer *writer)
{
    put_code(writer, dictionary->clear);
    memset(dictionary->slots, 0, sizeof dictionary->slots);
    dictionary->newest = dictionary->clear + 1;
    writer->width = __builtin_ctz(dictionary->clear) + 1;
}

/* A reader adds an entry for each code, and widens its codes when the next entry needs that. */
static inline void end_string(struct dictionary *dictionary, struct code_writer *writer, unsigned code)
{
    put_code(writer, code);
    writer->width += ++dictionary->newest >> writer->width;
}

/*
 * Returns the code of the string that the indices end in. Its slot is found from a hash of its indices, not
 * from its code, so that one look-up need not wait for the one before.
 */
static unsigned pack_run(struct dictionary *dictionary, struct code_writer *shared, const uint8_t *at,
                         const uint8_t *end, unsigned code, uint32_t *shared_hash)
{
    struct code_writer writer = *shared;
    uint32_t hash = *shared_hash;
    for (; at < end; at++) {
        hash = (hash + *at + 1) * 0x9e3779b1U;
        uint32_t key = code << 8 | *at, slot = hash >> (32 - SLOT_BITS), found;
        while ((found = dictionary->slots[slot]) != 0 && found >> MAX_CODE_BITS != key)
            slot = (slot + 1) % SLOTS;
        if (found != 0) {
            code = found % MAX_CODES;
            continue;
        }
        end_string(dictionary, &writer, code);
        dictionary->slots[slot] = key << MAX_CODE_BITS | dictionary->newest;
        if (dictionary->newest == MAX_CODES - 1)
            start_afresh(dictionary, &writer);
        code = *at;
        hash = code << 20;
    }
    *shared = writer;
    *shared_hash = hash;
    return code;
}

static size_t codes_room(size_t count)
{
    /* A code for each index, a clear code for each full dictionary, and the two ends. */
    return (count + count / (MAX_CODES / 2) + 4) * MAX_CODE_BITS / 8 + sizeof(uint64_t);
}

/* The code size, each block's length, and the terminator. */
static size_t framing_room(size_t count)
{
    return 1 + DIVIDE_UP(codes_room(count), BLOCK_NBYTES) + 1;
}

size_t lzw_packed_room(size_t count)
{
    return framing_room(count) + codes_room(count);
}

/* The codes lie far enough ahead that the blocks never overtake them. */
static uint8_t *put_blocks(uint8_t *to, const uint8_t *codes, const uint8_t *end)
{
    for (size_t nbytes; codes < end; codes += nbytes, to += nbytes) {
        nbytes = MIN(end - codes, BLOCK_NBYTES);
        *to++ = (uint8_t)nbytes;
        memmove(to, codes, nbytes);
    }
    *to++ = 0;
    return to;
}

uint8_t *lzw_pack(uint8_t *to, const uint8_t *indices, size_t count, int code_size,
                  const struct deadline *deadline, struct error *error)
{
    uint8_t *codes = to + framing_room(count);
    struct code_writer writer = {codes, .width = code_size + 1};
    struct dictionary dictionary;
    dictionary.clear = 1U << code_size;
    start_afresh(&dictionary, &writer);
    unsigned code = indices[0];
    uint32_t hash = code << 20;
    for (size_t done = 1; done < count; done += INDICES_BETWEEN_CHECKS) {
        if (!deadline_check(deadline, error))
            return NULL;
        code = pack_run(&dictionary, &writer, indices + done,
                        indices + MIN(done + INDICES_BETWEEN_CHECKS, count), code, &hash);
    }
    end_string(&dictionary, &writer, code);
    put_code(&writer, dictionary.clear + 1);
    *to++ = (uint8_t)code_size;
    return put_blocks(to, codes, writer.next + (writer.bit_count > 0));
}
