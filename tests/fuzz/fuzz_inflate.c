/* The inflater against zlib. The input is a stream as it is, or else seeds a real one, which is damaged. */
#include <zlib.h>

#include "core/simd/isa.h"
#include "tests/support/made_deflate.h"
#include "tests/support/suite.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t nbytes);

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t nbytes)
{
    uint64_t state = crc32(0, bytes, nbytes);
    enum isa isa = random_bits(&state) % ISA_COUNT;
    isa_choose(isa_supported(isa) ? isa : 0);
    g_assert_null(inflaters_disagreement(bytes, nbytes, &state));

    g_autoptr(GByteArray) stream = random_deflate(bytes, nbytes, &state);
    if (random_bits(&state) % 4)
        damage_deflate(stream, &state);
    g_assert_null(inflaters_disagreement(stream->data, stream->len, &state));
    return 0;
}
