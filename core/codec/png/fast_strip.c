#include "core/codec/png/block.h"
#include "core/codec/png/strip.h"

struct method {
    enum row_filter filter;
    bool matches; /* Else only runs. */
};

static const struct method methods[] = {{ROW_PAETH, false}, {ROW_NONE, true}, {ROW_PAETH, true}};

static size_t matches_nbytes(size_t lines_nbytes)
{
    return ROUND_UP(lines_nbytes / SHORTEST_MATCH * sizeof(struct match), 64);
}

static size_t scratch_nbytes(size_t lines_nbytes)
{
    return matches_nbytes(lines_nbytes) + lines_nbytes + SCANLINES_SLACK_NBYTES;
}

static void apply(struct method method, const struct picture *picture, int top, const struct scanlines *lines,
                  struct tokens *tokens, struct census *census)
{
    const struct token_kernels *kernels = ISA_CHOSEN(token_kernels);
    ISA_CHOSEN(row_filter_kernels)->filter(picture, top, method.filter, lines);
    memset(lines->bytes + lines->nbytes, 0, SCANLINES_SLACK_NBYTES);
    (method.matches ? kernels->find_matches : kernels->find_runs)(lines, tokens);
    census_take(tokens, census);
}

static struct method choose_method(const struct strip *strip, struct tokens *tokens)
{
    int rows = strip->bottom - strip->top, sampled_rows = MIN(MAX(rows / 16, 2), rows);
    struct scanlines sample = strip->lines;
    sample.nbytes = sampled_rows * sample.row_nbytes;
    struct method best = methods[0];
    float least_bits = 0;
    for (int i = 0; i < COUNT_OF(methods); i++) {
        struct census census;
        apply(methods[i], strip->picture, strip->top + (rows - sampled_rows) / 2, &sample, tokens, &census);
        float bits = census_bits(&census) * (methods[i].matches ? 1.1f : 1);
        if (i == 0 || bits < least_bits) {
            best = methods[i];
            least_bits = bits;
        }
    }
    return best;
}

static bool compress_strip(struct strip *strip)
{
    struct tokens tokens = {.matches = strip->scratch,
                            .literals = (uint8_t *)strip->scratch + matches_nbytes(strip->lines.nbytes)};
    struct census census;
    apply(choose_method(strip, &tokens), strip->picture, strip->top, &strip->lines, &tokens, &census);
    strip->deflated_nbytes = block_write(&tokens, &census, strip->last, strip->deflated) - strip->deflated;
    return true;
}

const struct strip_coder fast_strip_coder = {256 << 10, 0.5e-9, 0, scratch_nbytes, compress_strip};
