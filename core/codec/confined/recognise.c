#include "core/codec/confined/recognise.h"

#include <string.h>
#define ZLIB_CONST
#include <zlib.h>

#include "core/codec/confined/markup.h"
#include "core/codec/endian.h"
#include "core/runtime/numbers.h"

#define HAS(offset, mark) \
    (nbytes >= (offset) + sizeof(mark) - 1 && memcmp(bytes + (offset), mark, sizeof(mark) - 1) == 0)

/* Of a compressed or UTF-16 file, in which the root is looked for. */
enum { PROLOGUE_NBYTES = 16 << 10 };

static bool is_utf16_svg(const uint8_t *bytes, size_t nbytes)
{
    bool big_endian = HAS(0, "\xfe\xff");
    if (!big_endian && !HAS(0, "\xff\xfe"))
        return false;
    char text[PROLOGUE_NBYTES];
    size_t count = MIN(nbytes / 2 - 1, sizeof text);
    for (size_t i = 0; i < count; i++)
        text[i] = (char)(bytes[2 * i + 3 - big_endian] ? '?' : bytes[2 * i + 2 + big_endian]);
    return find_svg_root(text, count).name;
}

static bool is_plain_svg(const uint8_t *bytes, size_t nbytes)
{
    return (nbytes > 0 && find_svg_root((const char *)bytes, nbytes).name) || is_utf16_svg(bytes, nbytes);
}

bool is_svg(const uint8_t *bytes, size_t nbytes)
{
    if (!HAS(0, "\x1f\x8b"))
        return is_plain_svg(bytes, nbytes);
    uint8_t start[PROLOGUE_NBYTES];
    z_stream stream = {.next_in = bytes,
                       .avail_in = (uInt)MIN(nbytes, 2 * sizeof start),
                       .next_out = start,
                       .avail_out = sizeof start};
    if (inflateInit2(&stream, 16 + MAX_WBITS) != Z_OK)
        return false;
    inflate(&stream, Z_SYNC_FLUSH);
    inflateEnd(&stream);
    return is_plain_svg(start, sizeof start - stream.avail_out);
}

/* `brands` is four letters for each. */
static bool has_brand(const uint8_t *bytes, size_t nbytes, const char *brands)
{
    if (!HAS(4, "ftyp") || !HAS(0, "\0\0\0"))
        return false;
    for (size_t at = 8; at + 4 <= MIN(nbytes, bytes[3]); at += 4)
        for (const char *brand = brands; *brand; brand += 4)
            if (memcmp(bytes + at, brand, 4) == 0)
                return true;
    return false;
}

bool is_avif(const uint8_t *bytes, size_t nbytes)
{
    return has_brand(bytes, nbytes, "avifavis");
}

bool is_heic(const uint8_t *bytes, size_t nbytes)
{
    return has_brand(bytes, nbytes, "heicheixheimheishevchevxmif1") && !is_avif(bytes, nbytes);
}

bool is_jxl(const uint8_t *bytes, size_t nbytes)
{
    return HAS(0, "\xff\x0a") || HAS(4, "JXL \r\n");
}

/* Canon's CR2 says what it is here. Other raw files are found out by their tags. */
bool is_tiff(const uint8_t *bytes, size_t nbytes)
{
    return (HAS(0, "II*\0") || HAS(0, "MM\0*") || HAS(0, "II+\0") || HAS(0, "MM\0+")) && !HAS(8, "CR\2");
}

/* The length of its second header is small. */
bool is_bmp(const uint8_t *bytes, size_t nbytes)
{
    return HAS(0, "BM") && (nbytes < 18 || HAS(15, "\0\0\0"));
}

/* A TGA may start with the same four bytes as a cursor, and then has no count. */
bool is_ico(const uint8_t *bytes, size_t nbytes)
{
    return nbytes >= 6 && (HAS(0, "\0\0\1\0") || HAS(0, "\0\0\2\0")) && little_endian(bytes + 4, 2) > 0 &&
           !HAS(4, "ftyp") && !is_tga(bytes, nbytes);
}

/* TGA has no mark, so every field of its header must be plausible. */
bool is_tga(const uint8_t *bytes, size_t nbytes)
{
    enum { MAPPED = 1, TRUE_COLOUR, GREY, COMPRESSED = 8 };
    if (nbytes < 18 || little_endian(bytes + 12, 2) == 0 || little_endian(bytes + 14, 2) == 0 ||
        bytes[17] >= 0x40 || (bytes[17] & 15) > 8)
        return false;
    int has_map = bytes[1], kind = bytes[2] & ~COMPRESSED, map_bits = bytes[7], bits = bytes[16];
    bool map_is_sound =
        has_map == 1 ? map_bits == 15 || map_bits == 16 || map_bits == 24 || map_bits == 32
                     : has_map == 0 && little_endian(bytes + 3, 2) == 0 && little_endian(bytes + 5, 2) == 0;
    if (kind == TRUE_COLOUR)
        return map_is_sound && (bits == 15 || bits == 16 || bits == 24 || bits == 32);
    return map_is_sound && (kind == GREY || (kind == MAPPED && has_map)) && (bits == 8 || bits == 16);
}

bool is_dds(const uint8_t *bytes, size_t nbytes)
{
    return HAS(0, "DDS ");
}

bool is_psd(const uint8_t *bytes, size_t nbytes)
{
    return HAS(0, "8BPS");
}

bool is_exr(const uint8_t *bytes, size_t nbytes)
{
    return HAS(0, "v/1\1");
}

bool is_hdr(const uint8_t *bytes, size_t nbytes)
{
    return HAS(0, "#?RADIANCE") || HAS(0, "#?RGBE");
}
