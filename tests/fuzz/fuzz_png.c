/* The PNG reader against libpng alone. The input is a recipe for a file, and then changes to make to it. */
#include "core/runtime/buffer.h"
#include "core/simd/isa.h"
#include "tests/support/made_png.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t nbytes);

struct choices {
    uint8_t kind, width, height, seed, isa, rows_at_once, extra_chunk;
    uint8_t interlaced : 1, transparency : 1, keeps_crcs : 1, size : 5;
};

struct change {
    int16_t offset; /* From the end, if negative. */
    uint8_t flipped_bits;
} __attribute__((packed));

/* Puts a chunk of the input's bytes after IHDR. */
static void insert_chunk(GByteArray *file, const char *name, const uint8_t *bytes, size_t nbytes)
{
    enum { OPENING_NBYTES = SIGNATURE_NBYTES + CHUNK_FRAME_NBYTES + IHDR_NBYTES };
    g_autoptr(GByteArray) opening = g_byte_array_append(g_byte_array_new(), file->data, OPENING_NBYTES);
    append_chunk(opening, name, bytes, nbytes);
    g_byte_array_prepend(g_byte_array_remove_range(file, 0, OPENING_NBYTES), opening->data, opening->len);
}

static GByteArray *make_file(struct choices choices, const uint8_t *bytes, size_t nbytes)
{
    static const char *const names[] = {"PLTE", "tRNS", "iCCP", "cICP", "eXIf", "IDAT", "IHDR", "tEXt"};
    /* Only large images stream, but they are slow to try. */
    int least_side = choices.size == 1 ? 200 : 1;
    struct recipe recipe = recipe_of_kind(choices.kind % KIND_COUNT, least_side + choices.width % 70,
                                          least_side + choices.height % 40);
    recipe.interlaced = choices.interlaced;
    recipe.transparency = choices.transparency;
    GByteArray *file = random_png(recipe, &(uint64_t){choices.seed});
    if (choices.extra_chunk % 32 < COUNT_OF(names)) {
        insert_chunk(file, names[choices.extra_chunk % 32], bytes, nbytes);
        return file;
    }
    for (struct change change; nbytes >= sizeof change; bytes += sizeof change, nbytes -= sizeof change) {
        memcpy(&change, bytes, sizeof change);
        file->data[(change.offset % (long)file->len + file->len) % file->len] ^= change.flipped_bits;
    }
    if (!choices.keeps_crcs)
        mend_crcs(file->data, file->len);
    return file;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t nbytes)
{
    struct choices choices;
    if (nbytes < sizeof choices)
        return 0;
    memcpy(&choices, bytes, sizeof choices);
    enum isa isa = choices.isa % ISA_COUNT;
    isa_choose(isa_supported(isa) ? isa : ISA_PORTABLE);
    g_autoptr(GByteArray) file = make_file(choices, bytes + sizeof choices, nbytes - sizeof choices);
    g_autofree uint8_t *exact = g_memdup2(file->data, file->len);

    const char *fault = readers_disagreement(exact, file->len, 1 + choices.rows_at_once % 64);
    if (fault)
        g_error("%s", fault);

    struct image_header header;
    struct colour_description colours = {0};
    struct error error;
    if (image_read_header(exact, file->len, &header, &error) && header.format == FORMAT_PNG)
        format_traits(FORMAT_PNG)->reader->read_colours(&header, MAX_ICC_NBYTES, &colours, &error);
    buffer_release(colours.icc);
    return 0;
}
