#include "core/codec/webp/vp8/vp8.h"

#include "core/codec/webp/riff.h"
#include "core/codec/webp/vp8/header.h"
#include "core/runtime/buffer.h"

enum {
    FRAME_TAG_NBYTES = 10,
    OPENING_NBYTES = RIFF_HEAD_NBYTES + CHUNK_HEAD_NBYTES + FRAME_TAG_NBYTES,
    MOST_FIRST_PARTITION_NBYTES = (1 << 19) - 1,
    /* Noise at the highest quality takes less than half of this for each token. */
    TOKEN_NBYTES = 3,
};

/* Its macroblocks, sides and tokens follow it in the same buffer. */
struct frame_encoder {
    const struct deadline *deadline;
    struct frame_settings settings;
    struct macroblock_grid grid;
    struct coded_side *coded_aboves;
    struct vp8_token *tokens;
    struct token_collector collector;
    struct token_book book;
};

static size_t encoder_nbytes(size_t columns, size_t rows)
{
    return ROUND_UP(sizeof(struct frame_encoder), 64) +
           columns * rows * (sizeof(struct macroblock) + MOST_MACROBLOCK_TOKENS * sizeof(struct vp8_token)) +
           (columns + rows) * sizeof(struct macroblock_side) + columns * sizeof(struct coded_side);
}

static size_t file_room(size_t columns, size_t rows, size_t token_count)
{
    size_t for_modes =
        MIN(columns * rows * MOST_MODES_NBYTES, MOST_FIRST_PARTITION_NBYTES + columns * MOST_MODES_NBYTES);
    return OPENING_NBYTES + MOST_SETTINGS_NBYTES + for_modes + token_count * TOKEN_NBYTES +
           (size_t)TOKENS_AT_ONCE * MOST_TOKEN_DIGITS;
}

size_t vp8_working_nbytes(int width, int height)
{
    size_t columns = DIVIDE_UP(width, 16), rows = DIVIDE_UP(height, 16);
    return buffer_footprint(encoder_nbytes(columns, rows)) +
           buffer_footprint(file_room(columns, rows, columns * rows * MOST_MACROBLOCK_TOKENS));
}

/* A quality gives about the file that it does in libwebp, which is what people know it from. */
static struct frame_settings settings_for(int quality)
{
    static const double exponents[SEGMENTS] = {0.85, 0.97, 1.08, 1.18};
    double fineness = cbrt(quality < 75 ? quality / 150.0 : quality / 50.0 - 1);
    /* Steps in chroma show as bands across smooth areas, so it is given finer ones. */
    int middle = (int)((QUANTISER_INDICES - 1) * (1 - fineness));
    struct frame_settings settings = {.chroma_deltas = {-MIN(3 + middle / 5, 15), -MIN(middle / 8, 8)}};
    for (int i = 0; i < SEGMENTS; i++) {
        int index = settings.quantisers[i] =
            (int)lrint((QUANTISER_INDICES - 1) * (1 - pow(fineness, exponents[i])));
        int level = vp8_ac_steps[index] * 2 / 5;
        settings.filter_levels[i] = level < 2 ? 0 : MIN(level, 63);
    }
    return settings;
}

static struct segment_steps steps_at(int index, const int chroma_deltas[2])
{
    int dc = vp8_dc_steps[index], ac = vp8_ac_steps[index], dcs_ac = MAX(ac * 155 / 100, 8);
    int chroma_dc = vp8_dc_steps[CLAMP(index + chroma_deltas[0], 0, QUANTISER_INDICES - 1)];
    int chroma_ac = vp8_ac_steps[CLAMP(index + chroma_deltas[1], 0, QUANTISER_INDICES - 1)];
    return (struct segment_steps){{(float)dc, (float)ac},
                                  {2 * (float)dc, (float)dcs_ac},
                                  {(float)MIN(chroma_dc, 132), (float)chroma_ac}};
}

static struct macroblock_side side_outside(int16_t sample, int16_t corner)
{
    struct macroblock_side side = {.corners = {corner, corner, corner}};
    for (int i = 0; i < 16; i++)
        side.luma[i] = side.chroma[i / 8][i % 8] = sample;
    return side;
}

static void lay_out(struct frame_encoder *encoder)
{
    enum { ABOVE_PICTURE = 127, LEFT_OF_PICTURE = 129 };
    struct macroblock_grid *grid = &encoder->grid;
    size_t count = (size_t)grid->columns * grid->rows;
    grid->macroblocks = (struct macroblock *)((uint8_t *)encoder + ROUND_UP(sizeof *encoder, 64));
    grid->aboves = (struct macroblock_side *)(grid->macroblocks + count);
    grid->lefts = grid->aboves + grid->columns;
    encoder->collector.end = encoder->tokens = (struct vp8_token *)(grid->lefts + grid->rows);
    encoder->coded_aboves = memset(encoder->tokens + count * MOST_MACROBLOCK_TOKENS, 0,
                                   grid->columns * sizeof(struct coded_side));
    for (int i = 0; i < grid->columns; i++)
        grid->aboves[i] = side_outside(ABOVE_PICTURE, 0);
    for (int i = 0; i < grid->rows; i++)
        grid->lefts[i] = side_outside(LEFT_OF_PICTURE, i ? LEFT_OF_PICTURE : ABOVE_PICTURE);
}

static struct frame_encoder *open_frame(const struct yuv_picture *picture, int quality, bool is_steady,
                                        const struct deadline *deadline)
{
    /* A macroblock's segment, its flag and its chroma's mode seldom take more. */
    enum { OTHER_BITS = 8 };
    int columns = DIVIDE_UP(picture->width, 16), rows = DIVIDE_UP(picture->height, 16);
    struct frame_encoder *encoder = buffer_acquire(encoder_nbytes(columns, rows));
    if (!encoder)
        return NULL;
    memset(encoder, 0, offsetof(struct frame_encoder, book));
    encoder->deadline = deadline;
    encoder->settings = settings_for(quality);
    encoder->grid = (struct macroblock_grid){
        picture, columns, rows,
        .most_mode_bits = 8.0f * MOST_FIRST_PARTITION_NBYTES / (float)(columns * rows) - OTHER_BITS,
        .is_steady = is_steady};
    for (int i = 0; i < SEGMENTS; i++)
        encoder->grid.steps[i] = steps_at(encoder->settings.quantisers[i], encoder->settings.chroma_deltas);
    lay_out(encoder);
    return encoder;
}

static bool make_tokens(struct frame_encoder *encoder, struct error *error)
{
    const struct macroblock_grid *grid = &encoder->grid;
    for (int diagonal = 0, row = 0; row < grid->rows; diagonal++) {
        if (!deadline_check(encoder->deadline, error))
            return false;
        ISA_CHOSEN(macroblock_kernels)->choose_diagonal(grid, diagonal);
        if (diagonal == grid->columns - 1 + 2 * row)
            ISA_CHOSEN(vp8_token_kernels)
                ->collect_row(&encoder->collector, grid->macroblocks + (size_t)row++ * grid->columns,
                              grid->columns, encoder->coded_aboves);
    }
    return true;
}

static bool fail_too_detailed(struct error *error)
{
    return fail(error, STATUS_BAD_SCENE,
                "The picture has more detail than a WebP can hold; lower its quality or size.");
}

/* Returns the partition's end, or NULL. So does put_tokens. */
static uint8_t *put_first_partition(struct frame_encoder *encoder, uint8_t *start, struct error *error)
{
    struct arithmetic_coder coder = coder_at(start);
    struct mode_chances chances;
    put_frame_settings(&coder, &encoder->settings, &encoder->grid, &encoder->collector, &chances,
                       &encoder->book);
    for (int row = 0; row < encoder->grid.rows && coder.next - start <= MOST_FIRST_PARTITION_NBYTES; row++)
        put_row_modes(&coder, &encoder->grid, &chances, row);
    uint8_t *end = coder_finish(&coder);
    return end - start <= MOST_FIRST_PARTITION_NBYTES || fail_too_detailed(error) ? end : NULL;
}

static uint8_t *put_tokens(const struct frame_encoder *encoder, uint8_t *start, struct error *error)
{
    struct arithmetic_coder coder = coder_at(start);
    size_t count = encoder->collector.end - encoder->tokens;
    for (size_t first = 0; first < count; first += TOKENS_AT_ONCE) {
        ISA_CHOSEN(vp8_token_kernels)
            ->put(&coder, &encoder->book, encoder->tokens + first, MIN(count - first, TOKENS_AT_ONCE));
        bool has_room = (size_t)(coder.next - start) <= count * TOKEN_NBYTES + 8 || fail_too_detailed(error);
        if (!has_room || !deadline_check(encoder->deadline, error))
            return NULL;
    }
    return coder_finish(&coder);
}

static void put_opening(const struct iovec *file, const struct yuv_picture *picture, size_t first_nbytes)
{
    enum { SHOWN_KEY_FRAME = 1 << 4, START_CODE = 0x2a019d };
    uint8_t *to = put_riff_head(file->iov_base, file->iov_len);
    to = put_chunk_head(to, "VP8 ", file->iov_len - RIFF_HEAD_NBYTES - CHUNK_HEAD_NBYTES);
    to = put_number(put_number(to, first_nbytes << 5 | SHOWN_KEY_FRAME, 3), START_CODE, 3);
    put_number(put_number(to, picture->width, 2), picture->height, 2);
}

static bool write_file(struct frame_encoder *encoder, struct iovec *file, struct error *error)
{
    uint8_t *start = buffer_acquire(
        file_room(encoder->grid.columns, encoder->grid.rows, encoder->collector.end - encoder->tokens));
    if (!start)
        return fail_memory(error);
    uint8_t *middle = put_first_partition(encoder, start + OPENING_NBYTES, error);
    uint8_t *end = middle ? put_tokens(encoder, middle, error) : NULL;
    if (!end) {
        buffer_release(start);
        return false;
    }
    *end = 0;
    *file = (struct iovec){start, ROUND_UP((size_t)(end - start), 2)};
    put_opening(file, encoder->grid.picture, middle - start - OPENING_NBYTES);
    return true;
}

bool vp8_compress(const struct yuv_picture *picture, int quality, bool is_steady,
                  const struct deadline *deadline, struct iovec *file, struct error *error)
{
    struct frame_encoder *encoder = open_frame(picture, quality, is_steady, deadline);
    if (!encoder)
        return fail_memory(error);
    bool ok = make_tokens(encoder, error) && write_file(encoder, file, error);
    buffer_release(encoder);
    return ok;
}
