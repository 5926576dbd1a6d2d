#include "core/codec/png/bits.h"

#include "core/simd/bytes.h"

enum { LOW_BYTES, HIGH_BYTES, LENGTHS, TABLE_COUNT };

struct literal_code {
    const struct huffman_code *code;
    uint8_t tables[TABLE_COUNT][256]; /* The same, for look_up_256. */
};

/* Up to four. Always reading four spares a branch that could not be predicted. */
INLINE void put_few_literals(struct bit_writer *writer, const struct huffman_code *code,
                             const uint8_t *literals, size_t count)
{
    uint64_t bits = 0, length = 0, lengths = 0;
#pragma GCC unroll 4
    for (int i = 0; i < 4; i++) {
        bits |= (uint64_t)code->words[literals[i]] << length;
        length += code->lengths[literals[i]];
        lengths |= length << (8 * i + 8);
    }
    if (count < 4) {
        length = lengths >> 8 * count & 0xff;
        bits &= (1ULL << length) - 1;
    }
    put_bits(writer, bits, length);
}

#ifdef __AVX2__
typedef uint64_t ulongs __attribute__((vector_size(VECTOR_NBYTES)));

/* The words of a vector of literals, joined in fours and in eights. */
struct joined {
    ulongs first, first_length, second, second_length, both, both_length;
};

/* Returns whether the eights are short enough to put. Literals past `count` become empty words. */
INLINE bool join_words(const struct literal_code *code, const uint8_t *literals, size_t count,
                       struct joined *joined)
{
    ubytes found[TABLE_COUNT];
    look_up_256(code->tables, TABLE_COUNT, load_bytes(literals), found);
    ushorts low = (ushorts)keep_first(found[LOW_BYTES], count),
            high = (ushorts)keep_first(found[HIGH_BYTES], count);
    uints lengths = (uints)keep_first(found[LENGTHS], count);

    uints even = (uints)((low & 0xff) | high << 8), odd = (uints)(low >> 8 | (high & 0xff00));
    ulongs first_pairs = (ulongs)((even & 0xffff) | (odd & 0xffff) << (lengths & 0xff));
    ulongs second_pairs = (ulongs)(even >> 16 | odd >> 16 << (lengths >> 16 & 0xff));
    ulongs pair_lengths = (ulongs)(lengths + (lengths >> 8));
    ulongs first = (first_pairs & UINT32_MAX) | (second_pairs & UINT32_MAX) << (pair_lengths & 0xff);
    ulongs second = first_pairs >> 32 | second_pairs >> 32 << (pair_lengths >> 32 & 0xff);
    ulongs four_lengths = pair_lengths + (pair_lengths >> 16);
    ulongs first_length = four_lengths & 0xff, second_length = four_lengths >> 32 & 0xff;

    ulongs both_length = first_length + second_length;
    *joined = (struct joined){first,      first_length, second, second_length, first | second << first_length,
                              both_length};
    return !any_bit((ubytes)((both_length + (63 - MOST_PUT_BITS)) >> 6));
}

INLINE void put_joined(struct bit_writer *writer, const struct joined *joined, bool in_eights)
{
    if (in_eights) {
#pragma GCC unroll 8
        for (int i = 0; i < VECTOR_NBYTES / 8; i++)
            put_bits(writer, joined->both[i], joined->both_length[i]);
        return;
    }
#pragma GCC unroll 8
    for (int i = 0; i < VECTOR_NBYTES / 8; i++) {
        put_bits(writer, joined->first[i], joined->first_length[i]);
        put_bits(writer, joined->second[i], joined->second_length[i]);
    }
}

/* A vector takes long to join, so a batch is joined before any is put, and the waits overlap. */
INLINE void put_many_literals(struct bit_writer *writer, const struct literal_code *code,
                              const uint8_t *literals, size_t count)
{
    enum { BATCH = 16 };
    while (count > 0) {
        struct joined joined[BATCH];
        bool in_eights[BATCH];
        int filled = 0;
        for (; filled < BATCH && count > 0; filled++) {
            size_t taken = MIN(count, VECTOR_NBYTES);
            in_eights[filled] = join_words(code, literals, taken, &joined[filled]);
            literals += taken;
            count -= taken;
        }
        for (int i = 0; i < filled; i++)
            put_joined(writer, &joined[i], in_eights[i]);
    }
}
#endif

INLINE void put_literals(struct bit_writer *writer, const struct literal_code *code, const uint8_t *literals,
                         size_t count)
{
#ifdef __AVX2__
    if (count > PER_ISA(4, 24, , )) {
        put_many_literals(writer, code, literals, count);
        return;
    }
#endif
    for (; count > 4; count -= 4, literals += 4)
        put_few_literals(writer, code->code, literals, 4);
    put_few_literals(writer, code->code, literals, count);
}

struct word {
    uint64_t bits;
    unsigned length;
};

INLINE struct word join(struct word first, struct word second)
{
    return (struct word){first.bits | second.bits << first.length, first.length + second.length};
}

INLINE struct word word_for(const struct huffman_code *code, struct ranged_symbol ranged)
{
    return join((struct word){code->words[ranged.symbol], code->lengths[ranged.symbol]},
                (struct word){ranged.extra_bits, ranged.extra_count});
}

INLINE void put_word(struct bit_writer *writer, struct word word)
{
    put_bits(writer, word.bits, word.length);
}

INLINE void put_match(struct bit_writer *writer, const struct block_codes *codes, struct match match)
{
    struct word distance = word_for(&codes->distances, distance_symbol(match.distance));
    unsigned length = match.length;
    if (length >= LONGEST_MATCH) {
        struct match_parts parts = split_match(length);
        struct word longest =
            join(word_for(&codes->symbols, (struct ranged_symbol){.symbol = LONGEST_MATCH_SYMBOL}), distance);
        for (unsigned i = 0; i < parts.longest_count; i++)
            put_word(writer, longest);
        if (parts.last > 0)
            put_word(writer, join(word_for(&codes->symbols, length_symbol(parts.last)), distance));
        length = parts.rest;
    }
    if (length > 0)
        put_word(writer, join(word_for(&codes->symbols, length_symbol(length)), distance));
}

static void put_tokens(struct bit_writer *shared_writer, const struct tokens *tokens,
                       const struct block_codes *codes)
{
    struct literal_code code = {.code = &codes->symbols};
#ifdef __AVX2__
    for (int i = 0; i < 256; i++) {
        code.tables[LOW_BYTES][place_in_table(i)] = codes->symbols.words[i];
        code.tables[HIGH_BYTES][place_in_table(i)] = codes->symbols.words[i] >> 8;
        code.tables[LENGTHS][place_in_table(i)] = codes->symbols.lengths[i];
    }
#endif
    /* A copy that no store can alias stays in registers. */
    struct bit_writer writer = *shared_writer;
    const uint8_t *literals = tokens->literals;
    for (const struct match *match = tokens->matches, *end = match + tokens->match_count; match < end;
         match++) {
        put_literals(&writer, &code, literals, match->literals_before);
        literals += match->literals_before;
        put_match(&writer, codes, *match);
    }
    put_literals(&writer, &code, literals, tokens->literals + tokens->literal_count - literals);
    *shared_writer = writer;
}

const struct bit_kernels ISA_NAMED(bit_kernels) = {put_tokens};
