#include "core/codec/png/lookup.h"

enum {
    FIXED_SYMBOLS = 288,
    FIXED_DISTANCES = 32,
    MOST_LENGTH_SYMBOLS = LONGEST_MATCH_SYMBOL + 1,
    LONGEST_PAIR_BITS = SYMBOL_INDEX_BITS - 2,
};

typedef uint32_t entry_maker(unsigned symbol, unsigned word_bits);

static uint32_t symbol_entry(unsigned symbol, unsigned word_bits)
{
    if (symbol < END_OF_BLOCK)
        return word_bits | ENTRY_ONE_LITERAL | symbol << 8;
    if (symbol == END_OF_BLOCK || symbol > LONGEST_MATCH_SYMBOL)
        return symbol == END_OF_BLOCK ? word_bits | ENTRY_END : ENTRY_OTHER;
    unsigned rank = symbol - (END_OF_BLOCK + 1);
    unsigned extra_count = rank < 8 || symbol == LONGEST_MATCH_SYMBOL ? 0 : rank / 4 - 1;
    unsigned least = symbol == LONGEST_MATCH_SYMBOL ? LONGEST_MATCH - SHORTEST_MATCH
                                                    : (rank - 4 * extra_count) << extra_count;
    return (word_bits + extra_count) | ENTRY_LENGTH | least << 16 | extra_count << 24;
}

static uint32_t distance_entry(unsigned symbol, unsigned word_bits)
{
    unsigned extra_count = symbol < 4 ? 0 : symbol / 2 - 1,
             least = 1 + ((symbol - 2 * extra_count) << extra_count);
    return symbol < DISTANCE_SYMBOLS ? (word_bits + extra_count) | extra_count << 8 | least << 16
                                     : ENTRY_OTHER;
}

static uint32_t header_entry(unsigned symbol, unsigned word_bits)
{
    return word_bits | symbol << 8;
}

/* Returns how many words of the longest length would still fit: 0 for a complete code. */
static int sort_code(const uint8_t *lengths, int count, struct canonical_code *code)
{
    uint16_t next[LONGEST_WORD_BITS + 1] = {0};
    for (int i = 0; i < count; i++)
        next[lengths[i]]++;
    int start = 0, room = 1 << LONGEST_WORD_BITS;
    for (int length = 1; length <= LONGEST_WORD_BITS; length++) {
        code->starts[length] = start;
        for (int end = start + next[length]; start < end; room -= 1 << (LONGEST_WORD_BITS - length))
            code->words[start++] = reverse_bits(2 * ((1 << LONGEST_WORD_BITS) - room));
        next[length] = code->starts[length];
    }
    code->starts[LONGEST_WORD_BITS + 1] = next[0] = start;
    for (int i = 0; i < count; i++)
        code->symbols[next[lengths[i]]++] = i;
    return room;
}

/* Makes a table for indices a bit shorter than `bits` into one for `bits`. */
static void widen_table(uint32_t *table, int bits, const struct canonical_code *code, entry_maker *entry_for)
{
    memcpy(table + (1L << (bits - 1)), table, sizeof *table << (bits - 1));
    for (int i = code->starts[bits]; i < code->starts[bits + 1]; i++)
        table[code->words[i]] = entry_for(code->symbols[i], bits);
}

static void fill_table(uint32_t *table, int index_bits, const struct canonical_code *code,
                       entry_maker *entry_for)
{
    table[0] = ENTRY_OTHER;
    for (int bits = 1; bits <= index_bits; bits++)
        widen_table(table, bits, code, entry_for);
}

/*
 * What may follow a literal in an entry, by its number of bits: a length, a literal or two literals. No pair
 * begins another, which bounds their number.
 */
struct tails {
    int starts[SYMBOL_INDEX_BITS + 2], count;
    struct tail {
        uint32_t word, entry; /* The entry has room for that literal. */
    } all[FIXED_SYMBOLS + (1 << LONGEST_PAIR_BITS) + 1];
};

/* Keeps the entry only if a literal can go before it. */
static inline int add_tail(struct tail *tail, uint32_t word, uint32_t entry)
{
    uint32_t moved = entry & ENTRY_LENGTH ? entry : (entry & 0xff) | (entry & 0xffff00) << 8;
    *tail = (struct tail){word, moved + ENTRY_ONE_LITERAL};
    return entry & ENTRY_LENGTH ? !(entry & (ENTRY_ONE_LITERAL | ENTRY_RARE))
                                : (entry & 0xff) < 3 * ENTRY_ONE_LITERAL;
}

/* Enters each literal and tail that together have just so many bits. */
static void join_words(struct lookup *lookup, struct tails *tails, int bits)
{
    const struct canonical_code *code = &lookup->symbol_code;
    struct tail *added = tails->all + tails->count;
    for (int first_bits = 1; first_bits < bits; first_bits++) {
        const struct tail *first = tails->all + tails->starts[bits - first_bits],
                          *end = tails->all + tails->starts[bits - first_bits + 1];
        for (int i = code->starts[first_bits];
             first < end && i < code->starts[first_bits + 1] && code->symbols[i] < END_OF_BLOCK; i++) {
            uint32_t first_word = code->words[i], addend = first_bits | code->symbols[i] << 8;
            for (const struct tail *tail = first; tail < end; tail++) {
                uint32_t word = first_word | tail->word << first_bits, entry = tail->entry + addend;
                lookup->symbols[word] = entry;
                if (bits <= LONGEST_PAIR_BITS)
                    added += add_tail(added, word, entry);
            }
        }
    }
    tails->count = (int)(added - tails->all);
}

static void fill_tables(struct lookup *lookup)
{
    const struct canonical_code *code = &lookup->symbol_code;
    struct tails tails;
    tails.count = 0;
    lookup->symbols[0] = ENTRY_OTHER;
    for (int bits = 1; bits <= SYMBOL_INDEX_BITS; bits++) {
        widen_table(lookup->symbols, bits, code, symbol_entry);
        tails.starts[bits] = tails.count;
        for (int i = code->starts[bits]; i < code->starts[bits + 1]; i++)
            tails.count += add_tail(&tails.all[tails.count], code->words[i], lookup->symbols[code->words[i]]);
        join_words(lookup, &tails, bits);
    }
    fill_table(lookup->distances, DISTANCE_INDEX_BITS, &lookup->distance_code, distance_entry);
}

void lookup_set_fixed(struct lookup *lookup)
{
    if (lookup->is_fixed)
        return;
    uint8_t lengths[FIXED_SYMBOLS];
    for (int i = 0; i < FIXED_SYMBOLS; i++)
        lengths[i] = i < 144 || i >= 280 ? 8 : i < END_OF_BLOCK ? 9 : 7;
    sort_code(lengths, FIXED_SYMBOLS, &lookup->symbol_code);
    sort_code(memset(lengths, 5, FIXED_DISTANCES), FIXED_DISTANCES, &lookup->distance_code);
    fill_tables(lookup);
    lookup->is_fixed = true;
}

static bool read_header_code(const uint8_t *bytes, size_t *position, uint32_t *table)
{
    uint8_t lengths[HEADER_SYMBOLS] = {0};
    for (unsigned i = 0, count = 4 + take_bits(bytes, position, 4); i < count; i++)
        lengths[HEADER_ORDER[i]] = take_bits(bytes, position, 3);
    struct canonical_code code;
    if (sort_code(lengths, HEADER_SYMBOLS, &code) != 0)
        return false;
    fill_table(table, MOST_HEADER_WORD_BITS, &code, header_entry);
    return true;
}

static bool read_lengths(const uint8_t *bytes, size_t *position, uint8_t *lengths, unsigned count)
{
    uint32_t table[1 << MOST_HEADER_WORD_BITS];
    if (!read_header_code(bytes, position, table))
        return false;
    for (unsigned i = 0; i < count;) {
        uint32_t entry = table[peek_bits(bytes, *position) % COUNT_OF(table)], symbol = entry >> 8;
        *position += entry & ENTRY_USED_BITS;
        if (symbol < REPEAT_LENGTH) {
            lengths[i++] = symbol;
            continue;
        }
        unsigned run = symbol == MANY_ZEROS ? 11 + take_bits(bytes, position, 7)
                                            : 3 + take_bits(bytes, position, symbol == FEW_ZEROS ? 3 : 2);
        if (run > count - i || (symbol == REPEAT_LENGTH && i == 0))
            return false;
        memset(lengths + i, symbol == REPEAT_LENGTH ? lengths[i - 1] : 0, run);
        i += run;
    }
    return true;
}

/* As zlib has it, a code may be incomplete only if it is empty, or one word of one bit. */
static bool take_code(const uint8_t *lengths, int count, struct canonical_code *code)
{
    int room = sort_code(lengths, count, code), word_count = code->starts[LONGEST_WORD_BITS + 1];
    return room == 0 || (word_count <= 1 && code->starts[2] == word_count);
}

bool lookup_read(struct lookup *lookup, const uint8_t *bytes, size_t *position)
{
    int symbol_count = END_OF_BLOCK + 1 + (int)take_bits(bytes, position, 5);
    int distance_count = 1 + (int)take_bits(bytes, position, 5);
    uint8_t lengths[MOST_LENGTH_SYMBOLS + DISTANCE_SYMBOLS] = {0};
    lookup->is_fixed = false;
    if (symbol_count > MOST_LENGTH_SYMBOLS || distance_count > DISTANCE_SYMBOLS ||
        !read_lengths(bytes, position, lengths, symbol_count + distance_count) ||
        lengths[END_OF_BLOCK] == 0 || !take_code(lengths, symbol_count, &lookup->symbol_code) ||
        !take_code(lengths + symbol_count, distance_count, &lookup->distance_code))
        return false;
    fill_tables(lookup);
    return true;
}

/* Read from the top, the words of one length are consecutive numbers. */
static uint32_t find_long_word(const struct canonical_code *code, int index_bits, uint64_t bits,
                               entry_maker *entry_for)
{
    unsigned forwards = reverse_bits(bits);
    for (int length = index_bits + 1; length <= LONGEST_WORD_BITS; length++) {
        unsigned start = code->starts[length], count = code->starts[length + 1] - start;
        unsigned rank = count > 0 ? (forwards - reverse_bits(code->words[start])) >> (16 - length) : 0;
        if (rank < count)
            return entry_for(code->symbols[start + rank], length);
    }
    return ENTRY_OTHER;
}

uint32_t lookup_long_symbol(const struct lookup *lookup, uint64_t bits)
{
    return find_long_word(&lookup->symbol_code, SYMBOL_INDEX_BITS, bits, symbol_entry);
}

uint32_t lookup_long_distance(const struct lookup *lookup, uint64_t bits)
{
    return find_long_word(&lookup->distance_code, DISTANCE_INDEX_BITS, bits, distance_entry);
}
