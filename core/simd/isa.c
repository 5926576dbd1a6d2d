#include "core/simd/isa.h"

const char *const isa_names[ISA_COUNT + 1] = {"portable", "avx2", "avx512"};

static enum isa chosen;

bool isa_supported(enum isa isa)
{
#ifdef __x86_64__
    __builtin_cpu_init();
    if (isa == ISA_AVX2)
        return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
               __builtin_cpu_supports("bmi2");
    if (isa == ISA_AVX512)
        return isa_supported(ISA_AVX2) && __builtin_cpu_supports("avx512bw") &&
               __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl") &&
               __builtin_cpu_supports("avx512vbmi") && __builtin_cpu_supports("avx512vbmi2");
#endif
    return isa == ISA_PORTABLE;
}

__attribute__((constructor)) static void choose_best(void)
{
    for (enum isa isa = ISA_PORTABLE; isa < ISA_COUNT; isa++)
        if (isa_supported(isa))
            chosen = isa;
}

enum isa isa_chosen(void)
{
    return chosen;
}

void isa_choose(enum isa isa)
{
    chosen = isa;
}

#ifdef __x86_64__
unsigned denormals_flush(void)
{
    enum { FLUSH_RESULTS = 1 << 15, FLUSH_OPERANDS = 1 << 6 };
    unsigned before = __builtin_ia32_stmxcsr();
    denormals_restore(before | FLUSH_RESULTS | FLUSH_OPERANDS);
    return before;
}

void denormals_restore(unsigned flush_result)
{
    __builtin_ia32_ldmxcsr(flush_result);
}
#else
/* Arm takes denormals at full speed. */
unsigned denormals_flush(void)
{
    return 0;
}

void denormals_restore(unsigned flush_result)
{
    (void)flush_result;
}
#endif
