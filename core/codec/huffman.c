#include "core/codec/huffman.h"

#include <string.h>

#include "core/runtime/numbers.h"

enum { MOST_BITS = 15, WEIGHT_CLASSES = 256 };

/* The count as a tiny float. Counts within an eighth of each other may tie, which costs next to nothing. */
static int weight_class(uint32_t count)
{
    float value = (float)count;
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return (int)(bits >> 20) - (127 << 3);
}

/* The symbols in use, rarest first. Decoders want at least two. */
static int sort_symbols(const uint32_t *counts, int symbol_count, uint16_t *sorted)
{
    uint16_t starts[WEIGHT_CLASSES + 1] = {0}, used[MOST_SYMBOLS];
    int used_count = 0;
    for (int symbol = 0; symbol < symbol_count; symbol++) {
        used[used_count] = symbol;
        used_count += counts[symbol] > 0;
    }
    for (int symbol = 0; used_count < 2; symbol++)
        if (counts[symbol] == 0)
            used[used_count++] = symbol;

    uint8_t classes[MOST_SYMBOLS];
    for (int i = 0; i < used_count; i++) {
        classes[i] = weight_class(MAX(counts[used[i]], 1));
        starts[classes[i] + 1]++;
    }
    for (int i = 1; i < WEIGHT_CLASSES; i++)
        starts[i] += starts[i - 1];
    for (int i = 0; i < used_count; i++)
        sorted[starts[classes[i]]++] = used[i];
    return used_count;
}

/* Nodes are made in order of weight, so the lightest is always the next leaf or the next node. */
static void merge_nodes(const uint32_t *counts, const uint16_t *sorted, int leaf_count, uint16_t *parents)
{
    uint32_t weights[MOST_SYMBOLS] = {0};
    int next_leaf = 0, next_node = 0;
    for (int node = 0; node < leaf_count - 1; node++) {
        uint32_t weight = 0;
        for (int child = 0; child < 2; child++) {
            if (next_leaf < leaf_count &&
                (next_node == node || counts[sorted[next_leaf]] <= weights[next_node])) {
                weight += counts[sorted[next_leaf++]];
            } else {
                weight += weights[next_node];
                parents[next_node++] = node;
            }
        }
        weights[node] = weight;
    }
}

/* From the root down, each node splits a leaf: at its own depth, or the deepest that the limit allows. */
static void count_lengths(const uint16_t *parents, int leaf_count, int most_bits, int *length_counts)
{
    uint16_t depths[MOST_SYMBOLS];
    int root = leaf_count - 2;
    depths[root] = 0;
    length_counts[1] = 2;
    for (int node = root - 1; node >= 0; node--) {
        depths[node] = depths[parents[node]] + 1;
        int depth = MIN(depths[node], most_bits - 1);
        while (length_counts[depth] == 0)
            depth--;
        length_counts[depth]--;
        length_counts[depth + 1] += 2;
    }
}

static void assign_words(const int *length_counts, int symbol_count, struct huffman_code *code)
{
    /* Aligned to the top of 16 bits, so that reversing leaves them at the bottom. */
    uint32_t next[MOST_BITS + 1] = {0};
    for (int length = 1; length < MOST_BITS; length++)
        next[length + 1] = next[length] + (length_counts[length] << (16 - length));
    for (int symbol = 0; symbol < symbol_count; symbol++) {
        int length = code->lengths[symbol];
        code->words[symbol] = reverse_bits(next[length]);
        next[length] += 1U << (16 - length);
    }
}

void huffman_build(const uint32_t *counts, int symbol_count, int most_bits, struct huffman_code *code)
{
    uint16_t sorted[MOST_SYMBOLS], parents[MOST_SYMBOLS];
    int length_counts[MOST_BITS + 1] = {0};
    int leaf_count = sort_symbols(counts, symbol_count, sorted);
    merge_nodes(counts, sorted, leaf_count, parents);
    count_lengths(parents, leaf_count, most_bits, length_counts);

    memset(code->lengths, 0, symbol_count);
    for (int length = most_bits, leaf = 0; length > 0; length--)
        for (int i = 0; i < length_counts[length]; i++)
            code->lengths[sorted[leaf++]] = length;
    assign_words(length_counts, symbol_count, code);
}
