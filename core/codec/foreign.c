#include "core/codec/foreign.h"

#include <ctype.h>
#include <stdbool.h>
#include <string.h>

#include "core/runtime/numbers.h"

#define MARK(literal) literal, sizeof(literal) - 1

/* The first match wins. `mark` lies at `offset`, and `also`, if given, within the file's first bytes. */
static const struct signature {
    const char *name;
    size_t offset;
    const char *mark;
    size_t mark_nbytes;
    const char *also;
} signatures[] = {
    {"AVIF", 4, MARK("ftyp"), "avi"},
    {"HEIC", 4, MARK("ftyp"), "hei"},
    {"HEIC", 4, MARK("ftyp"), "hev"},
    {"HEIF", 4, MARK("ftyp"), "mif1"},
    {"a camera raw file (CR3)", 4, MARK("ftypcrx"), NULL},
    {"an MP4 or QuickTime video", 4, MARK("ftyp"), NULL},
    {"a WebM or Matroska video", 0, MARK("\x1a\x45\xdf\xa3"), NULL},
    {"TIFF (or a camera raw file)", 0, MARK("II*\0"), NULL},
    {"TIFF (or a camera raw file)", 0, MARK("MM\0*"), NULL},
    {"BigTIFF", 0, MARK("II+\0"), NULL},
    {"BigTIFF", 0, MARK("MM\0+"), NULL},
    {"BMP", 0, MARK("BM"), NULL},
    {"PSD", 0, MARK("8BPS"), NULL},
    {"XCF", 0, MARK("gimp xcf"), NULL},
    {"JPEG XL", 0, MARK("\xff\x0a"), NULL},
    {"JPEG XL", 4, MARK("JXL \r\n"), NULL},
    {"JPEG 2000", 4, MARK("jP  \r\n"), NULL},
    {"JPEG 2000", 0, MARK("\xff\x4f\xff\x51"), NULL},
    {"PDF", 0, MARK("%PDF-"), NULL},
    {"PostScript (EPS)", 0, MARK("%!PS"), NULL},
    {"ICO", 0, MARK("\0\0\1\0"), NULL},
    {"ICNS", 0, MARK("icns"), NULL},
    {"DDS", 0, MARK("DDS "), NULL},
    {"KTX", 0, MARK("\xabKTX"), NULL},
    {"OpenEXR", 0, MARK("\x76\x2f\x31\x01"), NULL},
    {"Radiance HDR", 0, MARK("#?RADIANCE"), NULL},
    {"QOI", 0, MARK("qoif"), NULL},
    {"OpenRaster", 0, MARK("PK\3\4"), "openraster"},
    {"a ZIP archive", 0, MARK("PK\3\4"), NULL},
    {"compressed with gzip", 0, MARK("\x1f\x8b"), NULL},
    {"a Git LFS pointer", 0, MARK("version https://git-lfs"), NULL},
    {"an image encoded in base64 once too often", 0, MARK("iVBORw0KGg"), NULL},
    {"an image encoded in base64 once too often", 0, MARK("/9j/"), NULL},
    {"the text of a data: URI", 0, MARK("data:"), NULL},
};

enum { BRANDS_NBYTES = 64, MARKUP_NBYTES = 4096 };

static bool matches(const struct signature *signature, const uint8_t *bytes, size_t nbytes)
{
    if (nbytes < signature->offset + signature->mark_nbytes ||
        memcmp(bytes + signature->offset, signature->mark, signature->mark_nbytes) != 0)
        return false;
    return !signature->also ||
           memmem(bytes, MIN(nbytes, BRANDS_NBYTES), signature->also, strlen(signature->also));
}

static const char *markup_name(const uint8_t *bytes, size_t nbytes)
{
    char start[MARKUP_NBYTES + 1] = {0};
    memcpy(start, bytes, MIN(nbytes, MARKUP_NBYTES));
    const char *text = start + (strncmp(start, "\xef\xbb\xbf", 3) == 0 ? 3 : 0);
    while (isspace((unsigned char)*text))
        text++;
    if (*text == '{' && strstr(text, "\":"))
        return "JSON";
    if (*text != '<')
        return NULL;
    if (strcasestr(text, "<html") || strcasestr(text, "<!doctype html"))
        return "an HTML page";
    return strstr(text, "<svg") ? "SVG" : "XML";
}

/* TGA starts with no mark; its second version ends with one. */
static bool is_tga(const uint8_t *bytes, size_t nbytes)
{
    static const char footer[] = "TRUEVISION-XFILE.";
    return nbytes >= sizeof footer && memcmp(bytes + nbytes - sizeof footer, footer, sizeof footer) == 0;
}

const char *foreign_format_name(const uint8_t *bytes, size_t nbytes)
{
    if (is_tga(bytes, nbytes))
        return "TGA";
    for (int i = 0; i < COUNT_OF(signatures); i++) {
        if (matches(&signatures[i], bytes, nbytes))
            return signatures[i].name;
    }
    return markup_name(bytes, nbytes);
}
