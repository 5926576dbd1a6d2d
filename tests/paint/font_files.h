/* Font files for tests, made from the installed Noto fonts. They are called Zoto where those are Noto. */
#pragma once

#include <fontconfig/fontconfig.h>
#include <hb.h>
#include <zlib.h>

#include "tests/support/scratch.h"
#include "tests/support/suite.h"

/* The caller frees it. */
static inline char *path_of_family(const char *family, unsigned *index)
{
    FcPattern *wanted =
        FcPatternBuild(NULL, FC_FAMILY, FcTypeString, family, FC_STYLE, FcTypeString, "Regular", NULL);
    FcPattern *font = FcFontMatch(NULL, wanted, &(FcResult){0});
    char *path;
    ck_assert(FcPatternGetString(font, FC_FILE, 0, (FcChar8 **)&path) == FcResultMatch);
    ck_assert(FcPatternGetInteger(font, FC_INDEX, 0, (int *)index) == FcResultMatch);
    path = g_strdup(path);
    FcPatternDestroy(font);
    FcPatternDestroy(wanted);
    return path;
}

static inline GString *renamed_font(const char *family)
{
    g_autofree char *path = path_of_family(family, &(unsigned){0});
    char *bytes;
    size_t nbytes;
    ck_assert(g_file_get_contents(path, &bytes, &nbytes, NULL));
    for (char *at = bytes; (at = memmem(at, bytes + nbytes - at, "N\0o\0t\0o\0", 8));)
        *at = 'Z';
    GString *file = g_string_new_len(bytes, (gssize)nbytes);
    g_free(bytes);
    return file;
}

/* Appends big-endian numbers of 16 bits. */
#define PUT(file, ...) \
    put_shorts(file, (const unsigned[]){__VA_ARGS__}, sizeof(unsigned[]){__VA_ARGS__} / sizeof(unsigned))
#define LONG(value) (unsigned)(value) >> 16, (unsigned)(value)&0xffff

static inline GString *put_shorts(GString *file, const unsigned *numbers, size_t count)
{
    file = file ? file : g_string_new("");
    for (size_t i = 0; i < count; i++)
        g_string_append_len(file, ((char[]){(char)(numbers[i] >> 8), (char)numbers[i]}), 2);
    return file;
}

static inline hb_face_t *tables_of(const GString *file)
{
    hb_blob_t *blob = hb_blob_create(file->str, (unsigned)file->len, HB_MEMORY_MODE_DUPLICATE, NULL, NULL);
    hb_face_t *tables = hb_face_create(blob, 0);
    hb_blob_destroy(blob);
    return tables;
}

static inline unsigned glyph_of(const GString *file, gunichar character)
{
    hb_face_t *tables = tables_of(file);
    hb_font_t *font = hb_font_create(tables);
    hb_codepoint_t glyph;
    ck_assert(hb_font_get_nominal_glyph(font, character, &glyph));
    hb_font_destroy(font);
    hb_face_destroy(tables);
    return glyph;
}

static inline unsigned table_count(const GString *file)
{
    return (uint8_t)file->str[5];
}

/* Field 0 is the tag, then come the checksum, the offset and the length. */
static inline uint32_t table_field(const GString *file, size_t table, size_t field)
{
    uint32_t number;
    memcpy(&number, file->str + 12 + 16 * table + 4 * field, sizeof number);
    return GUINT32_FROM_BE(number);
}

static inline void add_to_builder(hb_face_t *builder, hb_tag_t tag, const char *bytes, size_t nbytes)
{
    hb_blob_t *blob = hb_blob_create(bytes, (unsigned)nbytes, HB_MEMORY_MODE_DUPLICATE, NULL, NULL);
    hb_face_builder_add_table(builder, tag, blob);
    hb_blob_destroy(blob);
}

/* Adds or replaces a table, which it frees. */
static inline void set_table(GString *file, const char *name, GString *table)
{
    hb_face_t *builder = hb_face_builder_create();
    hb_tag_t tag = hb_tag_from_string(name, -1);
    add_to_builder(builder, tag, table->str, table->len);
    for (unsigned i = 0; i < table_count(file); i++) {
        if (table_field(file, i, 0) != tag)
            add_to_builder(builder, table_field(file, i, 0), file->str + table_field(file, i, 2),
                           table_field(file, i, 3));
    }
    hb_blob_t *built = hb_face_reference_blob(builder);
    g_string_append_len(g_string_truncate(file, 0), hb_blob_get_data(built, NULL), hb_blob_get_length(built));
    hb_blob_destroy(built);
    hb_face_destroy(builder);
    g_string_free(table, TRUE);
}

static inline size_t padded(size_t nbytes)
{
    return (nbytes + 3) & ~(size_t)3;
}

static inline size_t unpacked_nbytes(const GString *plain)
{
    size_t nbytes = 12;
    for (unsigned i = 0; i < table_count(plain); i++)
        nbytes += 16 + padded(table_field(plain, i, 3));
    return nbytes;
}

static inline void pad(GString *file)
{
    g_string_append_len(file, "\0\0\0", (gssize)(padded(file->len) - file->len));
}

static inline GString *as_woff(const GString *plain)
{
    GString *directory = g_string_new(""), *data = g_string_new("");
    size_t start = 44 + 20 * (size_t)table_count(plain);
    for (unsigned i = 0; i < table_count(plain); i++) {
        const char *table = plain->str + table_field(plain, i, 2);
        char packed[1 << 16];
        uLongf nbytes = table_field(plain, i, 3), packed_nbytes = sizeof packed;
        bool shrank = compress((Bytef *)packed, &packed_nbytes, (const Bytef *)table, nbytes) == Z_OK &&
                      packed_nbytes < nbytes;
        PUT(directory, LONG(table_field(plain, i, 0)), LONG(start + data->len),
            LONG(shrank ? packed_nbytes : nbytes), LONG(nbytes), LONG(table_field(plain, i, 1)));
        pad(g_string_append_len(data, shrank ? packed : table, (gssize)(shrank ? packed_nbytes : nbytes)));
    }
    GString *file = PUT(g_string_new("wOFF"), 1, 0, LONG(start + data->len), table_count(plain), 0,
                        LONG(unpacked_nbytes(plain)), 1, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0);
    g_string_append_len(g_string_append_len(file, directory->str, (gssize)directory->len), data->str,
                        (gssize)data->len);
    g_string_free(directory, TRUE);
    g_string_free(data, TRUE);
    return file;
}

/* For a font under 64 KiB. Its tables are not transformed, and its Brotli stream is one stored block. */
static inline GString *as_woff2(const GString *plain)
{
    GString *body = g_string_new(""), *data = g_string_new("");
    for (unsigned i = 0; i < table_count(plain); i++) {
        uint32_t tag = table_field(plain, i, 0), nbytes = table_field(plain, i, 3);
        bool outlines = tag == HB_TAG('g', 'l', 'y', 'f') || tag == HB_TAG('l', 'o', 'c', 'a');
        PUT(g_string_append_c(body, outlines ? '\xff' : '\x3f'), LONG(tag));
        for (int shift = 14; shift >= 0; shift -= 7) {
            if (nbytes >> shift || shift == 0)
                g_string_append_c(body, (char)((nbytes >> shift & 0x7f) | (shift ? 0x80 : 0)));
        }
        g_string_append_len(data, plain->str + table_field(plain, i, 2), nbytes);
    }
    ck_assert_uint_le(data->len, 1 << 16);
    size_t header = (data->len - 1) << 4 | 1 << 20;
    g_string_append_len(body, ((char[]){(char)header, (char)(header >> 8), (char)(header >> 16)}), 3);
    pad(g_string_append_c(g_string_append_len(body, data->str, (gssize)data->len), 3));
    GString *file =
        PUT(g_string_new("wOF2"), 1, 0, LONG(48 + body->len), table_count(plain), 0,
            LONG(unpacked_nbytes(plain)), LONG(data->len + 4), 1, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0);
    g_string_append_len(file, body->str, (gssize)body->len);
    g_string_free(body, TRUE);
    g_string_free(data, TRUE);
    return file;
}
