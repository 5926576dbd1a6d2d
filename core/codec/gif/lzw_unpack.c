#include "core/codec/gif/lzw.h"

#include <string.h>

#include "core/runtime/numbers.h"

enum { COPY_NBYTES = 16, CODES_BETWEEN_CHECKS = 1 << 14 };

struct code_reader {
    const uint8_t *at, *block_end, *end;
    uint64_t bits;
    int bit_count;
};

/* Every string in the dictionary has been written before, so it is kept as that place in the output. */
struct string_table {
    const uint8_t *starts[MAX_CODES + 1];
    uint16_t lengths[MAX_CODES + 1];
    uint8_t roots[256 + COPY_NBYTES];
};

bool fail_truncated_gif(struct error *error)
{
    return fail(error, STATUS_BAD_IMAGE, "The GIF is truncated; send the whole file.");
}

bool fail_damaged_gif(struct error *error)
{
    return fail(error, STATUS_BAD_IMAGE, "The GIF is damaged; send an intact file.");
}

static inline void refill(struct code_reader *reader)
{
    if (reader->block_end - reader->at >= 4) {
        uint32_t word;
        memcpy(&word, reader->at, sizeof word);
        reader->bits |= (uint64_t)word << reader->bit_count;
        reader->bit_count += 32;
        reader->at += 4;
    }
    while (reader->bit_count < MAX_CODE_BITS && reader->at < reader->end) {
        uint8_t byte = *reader->at++;
        if (reader->at <= reader->block_end) {
            reader->bits |= (uint64_t)byte << reader->bit_count;
            reader->bit_count += 8;
        } else if (byte > 0) {
            reader->block_end = reader->at + MIN(byte, reader->end - reader->at);
        } else {
            reader->end = reader->at;
        }
    }
}

/* Negative at the end of the data. */
static inline int next_code(struct code_reader *reader, int width)
{
    if (reader->bit_count < width)
        refill(reader);
    if (reader->bit_count < width)
        return -1;
    int code = (int)(reader->bits & ((1U << width) - 1));
    reader->bits >>= width;
    reader->bit_count -= width;
    return code;
}

/* The string ends at or before `to`, but for the newest entry, whose last byte is the first one written. */
static inline void copy_string(uint8_t *to, const uint8_t *from, int length)
{
    int done = 0;
    do {
        memmove(to + done, from + done, COPY_NBYTES);
        done += COPY_NBYTES;
    } while (done < length);
    if (from + length == to + 1)
        to[length - 1] = to[0];
}

/* Some writers use more bits than an index has. As in browsers, only the low eight count. */
static void plant_roots(struct string_table *dictionary, int count)
{
    for (int i = 0; i < count; i++) {
        dictionary->roots[i % 256] = (uint8_t)i;
        dictionary->starts[i] = &dictionary->roots[i % 256];
        dictionary->lengths[i] = 1;
    }
}

bool lzw_unpack(const uint8_t *bytes, size_t nbytes, uint8_t *indices, size_t count,
                const struct deadline *deadline, struct error *error)
{
    struct string_table dictionary;
    plant_roots(&dictionary, 1 << bytes[0]);
    struct code_reader reader = {.at = bytes + 1, .block_end = bytes + 1, .end = bytes + nbytes};
    const int first_width = bytes[0] + 1, clear = 1 << bytes[0], stop = clear + 1;
    int width = first_width, newest = stop;
    unsigned codes = 0;
    for (uint8_t *to = indices; to < indices + count;) {
        if (codes++ % CODES_BETWEEN_CHECKS == 0 && !deadline_check(deadline, error))
            return false;
        int code = next_code(&reader, width);
        if (code == clear) {
            width = first_width;
            newest = stop;
            continue;
        }
        if (code < 0 || code == stop)
            return fail_truncated_gif(error);
        if (code > newest)
            return fail_damaged_gif(error);
        int length = dictionary.lengths[code];
        copy_string(to, dictionary.starts[code], length);
        /* The next entry is this string and whichever byte comes after it. No code reaches the spare one. */
        newest += newest < MAX_CODES;
        dictionary.starts[newest] = to;
        dictionary.lengths[newest] = (uint16_t)(length + 1);
        width += newest >> width && width < MAX_CODE_BITS;
        to += length;
    }
    return true;
}
