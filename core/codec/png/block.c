#include "core/codec/png/block.h"

enum {
    SAMPLE_PIECE_NBYTES = 12, /* Whole pixels, with or without alpha. */
    MOST_HEADER_NBYTES = 768, /* With what a bit writer scribbles on. */
    MOST_STORED_NBYTES = 65535,
    STORED_HEAD_NBYTES = 5,
};

static void count_literals(const uint8_t *literals, size_t count, size_t enough, uint32_t *counts)
{
    /* Apart, so that a run of one value does not wait on one counter. */
    uint16_t parts[4][256] = {0};
    size_t weight = count / enough | 1, i = 0;
    for (; i + SAMPLE_PIECE_NBYTES <= count; i += SAMPLE_PIECE_NBYTES * weight)
#pragma GCC unroll 12
        for (int j = 0; j < SAMPLE_PIECE_NBYTES; j++)
            parts[j % 4][literals[i + j]]++;
    for (; i < count; i++)
        parts[0][literals[i]]++;
    for (int value = 0; value < 256; value++)
        counts[value] =
            (parts[0][value] + parts[1][value] + parts[2][value] + parts[3][value]) * (uint32_t)weight +
            (uint32_t)weight / 2;
}

static void count_ranged(struct symbol_histogram *histogram, uint32_t *counts, struct ranged_symbol ranged,
                         unsigned times)
{
    counts[ranged.symbol] += times;
    histogram->extra_bits += ranged.extra_count * times;
}

void count_symbols(const struct tokens *tokens, size_t enough_literals, struct symbol_histogram *histogram)
{
    *histogram = (struct symbol_histogram){.symbols[END_OF_BLOCK] = 1};
    count_literals(tokens->literals, tokens->literal_count, enough_literals, histogram->symbols);
    for (size_t i = 0; i < tokens->match_count; i++) {
        struct match match = tokens->matches[i];
        struct match_parts parts = {.rest = match.length};
        if (match.length >= LONGEST_MATCH) {
            parts = split_match(match.length);
            histogram->symbols[LONGEST_MATCH_SYMBOL] += parts.longest_count;
        }
        if (parts.rest > 0)
            count_ranged(histogram, histogram->symbols, length_symbol(parts.rest), 1);
        if (parts.last > 0)
            count_ranged(histogram, histogram->symbols, length_symbol(parts.last), 1);
        count_ranged(histogram, histogram->distances, distance_symbol(match.distance),
                     parts.longest_count + (parts.rest > 0) + (parts.last > 0));
    }
}

/* A float's bits are nearly its logarithm, times 2^23, plus a constant. */
static int32_t scaled_logarithm(uint32_t count)
{
    float value = (float)(int32_t)count;
    int32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

static float entropy_bits(const uint32_t *counts, int symbol_count)
{
    enum { ONE_BIT = 1 << 23 };
    uint32_t total = 0;
    for (int i = 0; i < symbol_count; i++)
        total += counts[i];
    uint64_t scaled_bits = 0;
    for (int i = 0; i < symbol_count; i++)
        scaled_bits +=
            (uint64_t)counts[i] * MAX(scaled_logarithm(total) - scaled_logarithm(counts[i]), ONE_BIT);
    return (float)scaled_bits / ONE_BIT;
}

float estimate_bits(const struct symbol_histogram *histogram)
{
    return entropy_bits(histogram->symbols, MOST_SYMBOLS) +
           entropy_bits(histogram->distances, DISTANCE_SYMBOLS) + (float)histogram->extra_bits;
}

void block_codes_for(const struct symbol_histogram *histogram, struct block_codes *codes)
{
    huffman_build(histogram->symbols, MOST_SYMBOLS, MOST_WORD_BITS, &codes->symbols);
    huffman_build(histogram->distances, DISTANCE_SYMBOLS, MOST_WORD_BITS, &codes->distances);
}

static int used_count(const uint8_t *lengths, int count)
{
    while (lengths[count - 1] == 0)
        count--;
    return count;
}

/* Run-length coding of word lengths. Returns the number of items. */
static int shorten_lengths(const uint8_t *lengths, int count, struct ranged_symbol *items)
{
    int item_count = 0;
    for (int i = 0; i < count;) {
        unsigned run = 1, most = lengths[i] == 0 ? 138 : 6;
        while (run < most && i + (int)run < count && lengths[i + run] == lengths[i])
            run++;
        struct ranged_symbol item = {.symbol = lengths[i]};
        if (run >= 11)
            item = (struct ranged_symbol){MANY_ZEROS, run - 11, 7};
        else if (run >= 3 && lengths[i] == 0)
            item = (struct ranged_symbol){FEW_ZEROS, run - 3, 3};
        else if (run >= 3 && i > 0 && lengths[i - 1] == lengths[i])
            item = (struct ranged_symbol){REPEAT_LENGTH, run - 3, 2};
        else
            run = 1;
        items[item_count++] = item;
        i += (int)run;
    }
    return item_count;
}

static void put_header(struct bit_writer *writer, const struct block_codes *codes)
{
    int symbol_count = used_count(codes->symbols.lengths, MOST_SYMBOLS);
    int distance_count = used_count(codes->distances.lengths, DISTANCE_SYMBOLS);
    struct ranged_symbol items[MOST_SYMBOLS + DISTANCE_SYMBOLS];
    int item_count = shorten_lengths(codes->symbols.lengths, symbol_count, items);
    item_count += shorten_lengths(codes->distances.lengths, distance_count, items + item_count);

    uint32_t counts[HEADER_SYMBOLS] = {0};
    for (int i = 0; i < item_count; i++)
        counts[items[i].symbol]++;
    struct huffman_code code;
    huffman_build(counts, HEADER_SYMBOLS, MOST_HEADER_WORD_BITS, &code);

    put_bits(writer, symbol_count - (END_OF_BLOCK + 1), 5);
    put_bits(writer, distance_count - 1, 5);
    put_bits(writer, HEADER_SYMBOLS - 4, 4);
    for (int i = 0; i < HEADER_SYMBOLS; i++)
        put_bits(writer, code.lengths[HEADER_ORDER[i]], 3);
    for (int i = 0; i < item_count; i++) {
        unsigned length = code.lengths[items[i].symbol];
        put_bits(writer, code.words[items[i].symbol] | items[i].extra_bits << length,
                 length + items[i].extra_count);
    }
}

size_t block_room(size_t nbytes)
{
    return 2 * nbytes + MOST_HEADER_NBYTES;
}

static uint8_t *finish_byte(struct bit_writer *writer)
{
    put_bits(writer, 0, -writer->pending_count % 8);
    return writer->next;
}

static uint8_t *put_stored_head(struct bit_writer *writer, bool last, uint16_t nbytes)
{
    put_bits(writer, last, 3);
    finish_byte(writer);
    put_bits(writer, nbytes | (uint32_t)(uint16_t)~nbytes << 16, 32);
    return writer->next;
}

/* A block that is not the last reaches the end of a byte by way of an empty one. */
static uint8_t *align_for_next(struct bit_writer *writer)
{
    return writer->pending_count == 0 ? writer->next : put_stored_head(writer, false, 0);
}

uint8_t *block_write(const struct tokens *tokens, const struct symbol_histogram *histogram, bool last,
                     uint8_t *to)
{
    struct block_codes codes;
    block_codes_for(histogram, &codes);

    struct bit_writer writer = {.next = to};
    put_bits(&writer, last | DYNAMIC_BLOCK << 1, 3);
    put_header(&writer, &codes);
    ISA_CHOSEN(bit_kernels)->put_tokens(&writer, tokens, &codes);
    put_bits(&writer, codes.symbols.words[END_OF_BLOCK], codes.symbols.lengths[END_OF_BLOCK]);
    return last ? finish_byte(&writer) : align_for_next(&writer);
}

size_t block_stored_nbytes(size_t nbytes)
{
    return nbytes + DIVIDE_UP(nbytes, MOST_STORED_NBYTES) * STORED_HEAD_NBYTES;
}

uint8_t *block_store(const uint8_t *bytes, size_t nbytes, bool last, uint8_t *to)
{
    for (size_t offset = 0; offset < nbytes; offset += MOST_STORED_NBYTES) {
        size_t count = MIN(nbytes - offset, MOST_STORED_NBYTES);
        to = put_stored_head(&(struct bit_writer){.next = to}, last && offset + count == nbytes, count);
        to = mempcpy(to, bytes + offset, count);
    }
    return to;
}
