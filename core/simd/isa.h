/*
 * The instruction set that kernels run on.
 *
 * A *.simd.c file is compiled once for each set and defines `const struct T ISA_NAMED(table)`.
 * Its header declares them all with ISA_DECLARE, and callers reach the chosen one with ISA_CHOSEN.
 */
#pragma once

#include <stdbool.h>

/* ISA_AVX2 includes FMA and BMI2. ISA_AVX512 includes VBMI2: Ice Lake, Zen 4 and later. */
enum isa { ISA_PORTABLE, ISA_AVX2, ISA_AVX512, ISA_COUNT };

extern const char *const isa_names[ISA_COUNT + 1]; /* Ends at a NULL. */

bool isa_supported(enum isa isa);

/* The best supported set until isa_choose is called. */
enum isa isa_chosen(void);

/* `isa` must be supported, and no kernel may be running. */
void isa_choose(enum isa isa);

/* Makes this thread treat denormal floats, which some processors are very slow at, as zero. */
unsigned denormals_flush(void);
void denormals_restore(unsigned flush_result);

#define ISA_JOIN(table, isa) table##_##isa
#define ISA_EXPAND(table, isa) ISA_JOIN(table, isa)
#define ISA_NAMED(table) ISA_EXPAND(table, ISA)

#ifdef __x86_64__
#define ISA_DECLARE(type, table) extern const type table##_portable, table##_avx2, table##_avx512
#define ISA_CHOSEN(table) \
    (isa_chosen() == ISA_AVX512 ? &table##_avx512 \
     : isa_chosen() == ISA_AVX2 ? &table##_avx2 \
                                : &table##_portable)
#else
#define ISA_DECLARE(type, table) extern const type table##_portable
#define ISA_CHOSEN(table) (&table##_portable)
#endif
