/* The layouts are those of the OpenType specification, and of Adobe's Technical Note 5176 for CFF. */
#include "core/paint/text/tables.h"

#include <glib.h>

/* A damaged font may have components that contain themselves, or any number of strikes. */
enum { MAX_COMPONENTS = 2048, MAX_STRIKES = 32 };

static size_t number(const struct font_tables *tables, size_t offset, size_t width)
{
    return font_bytes_number(tables->bytes, offset, width);
}

static struct byte_range table_tagged(const struct font_tables *tables, hb_tag_t tag)
{
    for (size_t at = tables->directory.start; at < tables->directory.end; at += 16) {
        if (number(tables, at, 4) == tag) {
            size_t start = number(tables, at + 8, 4);
            return (struct byte_range){start, start + number(tables, at + 12, 4)};
        }
    }
    return (struct byte_range){0};
}

static struct byte_range table_named(const struct font_tables *tables, const char *name)
{
    return table_tagged(tables, hb_tag_from_string(name, -1));
}

static bool is_empty(struct byte_range range)
{
    return range.end <= range.start;
}

bool font_tables_have(const struct font_tables *tables, const char *name)
{
    return !is_empty(table_named(tables, name));
}

static bool fetch(const struct font_tables *tables, struct byte_range range)
{
    return is_empty(range) || font_bytes_fetch(tables->bytes, range.start, range.end - range.start);
}

/* The data of the glyphs from `first` up to `end`. */
static struct byte_range data_of(const struct font_tables *tables, const struct offsets *offsets,
                                 size_t first, size_t end)
{
    if (offsets->count == 0 || end > offsets->count)
        return (struct byte_range){0};
    return (struct byte_range){
        offsets->base + offsets->unit * number(tables, offsets->at + first * offsets->width, offsets->width),
        offsets->base + offsets->unit * number(tables, offsets->at + end * offsets->width, offsets->width)};
}

static struct byte_range all_data_of(const struct font_tables *tables, const struct offsets *offsets)
{
    return data_of(tables, offsets, 0, offsets->count);
}

/* Finding the glyphs */

/* An INDEX counts its offsets from the byte before its data. */
static struct offsets cff_index_at(const struct font_tables *tables, size_t at)
{
    size_t count = number(tables, at, 2), width = MIN(number(tables, at + 2, 1), 4);
    return (struct offsets){at + 3, width, count, at + 2 + (count + 1) * width, 1};
}

/* The length of the DICT's operator or operand that starts at `at`. */
static size_t cff_token_nbytes(const struct font_tables *tables, size_t at, size_t end)
{
    enum { ESCAPE = 12, SHORT = 28, LONG = 29, REAL = 30, FIRST_OF_TWO_BYTES = 247 };
    size_t first = number(tables, at, 1), last = at + 1;
    if (first != REAL)
        return first == SHORT                                   ? 3
               : first == LONG                                  ? 5
               : first == ESCAPE || first >= FIRST_OF_TWO_BYTES ? 2
                                                                : 1;
    while (last < end && (number(tables, last, 1) & 0xf) != 0xf)
        last++;
    return last + 1 - at;
}

/*
 * Only in a CID-keyed font, as large ones are: in others a glyph may be made of two more. An offset too small
 * to be written in 16 or 32 bits is not looked for, so such a font is fetched whole.
 */
static struct offsets find_charstrings(const struct font_tables *tables)
{
    enum { CHARSTRINGS = 17, SHORT = 28, LONG = 29, REGISTRY = 12 << 8 | 30 };
    struct byte_range cff = table_named(tables, "CFF ");
    if (is_empty(cff))
        return (struct offsets){0};
    struct offsets names = cff_index_at(tables, cff.start + number(tables, cff.start + 2, 1));
    struct offsets dicts = cff_index_at(tables, all_data_of(tables, &names).end);
    struct byte_range dict = data_of(tables, &dicts, 0, 1);
    bool cid_keyed = false;
    for (size_t at = dict.start, end = MIN(dict.end, cff.end), operand = 0, nbytes; at < end; at += nbytes) {
        size_t first = number(tables, at, 1);
        if (first == CHARSTRINGS && cid_keyed && operand > 0)
            return cff_index_at(tables, cff.start + operand);
        nbytes = cff_token_nbytes(tables, at, end);
        cid_keyed |= number(tables, at, 2) == REGISTRY;
        operand = first == SHORT || first == LONG ? number(tables, at + 1, nbytes - 1) : 0;
    }
    return (struct offsets){0};
}

/* Without HVAR, HarfBuzz takes a variable font's advances from its outlines. */
static struct offsets find_outlines(const struct font_tables *tables)
{
    if (!font_tables_have(tables, "glyf") ||
        (font_tables_have(tables, "fvar") && !font_tables_have(tables, "HVAR")))
        return (struct offsets){0};
    struct byte_range loca = table_named(tables, "loca");
    size_t width = number(tables, table_named(tables, "head").start + 50, 2) ? 4 : 2;
    return (struct offsets){loca.start, width, MAX((loca.end - loca.start) / width, 1) - 1,
                            table_named(tables, "glyf").start, 4 / width};
}

static struct offsets find_variations(const struct font_tables *tables)
{
    size_t gvar = table_named(tables, "gvar").start;
    if (!gvar || tables->outlines.count == 0 || number(tables, gvar + 8, 4) > number(tables, gvar + 16, 4))
        return (struct offsets){0};
    size_t width = number(tables, gvar + 14, 2) & 1 ? 4 : 2;
    return (struct offsets){gvar + 20, width, number(tables, gvar + 12, 2),
                            gvar + number(tables, gvar + 16, 4), 4 / width};
}

static void find_glyphs(struct font_tables *tables)
{
    tables->bitmaps = table_named(tables, "CBDT");
    /* These make glyphs of other glyphs, which HarfBuzz then reads unasked. */
    if (font_tables_have(tables, "COLR") || font_tables_have(tables, "VARC"))
        return;
    tables->charstrings = find_charstrings(tables);
    tables->outlines = find_outlines(tables);
    tables->variations = find_variations(tables);
}

bool font_tables_are_partial(const struct font_tables *tables)
{
    return tables->charstrings.count > 0 || tables->outlines.count > 0 || !is_empty(tables->bitmaps);
}

/* Fetching them */

static void fetch_outline(const struct font_tables *tables, size_t glyph, int *components_left)
{
    enum { WORD_ARGUMENTS = 0x1, ONE_SCALE = 0x8, MORE = 0x20, TWO_SCALES = 0x40, MATRIX = 0x80 };
    struct byte_range outline = data_of(tables, &tables->outlines, glyph, glyph + 1);
    fetch(tables, outline);
    fetch(tables, data_of(tables, &tables->variations, glyph, glyph + 1));
    bool more = !is_empty(outline) && (int16_t)number(tables, outline.start, 2) < 0;
    for (size_t at = outline.start + 10; more && at < outline.end && --*components_left > 0;) {
        size_t flags = number(tables, at, 2);
        fetch_outline(tables, number(tables, at + 2, 2), components_left);
        at += flags & WORD_ARGUMENTS ? 8 : 6;
        at += flags & ONE_SCALE ? 2 : flags & TWO_SCALES ? 4 : flags & MATRIX ? 8 : 0;
        more = flags & MORE;
    }
}

/* HarfBuzz reads only the index formats 1 and 3, whose offsets have 32 and 16 bits. */
static void fetch_bitmap_of_strike(const struct font_tables *tables, struct byte_range cblc, size_t strike,
                                   size_t glyph)
{
    size_t list = cblc.start + number(tables, strike, 4);
    size_t end = MIN(list + 8 * number(tables, strike + 8, 4), cblc.end);
    for (size_t record = list; record < end; record += 8) {
        size_t first = number(tables, record, 2), last = number(tables, record + 2, 2);
        if (glyph < first || glyph > last)
            continue;
        size_t index = list + number(tables, record + 4, 4);
        struct offsets offsets = {index + 8, number(tables, index, 2) == 1 ? 4 : 2, last + 1 - first,
                                  tables->bitmaps.start + number(tables, index + 4, 4), 1};
        fetch(tables, data_of(tables, &offsets, glyph - first, glyph - first + 1));
        return;
    }
}

static void fetch_bitmaps(const struct font_tables *tables, size_t glyph)
{
    struct byte_range cblc = table_named(tables, "CBLC");
    for (size_t i = 0; i < MIN(number(tables, cblc.start + 4, 4), MAX_STRIKES); i++)
        fetch_bitmap_of_strike(tables, cblc, cblc.start + 8 + 48 * i, glyph);
}

bool font_tables_fetch_glyph(const struct font_tables *tables, unsigned glyph)
{
    fetch(tables, data_of(tables, &tables->charstrings, glyph, (size_t)glyph + 1));
    fetch_outline(tables, glyph, &(int){MAX_COMPONENTS});
    if (!is_empty(tables->bitmaps))
        fetch_bitmaps(tables, glyph);
    return !tables->bytes->failure;
}

/* Serving HarfBuzz */

static struct byte_range left_out_of(const struct font_tables *tables, hb_tag_t tag)
{
    enum { VERSION_NBYTES = 4 };
    switch (tag) {
    case HB_TAG('C', 'F', 'F', ' '):
        return all_data_of(tables, &tables->charstrings);
    case HB_TAG('g', 'l', 'y', 'f'):
        return all_data_of(tables, &tables->outlines);
    case HB_TAG('g', 'v', 'a', 'r'):
        return all_data_of(tables, &tables->variations);
    case HB_TAG('C', 'B', 'D', 'T'):
        return (struct byte_range){tables->bitmaps.start + VERSION_NBYTES, tables->bitmaps.end};
    default:
        return (struct byte_range){0};
    }
}

static hb_blob_t *on_table(hb_face_t *face, hb_tag_t tag, void *context)
{
    (void)face;
    const struct font_tables *tables = context;
    struct byte_range table = table_tagged(tables, tag), gap = left_out_of(tables, tag);
    if (is_empty(gap) || gap.start < table.start || gap.end > table.end)
        gap = (struct byte_range){table.end, table.end};
    if (is_empty(table) || table.end > tables->bytes->nbytes ||
        !fetch(tables, (struct byte_range){table.start, gap.start}) ||
        !fetch(tables, (struct byte_range){gap.end, table.end}))
        return NULL;
    return hb_blob_create((const char *)tables->bytes->start + table.start,
                          (unsigned)(table.end - table.start), HB_MEMORY_MODE_READONLY, NULL, NULL);
}

struct font_tables *font_tables_create(struct font_bytes *bytes, unsigned index)
{
    struct font_tables *tables = g_new(struct font_tables, 1);
    *tables = (struct font_tables){.face = hb_face_create_for_tables(on_table, tables, NULL), .bytes = bytes};
    if (index < font_bytes_font_count(bytes))
        tables->directory = font_bytes_directory(bytes, index);
    if (bytes->fetched)
        find_glyphs(tables);
    return tables;
}

void font_tables_free(struct font_tables *tables)
{
    hb_face_destroy(tables->face);
    g_free(tables);
}
