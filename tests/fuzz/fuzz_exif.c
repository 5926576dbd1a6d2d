#include <stdlib.h>

#include "core/codec/codec.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t nbytes);

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t nbytes)
{
    int orientation = exif_orientation(bytes, nbytes);
    if (orientation < 1 || orientation > 8)
        abort();
    return 0;
}
