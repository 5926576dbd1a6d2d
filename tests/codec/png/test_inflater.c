#include <zlib.h>

#include "core/codec/png/adler.h"
#include "tests/support/made_deflate.h"
#include "tests/support/suite.h"

START_TEST(a_stream_whole_or_damaged_is_inflated_as_zlib_does)
{
    uint64_t state = _i;
    isa_choose(isa_supported(_i) ? _i : 0);
    for (int round = 0; round < 500; round++) {
        g_autoptr(GByteArray) stream = random_deflate((const uint8_t *)"end", 3, &state);
        for (int damage = 0; damage < 4; damage++) {
            const char *wrong = inflaters_disagreement(stream->data, stream->len, &state);
            ck_assert_msg(!wrong, "round %d, damage %d: %s", round, damage, wrong);
            damage_deflate(stream, &state);
        }
    }
}
END_TEST

START_TEST(the_checksum_is_zlibs_even_where_its_sums_are_largest)
{
    enum { NBYTES = 200000 };
    g_autofree uint8_t *bytes = memset(g_malloc(NBYTES), 0xff, NBYTES);
    uint64_t state = 0;
    isa_choose(isa_supported(_i) ? _i : 0);
    for (int round = 0; round < 200; round++) {
        int first = random_between(&state, 0, 99), nbytes = random_between(&state, 0, NBYTES - 100);
        uint32_t before = round % 2 ? 0xfff0fff0 : 1;
        ck_assert_uint_eq(adler_extend(before, bytes + first, nbytes),
                          adler32(before, bytes + first, nbytes));
        for (int i = 0; i < 10 * round; i++)
            bytes[random_between(&state, 0, NBYTES - 1)] = random_bits(&state);
    }
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_stream_whole_or_damaged_is_inflated_as_zlib_does, 0, ISA_COUNT);
    tcase_add_loop_test(tests, the_checksum_is_zlibs_even_where_its_sums_are_largest, 0, ISA_COUNT);
}
