/*
 * Effort "fast". Paeth and runs of zeros, at about a nanosecond a pixel, do best on photographs and
 * renderings. Screenshots and flat art want matches, which take up to ten times as long: so a sample decides.
 * A sample is too short to show how a gradient's rows repeat, so gradients are told by their look.
 */
#include "core/codec/png/block.h"
#include "core/codec/png/strip.h"
#include "core/runtime/costs.h"

enum {
    SAMPLED_SHARE = 8,
    FEWEST_SAMPLED_ROWS = 2,
    FEWEST_SAMPLED_PIXELS = 4096,
    MOST_SAMPLED_PIXELS = 8192,
    ENOUGH_LITERALS = 8192,
    /* A search takes about as long as this many bits do on a link of 100 Mbit/s, so it must save as many. */
    BITS_A_SEARCH = 3,
};

/* Some rows, coded in one way as far as counting their symbols. */
struct attempt {
    const struct picture *picture;
    int top;
    struct scanlines lines;
    struct tokens tokens;
    struct symbol_histogram histogram;
};

static size_t tokens_room(size_t lines_nbytes)
{
    return scanlines_room(lines_nbytes) + ROUND_UP(lines_nbytes / SHORTEST_MATCH * sizeof(struct match), 64);
}

static struct tokens tokens_in(uint8_t *room, size_t lines_nbytes)
{
    return (struct tokens){.literals = room,
                           .matches = (struct match *)(room + scanlines_room(lines_nbytes))};
}

static size_t sample_nbytes(const struct scanlines *lines)
{
    size_t rows = lines->nbytes / lines->row_nbytes, width = lines->row_nbytes / lines->pixel_nbytes;
    size_t pixels = MIN(MAX(rows * width / SAMPLED_SHARE, FEWEST_SAMPLED_PIXELS), MOST_SAMPLED_PIXELS);
    return MIN(MAX(pixels / width, FEWEST_SAMPLED_ROWS), rows) * lines->row_nbytes;
}

static size_t scratch_nbytes(const struct scanlines *lines)
{
    return tokens_room(lines->nbytes) + scanlines_room(sample_nbytes(lines)) +
           tokens_room(sample_nbytes(lines));
}

static void filter_lines(const struct attempt *attempt, enum row_filter filter)
{
    ISA_CHOSEN(row_filter_kernels)->filter(attempt->picture, attempt->top, filter, &attempt->lines);
}

/* Paeth goes with runs, and the other filters with matches. */
static void tokenise(struct attempt *attempt, enum row_filter filter)
{
    filter_lines(attempt, filter);
    if (filter == ROW_PAETH)
        ISA_CHOSEN(token_kernels)->find_runs(&attempt->lines, &attempt->tokens);
    else
        ISA_CHOSEN(match_kernels)->find_matches(&attempt->lines, &attempt->tokens);
}

static float bits_with(struct attempt *attempt, enum row_filter filter)
{
    tokenise(attempt, filter);
    count_symbols(&attempt->tokens, ENOUGH_LITERALS, &attempt->histogram);
    return estimate_bits(&attempt->histogram);
}

static float cost_with_matches(struct attempt *attempt, enum row_filter filter)
{
    float bits = bits_with(attempt, filter);
    size_t searches =
        attempt->tokens.match_count + attempt->tokens.literal_count / attempt->lines.pixel_nbytes;
    return bits + (float)(BITS_A_SEARCH * searches);
}

static size_t offset_of_middle_literal(const struct tokens *tokens)
{
    size_t half = tokens->literal_count / 2, passed = 0, offset = half;
    for (size_t i = 0; i < tokens->match_count && (passed += tokens->matches[i].literals_before) < half; i++)
        offset += tokens->matches[i].length;
    return offset;
}

/* Unlike blank rows, those round the middle literal are typical of what the strip's bits are spent on. */
static struct attempt sample_of(const struct attempt *whole, uint8_t *room)
{
    struct attempt sample = {whole->picture, .lines = whole->lines};
    sample.lines.bytes = room;
    sample.lines.nbytes = sample_nbytes(&whole->lines);
    sample.tokens = tokens_in(room + scanlines_room(sample.lines.nbytes), sample.lines.nbytes);

    size_t middle = offset_of_middle_literal(&whole->tokens) + whole->lines.row_nbytes / 2,
           half = sample.lines.nbytes / 2;
    size_t offset = MIN(MAX(middle, half) - half, whole->lines.nbytes - sample.lines.nbytes);
    sample.top = whole->top + (int)(offset / whole->lines.row_nbytes);
    return sample;
}

/* As in a soft shadow. A literal takes a whole bit however common it is, which matches avoid. */
static bool is_mostly_zeros(const struct attempt *attempt)
{
    return attempt->histogram.symbols[0] > 0.7 * (double)attempt->tokens.literal_count;
}

static enum row_filter choose_filter(struct attempt *sample, enum shading shading)
{
    float run_bits = bits_with(sample, ROW_PAETH);
    filter_lines(sample, ROW_NONE);
    if (shading == UNSHADED && !is_mostly_zeros(sample) &&
        !ISA_CHOSEN(token_kernels)->matches_may_beat(&sample->lines, run_bits))
        return ROW_PAETH;

    /* Unfiltered pixels gain most from the whole strip's longer history, so Up needs a lead. */
    float plain_bits = cost_with_matches(sample, ROW_NONE),
          up_bits = cost_with_matches(sample, ROW_UP) * 1.05f;
    return run_bits <= MIN(plain_bits, up_bits) ? ROW_PAETH : plain_bits <= up_bits ? ROW_NONE : ROW_UP;
}

/* Judges by a few rows, evenly spread. */
static enum shading shading_of(const struct attempt *whole)
{
    enum { SPACING = 16 };
    struct attempt row = {whole->picture, .lines = whole->lines};
    struct scanlines all = {.bytes = whole->lines.bytes};
    int rows = (int)(whole->lines.nbytes / whole->lines.row_nbytes);
    row.lines.nbytes = row.lines.row_nbytes;
    for (int y = SPACING / 2; y < rows; y += SPACING, all.nbytes += row.lines.nbytes) {
        row.top = whole->top + y;
        row.lines.bytes = all.bytes + all.nbytes;
        filter_lines(&row, ROW_PAETH);
    }
    return ISA_CHOSEN(token_kernels)->shading_of(&all);
}

static void tokenise_strip(struct attempt *whole, uint8_t *sample_room)
{
    enum shading shading = shading_of(whole);
    tokenise(whole, shading == MOSTLY_SHADED ? ROW_NONE : ROW_PAETH);
    if (shading == MOSTLY_SHADED)
        return;
    struct attempt sample = sample_of(whole, sample_room);
    enum row_filter filter = choose_filter(&sample, shading);
    if (filter != ROW_PAETH)
        tokenise(whole, filter);
}

static void compress_strip(struct strip *strip)
{
    struct attempt whole = {strip->picture, strip->top, strip->lines,
                            .tokens = tokens_in(strip->scratch, strip->lines.nbytes)};
    tokenise_strip(&whole, (uint8_t *)strip->scratch + tokens_room(strip->lines.nbytes));
    count_symbols(&whole.tokens, ENOUGH_LITERALS, &whole.histogram);
    strip->deflated_nbytes =
        block_write(&whole.tokens, &whole.histogram, strip->last, strip->deflated) - strip->deflated;
}

const struct strip_coder fast_strip_coder = {256 << 10, COST_PNG_FAST_BYTE, scratch_nbytes, compress_strip};
