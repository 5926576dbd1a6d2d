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
    {"a camera raw file (CR3)", 4, MARK("ftypcrx"), NULL},
    {"a camera raw file (CR2)", 8, MARK("CR\2"), NULL},
    {"a camera raw file (CRW)", 6, MARK("HEAPCCDR"), NULL},
    {"a camera raw file (RAF)", 0, MARK("FUJIFILMCCD-RAW"), NULL},
    {"a camera raw file (ORF)", 0, MARK("IIRO"), NULL},
    {"a camera raw file (ORF)", 0, MARK("IIRS"), NULL},
    {"a camera raw file (RW2)", 0, MARK("IIU\0"), NULL},
    {"an MP4 or QuickTime video", 4, MARK("ftyp"), NULL},
    {"a WebM or Matroska video", 0, MARK("\x1a\x45\xdf\xa3"), NULL},
    {"XCF", 0, MARK("gimp xcf"), NULL},
    {"JPEG 2000", 4, MARK("jP  \r\n"), NULL},
    {"JPEG 2000", 0, MARK("\xff\x4f\xff\x51"), NULL},
    {"PDF", 0, MARK("%PDF-"), NULL},
    {"PostScript (EPS)", 0, MARK("%!PS"), NULL},
    {"ICNS", 0, MARK("icns"), NULL},
    {"KTX2", 0, MARK("\xabKTX 20"), NULL},
    {"Basis", 0, MARK("sB"), NULL},
    {"KTX", 0, MARK("\xabKTX"), NULL},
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
    return "XML";
}

const char *foreign_format_name(const uint8_t *bytes, size_t nbytes)
{
    for (int i = 0; i < COUNT_OF(signatures); i++) {
        if (matches(&signatures[i], bytes, nbytes))
            return signatures[i].name;
    }
    return markup_name(bytes, nbytes);
}
