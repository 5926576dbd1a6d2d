#include "core/paint/text/font_file.h"

#include <errno.h>
#include <fontconfig/fcfreetype.h>
#include <hb-ot.h>

#include "core/paint/text/tables.h"

struct font_bytes *font_file_load(const struct font_file *file)
{
    struct font_bytes *bytes = font_bytes_open(file->path);
    if (bytes && bytes->stamp == file->stamp && (file->indexed || bytes->hash == file->hash))
        return bytes;
    font_bytes_free(bytes);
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
static void add_axes(FcPattern *pattern, struct font_bytes *bytes, unsigned index)
{
    struct font_tables *tables = font_tables_create(bytes, index);
    FcPatternDel(pattern, FC_VARIABLE);
    FcPatternAddBool(pattern, FC_VARIABLE, hb_ot_var_has_data(tables->face));
    hb_ot_var_axis_info_t axis;
    if (hb_ot_var_find_axis_info(tables->face, HB_OT_TAG_VAR_AXIS_WEIGHT, &axis)) {
        FcRange *range = FcRangeCreateDouble(FcWeightFromOpenTypeDouble(axis.min_value),
                                             FcWeightFromOpenTypeDouble(axis.max_value));
        FcPatternDel(pattern, FC_WEIGHT);
        FcPatternAddRange(pattern, FC_WEIGHT, range);
        FcRangeDestroy(range);
    }
    font_tables_free(tables);
}

/* With no bytes to read it is a seek, for which 0 means success. */
static unsigned long on_read(FT_Stream stream, unsigned long offset, unsigned char *to, unsigned long nbytes)
{
    struct font_bytes *bytes = stream->descriptor.pointer;
    if (nbytes == 0)
        return offset > bytes->nbytes;
    nbytes = MIN(nbytes, bytes->nbytes - MIN(offset, bytes->nbytes));
    if (!font_bytes_fetch(bytes, offset, nbytes))
        return 0;
    memcpy(to, bytes->start + offset, nbytes);
    return nbytes;
}

/* FreeType is given a stream, since it would map a file that it opened itself. */
static void add_fonts(struct font_file *file, struct font_bytes *bytes)
{
    FT_Library library;
    if (FT_Init_FreeType(&library) != 0)
        return;
    for (unsigned i = 0; i < font_bytes_font_count(bytes); i++) {
        FT_StreamRec stream = {.size = bytes->nbytes, .descriptor.pointer = bytes, .read = on_read};
        FT_Face face;
        if (FT_Open_Face(library, &(FT_Open_Args){.flags = FT_OPEN_STREAM, .stream = &stream}, i, &face) != 0)
            continue;
        FcPattern *pattern = FcFreeTypeQueryFace(face, (const FcChar8 *)file->path, i, NULL);
        if (pattern) {
            add_axes(pattern, bytes, i);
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

static struct font_file *new_file(const char *path, uint64_t stamp, uint64_t hash, bool indexed)
{
    struct font_file *file = g_new(struct font_file, 1);
    *file = (struct font_file){
        g_strdup(path), stamp, hash, indexed, g_array_new(FALSE, FALSE, sizeof(struct font)), .holders = 1};
    g_array_set_clear_func(file->fonts, clear_font);
    return file;
}

static void free_file(struct font_file *file)
{
    g_free(file->path);
    g_array_unref(file->fonts);
    g_free(file);
}

struct font_file *font_file_indexed(const char *path)
{
    uint64_t stamp, hash;
    return font_bytes_identify(path, &stamp, &hash) ? new_file(path, stamp, hash, true) : NULL;
}

struct font_file *font_file_read(const char *path)
{
    struct font_bytes *bytes = font_bytes_open(path);
    if (!bytes)
        return NULL;
    struct font_file *file = new_file(path, bytes->stamp, bytes->hash, false);
    add_fonts(file, bytes);
    int failure = bytes->failure;
    font_bytes_free(bytes);
    if (failure == 0)
        return file;
    free_file(file);
    errno = failure;
    return NULL;
}

struct font_file *font_file_hold(struct font_file *file)
{
    file->holders++;
    return file;
}

void font_file_release(void *held)
{
    struct font_file *file = held;
    if (file && --file->holders == 0)
        free_file(file);
}
