/*
 * Effort "fast". Paeth and runs of zeros, at about a nanosecond a pixel, do best on photographs and
 * renderings. Screenshots and flat art want matches, which take up to ten times as long: so a sample decides.
 * Slanted gradients have a way of their own, which is as quick as runs.
 */
#include "core/codec/png/block.h"
#include "core/codec/png/strip.h"

enum { SAMPLED_SHARE = 8, FEWEST_SAMPLED_ROWS = 2, FEWEST_SAMPLED_PIXELS = 4096, ENOUGH_LITERALS = 8192 };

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
    size_t wanted = MAX(MAX(rows / SAMPLED_SHARE, FEWEST_SAMPLED_ROWS), FEWEST_SAMPLED_PIXELS / width);
    return MIN(wanted, rows) * lines->row_nbytes;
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
    const struct token_kernels *kernels = ISA_CHOSEN(token_kernels);
    filter_lines(attempt, filter);
    (filter == ROW_PAETH ? kernels->find_runs : kernels->find_matches)(&attempt->lines, &attempt->tokens);
}

static float bits_with(struct attempt *attempt, enum row_filter filter)
{
    tokenise(attempt, filter);
    count_symbols(&attempt->tokens, ENOUGH_LITERALS, &attempt->histogram);
    return estimate_bits(&attempt->histogram);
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

static enum row_filter choose_filter(struct attempt *sample)
{
    float run_bits = bits_with(sample, ROW_PAETH);
    filter_lines(sample, ROW_NONE);
    if (!is_mostly_zeros(sample) && !ISA_CHOSEN(token_kernels)->matches_may_beat(&sample->lines, run_bits))
        return ROW_PAETH;

    /* Unfiltered pixels gain most from the whole strip's longer history, so Up needs a lead. */
    float plain_bits = bits_with(sample, ROW_NONE), up_bits = bits_with(sample, ROW_UP) * 1.05f;
    return run_bits <= MIN(plain_bits, up_bits) ? ROW_PAETH : plain_bits <= up_bits ? ROW_NONE : ROW_UP;
}

/* Whether the first lines, filtered by Paeth, have many runs, of which most go in repeats. */
static bool starts_as_gradient(struct attempt *whole)
{
    enum { MOST_NBYTES_A_RUN = 256 };
    struct scanlines first = whole->lines;
    first.nbytes = sample_nbytes(&whole->lines);
    ISA_CHOSEN(token_kernels)->find_runs(&first, &whole->tokens);
    size_t run_count = whole->tokens.match_count;
    if (run_count * MOST_NBYTES_A_RUN < first.nbytes)
        return false;
    ISA_CHOSEN(gradient_kernels)->find_repeats(&first, &whole->tokens);
    return whole->tokens.match_count * 2 < run_count;
}

static void tokenise_strip(struct attempt *whole, uint8_t *sample_room)
{
    filter_lines(whole, ROW_PAETH);
    if (starts_as_gradient(whole)) {
        ISA_CHOSEN(gradient_kernels)->find_repeats(&whole->lines, &whole->tokens);
        return;
    }
    ISA_CHOSEN(token_kernels)->find_runs(&whole->lines, &whole->tokens);
    struct attempt sample = sample_of(whole, sample_room);
    enum row_filter filter = choose_filter(&sample);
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

const struct strip_coder fast_strip_coder = {256 << 10, 0.4e-9, scratch_nbytes, compress_strip};
