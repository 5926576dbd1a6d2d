#include "core/codec/jpeg/planes.h"

#include <string.h>

#include "core/codec/jpeg/inverse.h"
#include "core/codec/jpeg/scan.h"

enum { PLANES = 3, MOST_MCU_BLOCKS = 6 };

struct plane_reader {
    j_decompress_ptr decompressor;
    const struct inverse_kernels *kernels; /* NULL if libjpeg reads the scan. */
    struct inverse_transform transforms[PLANES];
    /* For BATCH_BLOCKS MCUs: each plane's batches in turn, row by row. */
    struct block_batch batches[MOST_MCU_BLOCKS];
    JSAMPROW spare; /* Blocks are written whole, so the rows past the picture's last go here. */
};
_Static_assert(sizeof(struct plane_reader) < PLANE_READER_NBYTES, "the plan must cover it");

/* A scan may have its planes in any order. */
static bool has_planes_in_order(j_decompress_ptr decompressor)
{
    for (int i = 0; i < PLANES; i++)
        if (decompressor->cur_comp_info[i] != &decompressor->comp_info[i])
            return false;
    return true;
}

struct plane_reader *planes_open(j_decompress_ptr decompressor, const struct picture *picture,
                                 bool has_own_scan)
{
    struct plane_reader *reader = guarded_allocate(decompressor, sizeof *reader);
    *reader = (struct plane_reader){decompressor, .spare = guarded_allocate(decompressor, picture->stride)};
    if (!has_own_scan || !has_planes_in_order(decompressor))
        return reader;
    reader->kernels = ISA_CHOSEN(inverse_kernels);
    for (int i = 0; i < PLANES; i++) {
        int side = (int)decompressor->scale_num;
        if (i > 0 && picture->format == PIXELS_YCBCR_444)
            side *= decompressor->max_h_samp_factor;
        reader->kernels->prepare(&reader->transforms[i], decompressor->comp_info[i].quant_table->quantval,
                                 side);
    }
    return reader;
}

/* Luma has `across` by `across` blocks in an MCU, and each chroma one. */
static void read_mcus(struct plane_reader *reader, int across, int count)
{
    for (int mcu = 0; mcu < count; mcu++) {
        JCOEF *blocks[MOST_MCU_BLOCKS], **block = blocks;
        for (int y = 0; y < across; y++)
            for (int x = mcu * across; x < (mcu + 1) * across; x++)
                *block++ = &reader->batches[y * across + x / BATCH_BLOCKS].values[0][x % BATCH_BLOCKS];
        for (int i = 0; i < PLANES - 1; i++)
            *block++ = &reader->batches[across * across + i].values[0][mcu];
        scan_read_mcu(reader->decompressor, IN_BATCH, blocks);
    }
}

static void read_mcu_row(struct plane_reader *reader, JSAMPARRAY planes[PLANES])
{
    int luma_across = reader->decompressor->max_h_samp_factor, end = (int)reader->decompressor->MCUs_per_row;
    for (int first = 0; first < end; first += BATCH_BLOCKS) {
        int count = MIN(end - first, BATCH_BLOCKS);
        read_mcus(reader, luma_across, count);
        struct block_batch *batch = reader->batches;
        for (int i = 0; i < PLANES; i++) {
            const struct inverse_transform *transform = &reader->transforms[i];
            size_t across = i ? 1 : luma_across, side = transform->side;
            for (size_t y = 0; y < across; y++)
                for (size_t x = 0; x < across * BATCH_BLOCKS; x += BATCH_BLOCKS, batch++)
                    if (x < count * across)
                        reader->kernels->invert(transform, batch, planes[i] + y * side,
                                                (first * across + x) * side);
        }
    }
}

void planes_read(struct plane_reader *reader, const struct picture *picture, int top, int bottom)
{
    j_decompress_ptr decompressor = reader->decompressor;
    int count = decompressor->max_v_samp_factor * (int)decompressor->scale_num;
    for (; top < bottom; top += count) {
        JSAMPROW rows[PLANES][2 * DCTSIZE];
        JSAMPARRAY planes[] = {rows[0], rows[1], rows[2]};
        for (int i = 0; i < PLANES; i++) {
            struct picture plane = picture_plane(*picture, i);
            int first = plane.height < picture->height ? top / 2 : top;
            for (int y = 0; y < count; y++)
                rows[i][y] = first + y < plane.height ? picture_row(&plane, first + y) : reader->spare;
        }
        if (reader->kernels) {
            decompressor->progress->progress_monitor((j_common_ptr)decompressor);
            read_mcu_row(reader, planes);
        } else {
            jpeg_read_raw_data(decompressor, planes, (JDIMENSION)count);
        }
    }
}
