/*
 * ISA-L's streaming inflater against zlib. Sanitizers cannot see into its assembly, so its input, output and
 * state lie against pages that cannot be touched. Nor can coverage, so the input seeds a real stream, which
 * is then damaged.
 */
#include <sys/mman.h>

#include <isa-l/igzip_lib.h>
#include <zlib.h>

#include "tests/support/made_png.h"
#include "tests/support/suite.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t nbytes);

enum { ROOM_NBYTES = 1 << 19, GUARD_NBYTES = 1 << 17 };

enum room { INPUT_ROOM, OUTPUT_ROOM, STATE_ROOM, ROOM_COUNT };

/* Memory that touches the guard before it or the one after it. */
static void *against_guard(enum room room, size_t nbytes, uint64_t *state)
{
    static uint8_t *rooms[ROOM_COUNT];
    if (!rooms[room]) {
        uint8_t *mapping =
            mmap(NULL, ROOM_NBYTES + 2 * GUARD_NBYTES, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        g_assert_true(mapping != MAP_FAILED);
        rooms[room] = mapping + GUARD_NBYTES;
        g_assert_true(mprotect(rooms[room], ROOM_NBYTES, PROT_READ | PROT_WRITE) == 0);
    }
    return rooms[room] + (random_bits(state) % 4 ? ROOM_NBYTES - nbytes : 0);
}

static size_t random_size(int most_bits, uint64_t *state)
{
    return random_between(state, 1, 1 << random_between(state, 0, most_bits));
}

/* Returns whether the stream ended within the room. */
static bool inflate_with_isal(const GByteArray *input, GByteArray *output, uint64_t *state)
{
    struct inflate_state *stream = against_guard(STATE_ROOM, sizeof *stream, state);
    isal_inflate_init(stream);
    size_t fed = 0;
    while (stream->block_state != ISAL_BLOCK_FINISH && output->len < ROOM_NBYTES) {
        if (stream->avail_in == 0 && fed < input->len) {
            size_t wanted = random_size(17, state), count = MIN(wanted, input->len - fed);
            stream->next_in = memcpy(against_guard(INPUT_ROOM, count, state), input->data + fed, count);
            stream->avail_in = count;
            fed += count;
        }
        uint32_t in_before = stream->avail_in, room = stream->avail_out = random_size(18, state);
        const uint8_t *start = stream->next_out = against_guard(OUTPUT_ROOM, room, state);
        if (isal_inflate(stream) != ISAL_DECOMP_OK)
            return false;
        g_assert_true(stream->avail_in <= in_before && stream->avail_out <= room);
        g_byte_array_append(output, start, room - stream->avail_out);
        if (stream->avail_in == in_before && stream->avail_out == room)
            break;
    }
    return stream->block_state == ISAL_BLOCK_FINISH;
}

static bool inflate_with_zlib(const GByteArray *input, GByteArray *output)
{
    g_byte_array_set_size(output, ROOM_NBYTES - 1);
    z_stream stream = {
        .next_in = input->data, .avail_in = input->len, .next_out = output->data, .avail_out = output->len};
    g_assert_true(inflateInit2(&stream, -MAX_WBITS) == Z_OK);
    bool ended = inflate(&stream, Z_FINISH) == Z_STREAM_END;
    g_byte_array_set_size(output, stream.total_out);
    inflateEnd(&stream);
    return ended;
}

static GByteArray *damaged_stream(const uint8_t *bytes, size_t nbytes, uint64_t *state)
{
    if (random_bits(state) % 4 == 0)
        return g_byte_array_append(g_byte_array_new(), bytes, nbytes);
    int width = (int)random_size(9, state), height = (int)random_size(7, state);
    g_autoptr(GByteArray) rows =
        g_byte_array_append(random_rows(recipe_of_kind(0, width, height), state), bytes, nbytes);
    int level = random_between(state, 0, 4), strategy = random_between(state, Z_DEFAULT_STRATEGY, Z_FIXED);
    GByteArray *stream = g_byte_array_remove_range(zlib_stream_of(rows->data, rows->len, level, strategy), 0,
                                                   ZLIB_HEAD_NBYTES);
    /* Mostly near the start, where a block's codes are. */
    for (int flips = random_between(state, 0, 3); flips > 0; flips--) {
        size_t bit = random_size(20, state) - 1;
        stream->data[bit / 8 % stream->len] ^= 1 << bit % 8;
    }
    return random_bits(state) % 8 ? stream : g_byte_array_set_size(stream, random_bits(state) % stream->len);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t nbytes)
{
    uint64_t state = crc32(0, bytes, nbytes);
    g_autoptr(GByteArray) input = damaged_stream(bytes, nbytes, &state);
    g_autoptr(GByteArray) got = g_byte_array_sized_new(ROOM_NBYTES);
    g_autoptr(GByteArray) want = g_byte_array_new();
    bool isal_ended = inflate_with_isal(input, got, &state), zlib_ended = inflate_with_zlib(input, want);
    /* Where only ISA-L goes on, a PNG's checksum decides; what both give must be the same. */
    g_assert_true(!zlib_ended || (isal_ended && got->len == want->len));
    g_assert_true(memcmp(got->data, want->data, MIN(got->len, want->len)) == 0);
    return 0;
}
