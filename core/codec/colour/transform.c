#include "core/codec/colour.h"

#include <gnutls/crypto.h>
#include <stdlib.h>
#include <string.h>

#include "core/codec/colour/tables.h"
#include "core/runtime/buffer.h"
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

static struct memo_hold tables_for(const struct colour_source *source)
{
    const struct colour_description *description = &source->description;
    /* A digest, since a profile can be ten times the size of its tables. */
    struct {
        uint8_t model, format, inverted_inks, has_cicp, cicp[4], digest[32];
    } label = {source->model, source->format, description->inverted_inks, description->has_cicp, {0}, {0}};
    memcpy(label.cicp, description->cicp, sizeof label.cicp);
    if (description->icc &&
        gnutls_hash_fast(GNUTLS_DIG_SHA256, description->icc, description->icc_nbytes, label.digest) < 0)
        return (struct memo_hold){0};
    struct cache_key key = {.label = &label, .label_nbytes = sizeof label};
    return memo_get(&known_tables, &key, build_tables, source);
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
    const struct format_reader *reader = format_reader(header->format);
    if (!reader->read_colours || (!header->has_profile && header->model != MODEL_CMYK))
        return true;
    struct colour_source source = {.model = header->model, .format = format};
    bool ok = reader->read_colours(header, &source.description, error) &&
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

bool colour_plan(const struct image_header *header, enum pixel_format format, struct colour_plan *plan,
                 struct error *error)
{
    static const double seconds[CONVERSION_COUNT] = {
        [CONVERT_BY_MATRIX] = 1.5e-9, [CONVERT_RGB_BY_GRID] = 2e-9, [CONVERT_CMYK_BY_GRID] = 3e-9};
    enum conversion conversion = CONVERT_CMYK_BY_GRID;
    if (header->model != MODEL_CMYK) {
        struct colour_transform *transform;
        if (!colour_transform_acquire(header, format, &transform, error))
            return false;
        const struct colour_tables *tables = transform ? transform->tables.value : NULL;
        conversion = tables ? tables->conversion : CONVERT_NOTHING;
        colour_transform_release(transform);
    }
    *plan = (struct colour_plan){conversion != CONVERT_NOTHING,
                                 seconds[conversion] * (format == PIXELS_RGBA16 ? 2 : 1),
                                 colour_tables_nbytes(conversion)};
    return true;
}

void colour_transform_release(struct colour_transform *transform)
{
    if (transform)
        memo_let_go(transform->tables);
    free(transform);
}
