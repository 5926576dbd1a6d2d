#include "core/codec/webp/vp8/mode_bits.h"

#include <pthread.h>

#include "core/codec/webp/vp8/arithmetic.h"

static struct mode_bits bits;

static void work_out_bits(void)
{
    for (int mode = 0; mode <= WHOLE_MODES; mode++)
        bits.luma[mode] = leaf_bits(&vp8_luma_mode_paths[mode], vp8_luma_mode_chances);
    for (int mode = 0; mode < WHOLE_MODES; mode++)
        bits.chroma[mode] = leaf_bits(&vp8_chroma_mode_paths[mode], vp8_chroma_mode_chances);
    for (int context = 0; context < MODES * MODES; context++)
        for (int mode = 0; mode < MODES; mode++)
            bits.split[mode / 4][context][mode % 4] =
                (uint8_t)lrintf(SPLIT_UNITS_PER_BIT *
                                leaf_bits(&vp8_split_mode_paths[mode], vp8_split_mode_chances[context]));
}

const struct mode_bits *vp8_mode_bits(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, work_out_bits);
    return &bits;
}
