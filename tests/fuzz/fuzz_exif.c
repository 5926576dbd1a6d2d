#include "core/codec/codec.h"
#include "tests/fuzz/require.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    int orientation = exif_orientation(data, size);
    REQUIRE(orientation >= 1 && orientation <= 8);
    return 0;
}
