#include "core/codec/colour.h"

#include <gnutls/crypto.h>
#include <stdlib.h>
#include <string.h>

#include "core/codec/colour/tables.h"
#include "core/runtime/buffer.h"
#include "core/runtime/costs.h"
#include "core/runtime/memo.h"

static struct memo known_tables = {.capacity_nbytes = 4 << 20};

struct colour_transform {
    struct memo_hold tables;
};

static void *build_tables(const void *source, size_t *nbytes)
{
    struct colour_tables *tables = colour_tables_build(source);
    *nbytes = tables ? colour_tables_nbytes(tables->conversion) : 0;
    return tables;
}

/* It holds a digest, since a profile can be ten times the size of its tables. */
struct transform_label {
    uint8_t model, format, inverted_inks, has_cicp, cicp[4], digest[32];
};

static bool label_of(const struct colour_source *source, struct transform_label *label)
{
    const struct colour_description *description = &source->description;
    *label = (struct transform_label){
        source->model, source->format, description->inverted_inks, description->has_cicp, {0}, {0}};
    memcpy(label->cicp, description->cicp, sizeof label->cicp);
    return !description->icc ||
           gnutls_hash_fast(GNUTLS_DIG_SHA256, description->icc, description->icc_nbytes, label->digest) >= 0;
}

static struct memo_hold tables_for(const struct colour_source *source)
{
    struct transform_label label;
    if (!label_of(source, &label))
        return (struct memo_hold){0};
    struct cache_key key = {.label = &label, .label_nbytes = sizeof label};
    return memo_get(&known_tables, &key, build_tables, source);
}

static bool read_source(const struct image_header *header, size_t most_nbytes, struct colour_source *source,
                        struct error *error)
{
    const struct format_reader *reader = format_traits(header->format)->reader;
    return !reader->read_colours || reader->read_colours(header, most_nbytes, &source->description, error);
}

static bool may_need_transform(const struct image_header *header)
{
    return header->has_profile || header->model == MODEL_CMYK;
}

static bool wrap_tables(struct memo_hold hold, struct colour_transform **transform, struct error *error)
{
    const struct colour_tables *tables = hold.value;
    bool needless = tables && tables->conversion == CONVERT_NOTHING;
    *transform = tables && !needless ? malloc(sizeof **transform) : NULL;
    if (!*transform) {
        memo_let_go(hold);
        return needless || fail_memory(error);
    }
    (*transform)->tables = hold;
    return true;
}

bool colour_transform_acquire(const struct image_header *header, enum pixel_format format,
                              struct colour_transform **transform, struct error *error)
{
    *transform = NULL;
    if (!may_need_transform(header))
        return true;
    struct colour_source source = {.model = header->model, .format = format};
    bool ok = read_source(header, MAX_ICC_NBYTES, &source, error) &&
              wrap_tables(tables_for(&source), transform, error);
    buffer_release(source.description.icc);
    return ok;
}

void colour_transform_row(const struct colour_transform *transform, const uint8_t *from, uint8_t *to,
                          int width)
{
    const struct colour_tables *tables = transform->tables.value;
    ISA_CHOSEN(colour_kernels)->convert[tables->conversion](tables, from, to, width);
}

/* Most profiles are one of a few small ones for sRGB, and those images are spared a step. */
static bool is_known_to_be_needless(const struct colour_source *source)
{
    struct transform_label label;
    if (source->description.unread_nbytes > 0 || !label_of(source, &label))
        return false;
    struct memo_hold hold =
        memo_find(&known_tables, &(struct cache_key){.label = &label, .label_nbytes = sizeof label});
    const struct colour_tables *tables = hold.value;
    bool needless = tables && tables->conversion == CONVERT_NOTHING;
    memo_let_go(hold);
    return needless;
}

static enum conversion dearest_conversion(const struct colour_source *source)
{
    const struct colour_description *description = &source->description;
    if (source->model == MODEL_CMYK)
        return CONVERT_CMYK_BY_GRID;
    /* The list of tags is at the start, and A2B0 is the table that the perceptual intent uses. */
    bool has_table = description->icc && memmem(description->icc, description->icc_nbytes, "A2B0", 4);
    return has_table ? CONVERT_RGB_BY_GRID : CONVERT_BY_MATRIX;
}

static struct colour_plan dearest_plan(const struct colour_source *source)
{
    static const struct {
        double build_seconds, seconds_per_pixel;
    } costs[CONVERSION_COUNT] = {[CONVERT_BY_MATRIX] = {COST_MATRIX, COST_MATRIX_PIXEL},
                                 [CONVERT_RGB_BY_GRID] = {COST_RGB_GRID, COST_RGB_GRID_PIXEL},
                                 [CONVERT_CMYK_BY_GRID] = {COST_CMYK_GRID, COST_CMYK_GRID_PIXEL}};
    /* A profile is inflated and hashed; Little CMS copies it, and widens its tables as it reads them. */
    enum { COPIES_OF_PROFILE = 6, CONTEXT_NBYTES = 128 << 10 };

    enum conversion conversion = dearest_conversion(source);
    bool wide = source->format == PIXELS_RGBA16;
    size_t profile_nbytes = source->description.icc_nbytes + source->description.unread_nbytes;
    return (struct colour_plan){.needed = true,
                                .build_seconds = costs[conversion].build_seconds *
                                                     (wide && conversion == CONVERT_BY_MATRIX ? 6 : 1) +
                                                 (double)profile_nbytes * COST_PROFILE_BYTE,
                                .seconds_per_pixel = costs[conversion].seconds_per_pixel * (wide ? 2 : 1),
                                .nbytes = colour_tables_build_nbytes(source, conversion) + CONTEXT_NBYTES +
                                          COPIES_OF_PROFILE * profile_nbytes};
}

bool colour_plan(const struct image_header *header, enum pixel_format format, struct colour_plan *plan,
                 struct error *error)
{
    /* Enough for the longest list of tags, and for the whole of the usual sRGB profiles. */
    enum { PLANNED_NBYTES = 4 << 10 };
    *plan = (struct colour_plan){0};
    if (!may_need_transform(header))
        return true;
    struct colour_source source = {.model = header->model, .format = format};
    bool ok = read_source(header, PLANNED_NBYTES, &source, error);
    if (ok && !is_known_to_be_needless(&source))
        *plan = dearest_plan(&source);
    buffer_release(source.description.icc);
    return ok;
}

void colour_transform_release(struct colour_transform *transform)
{
    if (transform)
        memo_let_go(transform->tables);
    free(transform);
}
