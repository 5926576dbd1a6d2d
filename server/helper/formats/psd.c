/* PSD and PSB: the merged picture that is saved after the layers. */
#include <stdlib.h>
#include <string.h>

#include "server/helper/formats/lab.h"
#include "server/helper/formats/reading.h"

enum mode { BITMAP, GREY, INDEXED, RGB, CMYK, DUOTONE = 8, LAB };
enum resource { PROFILE = 1039, TRANSPARENT_INDEX = 1047, VERSION_INFO = 1057 };

struct document {
    bool large; /* A PSB, in which some lengths are twice as wide. */
    int channels, depth, mode;
    int64_t width, height;
    struct cursor palette, profile, pixels;
    int transparent_index; /* Or -1. */
    bool has_transparency, lacks_merged;
};

static void read_resources(struct document *document, struct cursor resources)
{
    while (resources.left > 0) {
        uint64_t id = take_big(&resources, 6) & 0xffff;
        take(&resources, take_big(&resources, 1) | 1);
        struct cursor body = take(&resources, take_big(&resources, 4));
        take(&resources, body.left % 2);
        if (id == PROFILE)
            document->profile = body;
        else if (id == TRANSPARENT_INDEX)
            document->transparent_index = (int)take_big(&body, 2);
        else if (id == VERSION_INFO)
            document->lacks_merged = (take_big(&body, 5) & 0xff) == 0 && !body.overrun;
    }
}

static bool is_among(uint32_t key, const char *keys)
{
    for (; *keys; keys += 4)
        if (key == FOURCC(keys))
            return true;
    return false;
}

/* A negative count of layers says that the first extra channel is transparency, and not a saved selection. */
static bool counts_negative(struct cursor layers)
{
    return (int16_t)take_big(&layers, 2) < 0;
}

/* Deeper documents keep their layers in a tagged block instead. */
static bool has_transparency(const struct document *document, struct cursor section)
{
    if (counts_negative(take(&section, take_big(&section, document->large ? 8 : 4))))
        return true;
    take(&section, take_big(&section, 4));
    while (section.left > 0) {
        uint32_t key = (uint32_t)take_big(&section, 8);
        bool wide = document->large && is_among(key, "LMskLr16Lr32LayrMt16Mt32MtrnAlphFMsklnk2FEidFXidPxSD");
        struct cursor body = take(&section, take_big(&section, wide ? 8 : 4));
        take(&section, -body.left % 4);
        if (is_among(key, "MtrnMt16Mt32") || (is_among(key, "Lr16Lr32Layr") && counts_negative(body)))
            return true;
    }
    return false;
}

static int colour_count(const struct document *document)
{
    return document->mode == RGB || document->mode == LAB ? 3 : document->mode == CMYK ? 4 : 1;
}

static struct document read_sections(struct cursor file)
{
    struct document document = {.large = (take_big(&file, 6) & 0xffff) == 2, .transparent_index = -1};
    document.channels = (int)(take_big(&file, 8) & 0xffff);
    document.height = (int64_t)take_big(&file, 4);
    document.width = (int64_t)take_big(&file, 4);
    document.depth = (int)take_big(&file, 2);
    document.mode = (int)take_big(&file, 2);
    document.palette = take(&file, take_big(&file, 4));
    read_resources(&document, take(&file, take_big(&file, 4)));
    struct cursor layers = take(&file, take_big(&file, document.large ? 8 : 4));
    /* Four inks leave no channel for alpha. The picture is on white already. */
    document.has_transparency = document.channels > colour_count(&document) && document.mode != CMYK &&
                                document.mode != INDEXED && has_transparency(&document, layers);
    document.pixels = file;
    return document;
}

static bool is_consistent(const struct document *document)
{
    int depth = document->depth;
    if (document->mode == BITMAP || document->mode == INDEXED)
        return document->mode == BITMAP ? depth == 1 : depth == 8 && document->palette.left >= 768;
    return depth == 8 || depth == 16 || (depth == 32 && document->mode != CMYK && document->mode != LAB);
}

static bool describe(const struct work *work, const struct document *document)
{
    if (document->pixels.overrun)
        return truncated(work);
    if (document->mode > CMYK && document->mode != DUOTONE && document->mode != LAB)
        return unsupported(work, "a PSD in multichannel mode");
    if (document->lacks_merged)
        return needs_saving(
            work, "has no merged picture; save it again with Maximize Compatibility on (in Photoshop, "
                  "Preferences > File Handling), or export a PNG");
    if (!is_consistent(document) || document->channels < colour_count(document))
        return damaged(work, "its mode, depth and channels do not agree");
    if (!state_size(work, document->width, document->height, document->depth))
        return false;
    struct file_facts *facts = facts_of(work);
    facts->opaque =
        !document->has_transparency && (document->mode != INDEXED || document->transparent_index < 0);
    facts->model = document->mode == CMYK                                     ? MODEL_CMYK
                   : colour_count(document) == 3 || document->mode == INDEXED ? MODEL_RGB
                                                                              : MODEL_GREY;
    facts->more.inverted_inks = document->mode == CMYK;
    if (document->mode != LAB)
        state_profile(work, document->profile.at, document->profile.left);
    state_cost(work, 8.0 * (double)document->width,
               document->mode == LAB ? COST_MODELLED_FORMAT : COST_STORED_FORMAT);
    return true;
}

static bool unpack_bits(struct cursor packed, uint8_t *to, size_t nbytes)
{
    while (nbytes > 0 && packed.left > 0) {
        int code = (int)take_big(&packed, 1);
        if (code == 128)
            continue;
        size_t count = MIN((size_t)(code < 128 ? code + 1 : 257 - code), nbytes);
        struct cursor bytes = take(&packed, code < 128 ? count : 1);
        if (bytes.overrun)
            return false;
        if (code < 128)
            memcpy(to, bytes.at, count);
        else
            memset(to, *bytes.at, count);
        to += count;
        nbytes -= count;
    }
    return nbytes == 0;
}

/* From the end, since bits grow in place. A set one is black. */
static void make_native(uint8_t *row, size_t count, int depth)
{
    for (size_t x = count; x-- > 0 && depth != 8;) {
        if (depth == 1)
            row[x] = row[x / 8] >> (7 - x % 8) & 1 ? 0 : UINT8_MAX;
        else if (depth == 16)
            ((uint16_t *)row)[x] = __builtin_bswap16(((uint16_t *)row)[x]);
        else
            ((uint32_t *)row)[x] = __builtin_bswap32(((uint32_t *)row)[x]);
    }
}

static bool read_planes(const struct work *work, const struct document *document, uint8_t *row)
{
    struct cursor data = document->pixels;
    uint64_t compression = take_big(&data, 2);
    if (compression > 1)
        return unsupported(work, "a PSD whose merged picture is compressed with ZIP");
    int length_nbytes = document->large ? 4 : 2, colours = colour_count(document);
    struct cursor lengths = take(&data, compression * document->channels * document->height * length_nbytes);
    size_t nbytes = DIVIDE_UP((size_t)document->width * document->depth, 8);
    for (int plane = 0; plane < colours + document->has_transparency; plane++) {
        for (int y = 0; y < document->height; y++) {
            struct cursor stored = take(&data, compression ? take_big(&lengths, length_nbytes) : nbytes);
            if (stored.overrun)
                return truncated(work);
            if (!compression)
                memcpy(row, stored.at, nbytes);
            else if (!unpack_bits(stored, row, nbytes))
                return damaged(work, "a row is too short");
            make_native(row, (size_t)document->width, document->depth);
            copy_channel(work, result_at(work, 0, y), plane < colours ? plane : 3, row, 1,
                         (int)document->width);
        }
    }
    return true;
}

static void look_up_palette(const struct document *document, uint8_t *pixels, size_t count)
{
    for (uint8_t *pixel = pixels; pixel < pixels + 4 * count; pixel += 4) {
        int index = pixel[0];
        for (int channel = 0; channel < 3; channel++)
            pixel[channel] = document->palette.at[256 * channel + index];
        pixel[3] = index == document->transparent_index ? 0 : UINT8_MAX;
    }
}

static float off_white(float colour, float alpha, float full)
{
    return alpha > 0 && alpha < full ? MAX(full - (full - colour) * full / alpha, 0) : colour;
}

/* Photoshop lays the merged colours on white. */
static void remove_matte(void *pixels, size_t count, int depth)
{
    uint8_t *bytes = pixels;
    uint16_t *words = pixels;
    float *floats = pixels;
    for (size_t i = 0; i < 4 * count; i += i % 4 == 2 ? 2 : 1) {
        if (depth == 32)
            floats[i] = off_white(floats[i], floats[i | 3], 1);
        else if (depth == 16)
            words[i] = (uint16_t)(off_white(words[i], words[i | 3], UINT16_MAX) + 0.5f);
        else
            bytes[i] = (uint8_t)(off_white(bytes[i], bytes[i | 3], UINT8_MAX) + 0.5f);
    }
}

static bool decode(const struct work *work, const struct document *document)
{
    uint8_t *row = calloc((size_t)facts_of(work)->width, 4);
    bool sound = read_planes(work, document, row);
    free(row);
    if (!sound)
        return false;
    size_t count = (size_t)(document->width * document->height);
    if (document->mode == INDEXED)
        look_up_palette(document, work->result, count);
    if (document->mode == LAB)
        lab_to_srgb(work->result, count, document->depth, document->has_transparency);
    else if (document->has_transparency)
        remove_matte(work->result, count, document->depth);
    return complete_channels(work);
}

bool read_psd(const struct work *work)
{
    struct document document = read_sections(whole_file(work));
    return describe(work, &document) && (!work->result || decode(work, &document));
}
