#include "core/codec/jpeg/scan.h"

#include <string.h>

#include "core/codec/jpeg/hooks.h"
#include "core/runtime/numbers.h"

enum {
    WINDOW_NBYTES = 4 * MAX_MCU_NBYTES,
    WORTHWHILE_NBYTES = 4 << 10, /* A shorter scan is read before its tables would be built. */
};

struct scan_reader {
    const struct huffman_kernels *kernels;
    struct mcu_layout layout;
    int16_t last_dc[MAX_COMPS_IN_SCAN];
    const struct huffman_table *tables[2][NUM_HUFF_TBLS]; /* DC, then AC. */
    unsigned mcus_to_restart, restarts;

    const uint8_t *next, *end; /* Of the file. */
    bool at_marker;            /* Or at the end. */
    size_t position, filled;   /* In the window: bits, and bytes. */
    /* Without the zero that follows each 0xff. What lies past `filled` is stale, but safe to read. */
    uint8_t window[WINDOW_NBYTES + MAX_MCU_NBYTES];
};
_Static_assert(sizeof(struct scan_reader) + 2 * sizeof(struct huffman_table) * NUM_HUFF_TBLS <
                   SCAN_READER_NBYTES,
               "the plan must cover every table");

/* Steps over 0xff bytes, and over the zero that makes them data. */
static bool marker_follows(struct scan_reader *reader)
{
    while (reader->next < reader->end && *reader->next == 0xff)
        reader->next++;
    reader->at_marker = reader->next == reader->end || *reader->next != 0;
    reader->next += !reader->at_marker;
    return reader->at_marker;
}

static void fill_window(struct scan_reader *reader)
{
    size_t spent = reader->position / 8;
    memmove(reader->window, reader->window + spent, reader->filled - spent);
    reader->filled -= spent;
    reader->position %= 8;
    while (reader->filled < WINDOW_NBYTES && !reader->at_marker) {
        size_t most = MIN(WINDOW_NBYTES - reader->filled, (size_t)(reader->end - reader->next));
        const uint8_t *escape = memchr(reader->next, 0xff, most);
        size_t nbytes = escape ? (size_t)(escape - reader->next) : most;
        memcpy(reader->window + reader->filled, reader->next, nbytes);
        reader->filled += nbytes;
        reader->next += nbytes;
        if ((escape || reader->next == reader->end) && !marker_follows(reader))
            reader->window[reader->filled++] = 0xff;
    }
}

static bool restart(struct scan_reader *reader)
{
    /* Stray bytes before the marker do no harm. */
    while (!reader->at_marker) {
        reader->position = reader->filled = 0;
        fill_window(reader);
    }
    if (reader->next == reader->end || *reader->next != JPEG_RST0 + reader->restarts++ % 8)
        return false;
    reader->next++;
    reader->at_marker = false;
    reader->position = reader->filled = 0;
    memset(reader->last_dc, 0, sizeof reader->last_dc);
    return true;
}

static void give_up(j_decompress_ptr decompressor, int message)
{
    const struct scan_reader *reader = decompressor->client_data;
    if (reader->next == reader->end && message == JWRN_HIT_MARKER)
        WARNMS(decompressor, JWRN_JPEG_EOF);
    ERREXIT(decompressor, message);
}

void scan_read_mcu(j_decompress_ptr decompressor, enum block_order order, JCOEF *const *blocks)
{
    struct scan_reader *reader = decompressor->client_data;
    if (decompressor->restart_interval > 0 && reader->mcus_to_restart-- == 0) {
        reader->mcus_to_restart = decompressor->restart_interval - 1;
        if (!restart(reader))
            give_up(decompressor, JWRN_HIT_MARKER);
    }
    if (!reader->at_marker && reader->filled < reader->position / 8 + MAX_MCU_NBYTES)
        fill_window(reader);
    bool read = reader->kernels->read_mcu(&reader->layout, reader->window, &reader->position, order, blocks);
    if (reader->position > reader->filled * 8)
        give_up(decompressor, JWRN_HIT_MARKER);
    if (!read)
        give_up(decompressor, JWRN_HUFF_BAD_CODE);
}

static boolean on_mcu(j_decompress_ptr decompressor, JBLOCKROW *rows)
{
    JCOEF *blocks[D_MAX_BLOCKS_IN_MCU];
    for (int i = 0; i < decompressor->blocks_in_MCU; i++)
        blocks[i] = *rows[i];
    scan_read_mcu(decompressor, IN_ROWS, blocks);
    return TRUE;
}

static const struct huffman_table *table_for(j_decompress_ptr decompressor, bool is_ac, int number)
{
    struct scan_reader *reader = decompressor->client_data;
    if (!reader->tables[is_ac][number]) {
        struct huffman_table *table = guarded_allocate(decompressor, sizeof *table);
        huffman_table_build(
            table, (is_ac ? decompressor->ac_huff_tbl_ptrs : decompressor->dc_huff_tbl_ptrs)[number], is_ac);
        reader->tables[is_ac][number] = table;
    }
    return reader->tables[is_ac][number];
}

bool scan_take_over(j_decompress_ptr decompressor)
{
    const struct jpeg_source_mgr *input = decompressor->src;
    if (!jpeg_hooks_available() || jpeg_has_multiple_scans(decompressor) || decompressor->arith_code ||
        input->bytes_in_buffer < WORTHWHILE_NBYTES)
        return false;
    struct scan_reader *reader = decompressor->client_data = guarded_allocate(decompressor, sizeof *reader);
    *reader = (struct scan_reader){.kernels = ISA_CHOSEN(huffman_kernels),
                                   .layout.block_count = decompressor->blocks_in_MCU,
                                   .mcus_to_restart = decompressor->restart_interval,
                                   .next = input->next_input_byte,
                                   .end = input->next_input_byte + input->bytes_in_buffer};
    for (int i = 0; i < reader->layout.block_count; i++) {
        int channel = decompressor->MCU_membership[i];
        reader->layout.blocks[i].dc =
            table_for(decompressor, false, decompressor->cur_comp_info[channel]->dc_tbl_no);
        reader->layout.blocks[i].ac =
            table_for(decompressor, true, decompressor->cur_comp_info[channel]->ac_tbl_no);
        reader->layout.blocks[i].last_dc = &reader->last_dc[channel];
    }
    jpeg_hook_decoder(decompressor, on_mcu);
    return true;
}
