#include <string.h>

#include "core/codec/codec.h"

enum { TIFF_HEADER_NBYTES = 8, ENTRY_NBYTES = 12, ORIENTATION_TAG = 0x112, TYPE_LONG = 4 };

struct tiff {
    const uint8_t *bytes;
    size_t nbytes;
    bool big_endian;
};

/* 0 past the end. */
static uint32_t number_at(const struct tiff *tiff, size_t offset, size_t nbytes)
{
    if (offset > tiff->nbytes || nbytes > tiff->nbytes - offset)
        return 0;
    uint32_t value = 0;
    for (size_t i = 0; i < nbytes; i++)
        value = value << 8 | tiff->bytes[offset + (tiff->big_endian ? i : nbytes - 1 - i)];
    return value;
}

int exif_orientation(const uint8_t *bytes, size_t nbytes)
{
    size_t prefix_nbytes = nbytes >= 6 && memcmp(bytes, "Exif", 5) == 0 ? 6 : 0;
    if (nbytes < prefix_nbytes + TIFF_HEADER_NBYTES)
        return 1;
    struct tiff tiff = {bytes + prefix_nbytes, nbytes - prefix_nbytes, bytes[prefix_nbytes] == 'M'};
    if (memcmp(tiff.bytes, tiff.big_endian ? "MM\0*" : "II*\0", 4) != 0)
        return 1;

    size_t directory = number_at(&tiff, 4, 4), entry = directory + 2;
    for (uint32_t left = number_at(&tiff, directory, 2); left > 0 && entry < tiff.nbytes; left--) {
        if (number_at(&tiff, entry, 2) == ORIENTATION_TAG) {
            /* It should be a short, but some editors write a long. */
            uint32_t value = number_at(&tiff, entry + 8, number_at(&tiff, entry + 2, 2) == TYPE_LONG ? 4 : 2);
            return value >= 1 && value <= 8 ? (int)value : 1;
        }
        entry += ENTRY_NBYTES;
    }
    return 1;
}
