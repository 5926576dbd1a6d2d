#include "core/paint/text/font_file.h"

#include <errno.h>
#include <fcntl.h>
#include <fontconfig/fcfreetype.h>
#include <ft2build.h>
#include <hb-ot.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>
#include FT_TRUETYPE_TABLES_H

enum { START_NBYTES = 4096, MAX_FONT_NBYTES = 512 << 20, MAX_COLLECTION_FONTS = 256 };

struct contents {
    char *bytes;
    size_t nbytes, file_nbytes;
};

static bool read_from(int descriptor, size_t most_nbytes, struct contents *contents)
{
    struct stat status;
    if (fstat(descriptor, &status) != 0)
        return false;
    size_t wanted = S_ISREG(status.st_mode) ? MIN((size_t)status.st_size, most_nbytes) : 0;
    *contents = (struct contents){g_try_malloc(wanted + 1), 0, (size_t)status.st_size};
    ssize_t count = contents->bytes ? 1 : -1;
    while (count > 0 && contents->nbytes < wanted) {
        count = read(descriptor, contents->bytes + contents->nbytes, wanted - contents->nbytes);
        contents->nbytes += (size_t)MAX(count, 0);
    }
    if (count < 0)
        g_free(contents->bytes);
    return count >= 0;
}

static bool read_contents(const char *path, size_t most_nbytes, struct contents *contents)
{
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0)
        return false;
    bool ok = read_from(descriptor, most_nbytes, contents);
    close(descriptor);
    return ok;
}

static uint64_t hash_of(const struct contents *contents, bool whole)
{
    return XXH3_64bits_withSeed(contents->bytes,
                                whole ? contents->nbytes : MIN(contents->nbytes, START_NBYTES),
                                contents->file_nbytes);
}

/* Zero past the end. */
static uint32_t number_at(const struct contents *contents, size_t offset)
{
    uint32_t number = 0;
    if (offset + sizeof number <= contents->nbytes)
        memcpy(&number, contents->bytes + offset, sizeof number);
    return GUINT32_FROM_BE(number);
}

static bool is_packed(const struct contents *contents)
{
    uint32_t tag = number_at(contents, 0);
    return tag == HB_TAG('w', 'O', 'F', 'F') || tag == HB_TAG('w', 'O', 'F', '2');
}

static bool is_collection(const struct contents *contents)
{
    return number_at(contents, 0) == HB_TAG('t', 't', 'c', 'f');
}

/* HarfBuzz reads no bitmap or Type 1 fonts, though Fontconfig lists them. */
static bool is_font(const struct contents *contents)
{
    uint32_t tag = number_at(contents, 0);
    return contents->file_nbytes <= MAX_FONT_NBYTES &&
           (tag == 0x10000 || tag == HB_TAG('O', 'T', 'T', 'O') || tag == HB_TAG('t', 'r', 'u', 'e') ||
            is_collection(contents) || is_packed(contents));
}

static unsigned font_count(const struct contents *contents)
{
    return is_collection(contents) ? MIN(number_at(contents, 8), MAX_COLLECTION_FONTS) : 1;
}

/* Both libraries pass over a table that is cut short, so a file that is still being copied would draw blanks.
 */
static bool is_whole(const struct contents *contents)
{
    for (size_t font = 0; font < font_count(contents); font++) {
        size_t start = is_collection(contents) ? number_at(contents, 12 + 4 * font) : 0;
        size_t end = start + 12 + 16 * (size_t)(number_at(contents, start + 4) >> 16);
        if (end > contents->nbytes)
            return false;
        for (size_t at = start + 12; at < end; at += 16) {
            if ((size_t)number_at(contents, at + 8) + number_at(contents, at + 12) > contents->nbytes)
                return false;
        }
    }
    return true;
}

/* FreeType unpacks a web font when it opens it, and takes the tag 0 to mean all of the result. */
static struct contents unpacked(const struct contents *packed)
{
    struct contents plain = {0};
    FT_Library library;
    if (FT_Init_FreeType(&library) != 0)
        return plain;
    FT_Face face;
    FT_ULong nbytes = 0;
    if (FT_New_Memory_Face(library, (const FT_Byte *)packed->bytes, (FT_Long)packed->nbytes, 0, &face) == 0 &&
        FT_Load_Sfnt_Table(face, 0, 0, NULL, &nbytes) == 0 && nbytes <= MAX_FONT_NBYTES &&
        (plain.bytes = g_try_malloc(nbytes)) &&
        FT_Load_Sfnt_Table(face, 0, 0, (FT_Byte *)plain.bytes, &nbytes) == 0)
        plain.nbytes = nbytes;
    FT_Done_FreeType(library);
    return plain;
}

/* Takes the contents. The blob is empty unless they are a whole font. */
static hb_blob_t *blob_of(struct contents contents)
{
    if (is_packed(&contents)) {
        struct contents plain = unpacked(&contents);
        g_free(contents.bytes);
        contents = plain;
    }
    return hb_blob_create(contents.bytes, is_whole(&contents) ? (unsigned)contents.nbytes : 0,
                          HB_MEMORY_MODE_READONLY, contents.bytes, g_free);
}

hb_blob_t *font_file_load(const struct font_file *file)
{
    struct contents contents;
    if (!read_contents(file->path, MAX_FONT_NBYTES, &contents))
        return NULL;
    if (hash_of(&contents, file->hashed_whole) == file->hash)
        return blob_of(contents);
    g_free(contents.bytes);
    return NULL;
}

static char **families_of(const FcPattern *pattern)
{
    GPtrArray *families = g_ptr_array_new();
    FcChar8 *name;
    for (int i = 0; FcPatternGetString(pattern, FC_FAMILY, i, &name) == FcResultMatch; i++)
        g_ptr_array_add(families, g_utf8_make_valid((const char *)name, -1));
    g_ptr_array_add(families, NULL);
    return (char **)g_ptr_array_free(families, FALSE);
}

static int integer_of(const FcPattern *pattern, const char *property, int otherwise)
{
    int value;
    return FcPatternGetInteger(pattern, property, 0, &value) == FcResultMatch ? value : otherwise;
}

void font_file_add(struct font_file *file, const FcPattern *pattern)
{
    /* The high half of an index names an instance of a variable font, which is listed as a whole too. */
    int index = integer_of(pattern, FC_INDEX, 0);
    FcCharSet *characters;
    if (index >> 16 != 0 || FcPatternGetCharSet(pattern, FC_CHARSET, 0, &characters) != FcResultMatch)
        return;
    FcBool coloured = FcFalse, variable = FcFalse;
    FcPatternGetBool(pattern, FC_VARIABLE, 0, &variable);
    FcPatternGetBool(pattern, FC_COLOR, 0, &coloured);
    struct font font = {.file = file,
                        .index = (unsigned)index,
                        .families = families_of(pattern),
                        .characters = FcCharSetCopy(characters),
                        .slant = integer_of(pattern, FC_SLANT, FC_SLANT_ROMAN),
                        .width = integer_of(pattern, FC_WIDTH, FC_WIDTH_NORMAL),
                        .coloured = coloured,
                        .variable = variable};
    font.lightest = font.heaviest = integer_of(pattern, FC_WEIGHT, FC_WEIGHT_REGULAR);
    FcRange *weights;
    if (FcPatternGetRange(pattern, FC_WEIGHT, 0, &weights) == FcResultMatch)
        FcRangeGetDouble(weights, &font.lightest, &font.heaviest);
    g_array_append_val(file->fonts, font);
}

/* Fontconfig has described only the default instance. */
static void add_axes(FcPattern *pattern, hb_blob_t *blob, unsigned index)
{
    hb_face_t *tables = hb_face_create(blob, index);
    FcPatternDel(pattern, FC_VARIABLE);
    FcPatternAddBool(pattern, FC_VARIABLE, hb_ot_var_has_data(tables));
    hb_ot_var_axis_info_t axis;
    if (hb_ot_var_find_axis_info(tables, HB_OT_TAG_VAR_AXIS_WEIGHT, &axis)) {
        FcRange *range = FcRangeCreateDouble(FcWeightFromOpenTypeDouble(axis.min_value),
                                             FcWeightFromOpenTypeDouble(axis.max_value));
        FcPatternDel(pattern, FC_WEIGHT);
        FcPatternAddRange(pattern, FC_WEIGHT, range);
        FcRangeDestroy(range);
    }
    hb_face_destroy(tables);
}

static void add_fonts(struct font_file *file, hb_blob_t *blob)
{
    FT_Library library;
    if (FT_Init_FreeType(&library) != 0)
        return;
    unsigned nbytes;
    const FT_Byte *bytes = (const FT_Byte *)hb_blob_get_data(blob, &nbytes);
    for (unsigned i = 0; i < MIN(hb_face_count(blob), MAX_COLLECTION_FONTS); i++) {
        FT_Face face;
        if (FT_New_Memory_Face(library, bytes, nbytes, i, &face) != 0)
            continue;
        FcPattern *pattern = FcFreeTypeQueryFace(face, (const FcChar8 *)file->path, i, NULL);
        if (pattern) {
            add_axes(pattern, blob, i);
            font_file_add(file, pattern);
            FcPatternDestroy(pattern);
        }
        FT_Done_Face(face);
    }
    FT_Done_FreeType(library);
}

static void clear_font(void *item)
{
    struct font *font = item;
    g_strfreev(font->families);
    FcCharSetDestroy(font->characters);
}

static struct font_file *new_file(const char *path, const struct contents *contents, bool whole)
{
    struct font_file *file = g_new(struct font_file, 1);
    *file = (struct font_file){g_strdup(path), hash_of(contents, whole), whole,
                               g_array_new(FALSE, FALSE, sizeof(struct font)), .holders = 1};
    g_array_set_clear_func(file->fonts, clear_font);
    return file;
}

/* Only the start is read of a file that is no font. */
static bool read_font(const char *path, size_t most_nbytes, struct contents *contents)
{
    if (!read_contents(path, START_NBYTES, contents))
        return false;
    bool wanted = is_font(contents);
    if (wanted && most_nbytes == START_NBYTES)
        return true;
    g_free(contents->bytes);
    errno = ENOEXEC;
    return wanted && read_contents(path, most_nbytes, contents);
}

struct font_file *font_file_indexed(const char *path)
{
    struct contents start;
    if (!read_font(path, START_NBYTES, &start))
        return NULL;
    struct font_file *file = new_file(path, &start, false);
    g_free(start.bytes);
    return file;
}

struct font_file *font_file_read(const char *path)
{
    struct contents contents;
    if (!read_font(path, MAX_FONT_NBYTES, &contents))
        return NULL;
    struct font_file *file = new_file(path, &contents, true);
    hb_blob_t *blob = blob_of(contents);
    add_fonts(file, blob);
    hb_blob_destroy(blob);
    return file;
}

struct font_file *font_file_hold(struct font_file *file)
{
    file->holders++;
    return file;
}

void font_file_release(void *held)
{
    struct font_file *file = held;
    if (!file || --file->holders > 0)
        return;
    g_free(file->path);
    g_array_unref(file->fonts);
    g_free(file);
}
