/* Effort "small": a thorough search, on whichever way of filtering does best in a trial. */
#include "core/codec/png/block.h"
#include "core/codec/png/search.h"
#include "core/codec/png/strip.h"
#include "core/runtime/costs.h"

enum { TRIAL_NBYTES = 96 << 10, TRIAL_DEPTH = 8, DEPTH = 64 };

struct workspace {
    struct search search;
    struct match matches[MOST_BLOCK_TOKENS];
    uint8_t literals[MOST_BLOCK_TOKENS + SCANLINES_SLACK_NBYTES];
};

/* Each row with the filter that leaves it smoothest, as libpng does. */
static const enum row_filter EACH_ROW_ITS_OWN = ROW_PAETH + 1;

static void filter_rows(const struct picture *picture, int top, enum row_filter choice,
                        const struct scanlines *lines)
{
    const struct filter_kernels *kernels = ISA_CHOSEN(row_filter_kernels);
    if (choice != EACH_ROW_ITS_OWN) {
        kernels->filter(picture, top, choice, lines);
        return;
    }
    struct scanlines row = *lines;
    row.nbytes = row.row_nbytes;
    for (; row.bytes < lines->bytes + lines->nbytes; row.bytes += row.nbytes, top++) {
        enum row_filter best = ROW_NONE;
        uint64_t least = UINT64_MAX;
        for (enum row_filter filter = ROW_NONE; filter <= ROW_PAETH; filter++) {
            kernels->filter(picture, top, filter, &row);
            uint64_t roughness = kernels->roughness(row.bytes + 1, row.nbytes - 1);
            best = roughness < least ? filter : best;
            least = MIN(least, roughness);
        }
        kernels->filter(picture, top, best, &row);
    }
}

/* What a block has used is the best guess at what the next will. */
static void set_prices(struct block_codes *prices, struct symbol_histogram histogram)
{
    for (int i = 0; i < MOST_SYMBOLS; i++)
        histogram.symbols[i]++;
    for (int i = 0; i < DISTANCE_SYMBOLS; i++)
        histogram.distances[i]++;
    block_codes_for(&histogram, prices);
}

/* Literals as the lines have them, though runs will take most zeros; and matches rather cheap. */
static void guess_prices(struct block_codes *prices, const struct scanlines *lines)
{
    enum { ENOUGH_LITERALS = 4096, LITERALS_PER_LENGTH = 100 };
    struct symbol_histogram histogram;
    count_symbols(&(struct tokens){.literals = lines->bytes, .literal_count = lines->nbytes}, ENOUGH_LITERALS,
                  &histogram);
    uint32_t others = lines->nbytes - MIN(histogram.symbols[0], lines->nbytes);
    histogram.symbols[0] = MIN(histogram.symbols[0], others / 2);
    for (int i = END_OF_BLOCK + 1; i < MOST_SYMBOLS; i++)
        histogram.symbols[i] = others / LITERALS_PER_LENGTH;
    set_prices(prices, histogram);
}

/* Starts from the workspace's prices, and leaves those of the last block there. */
static size_t deflate_lines(const struct strip *strip, int depth)
{
    struct workspace *workspace = strip->scratch;
    struct search *search = &workspace->search;
    memset(search->latest, 0, sizeof search->latest);
    search->position = 0;
    search->depth = depth;
    uint8_t *to = strip->deflated;
    while (search->position < strip->lines.nbytes) {
        struct tokens tokens = {.literals = workspace->literals, .matches = workspace->matches};
        struct symbol_histogram histogram;
        ISA_CHOSEN(search_kernels)->find(search, &strip->lines, &tokens);
        count_symbols(&tokens, MOST_BLOCK_TOKENS, &histogram);
        to = block_write(&tokens, &histogram, strip->last && search->position == strip->lines.nbytes, to);
        set_prices(&search->prices, histogram);
    }
    return to - strip->deflated;
}

struct trial {
    enum row_filter choice;
    size_t nbytes;
    struct block_codes prices;
};

static struct trial try_on_middle(struct strip strip, enum row_filter choice)
{
    struct search *search = &((struct workspace *)strip.scratch)->search;
    int rows = strip.bottom - strip.top,
        tried_rows = MIN(rows, (int)(TRIAL_NBYTES / strip.lines.row_nbytes) + 2);
    strip.lines.nbytes = tried_rows * strip.lines.row_nbytes;
    filter_rows(strip.picture, strip.top + (rows - tried_rows) / 2, choice, &strip.lines);
    guess_prices(&search->prices, &strip.lines);
    size_t nbytes = deflate_lines(&strip, TRIAL_DEPTH);
    return (struct trial){choice, nbytes, search->prices};
}

static void compress_strip(struct strip *strip)
{
    struct trial filtered = try_on_middle(*strip, EACH_ROW_ITS_OWN), plain = try_on_middle(*strip, ROW_NONE);
    /* Filtering is the safer bet for the rows that were not tried. */
    const struct trial *best = plain.nbytes < filtered.nbytes * 9 / 10 ? &plain : &filtered;
    filter_rows(strip->picture, strip->top, best->choice, &strip->lines);
    ((struct workspace *)strip->scratch)->search.prices = best->prices;
    strip->deflated_nbytes = deflate_lines(strip, DEPTH);
}

static size_t scratch_nbytes(const struct scanlines *lines)
{
    (void)lines;
    return sizeof(struct workspace);
}

const struct strip_coder small_strip_coder = {1 << 20, COST_PNG_SMALL_BYTE, scratch_nbytes, compress_strip};
