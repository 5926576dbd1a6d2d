#include "tests/support/suite.h"

uint32_t random_bits(uint64_t *state)
{
    *state += 0x9e3779b97f4a7c15;
    uint64_t mixed = (*state ^ *state >> 31) * 0xd6e8feb86659fd93;
    return (uint32_t)(((mixed ^ mixed >> 32) * 0xd6e8feb86659fd93) >> 32);
}

int random_between(uint64_t *state, int low, int high)
{
    return low + (int)(random_bits(state) % (uint32_t)(high - low + 1));
}

double random_unit(uint64_t *state)
{
    return random_bits(state) / (double)UINT32_MAX;
}
