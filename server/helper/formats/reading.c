#include "server/helper/formats/reading.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

static bool refuse(const struct work *work, enum outcome outcome, const char *detail)
{
    work->answer->outcome = outcome;
    snprintf(work->answer->detail, sizeof work->answer->detail, "%.*s", (int)strcspn(detail, "\n"), detail);
    return false;
}

bool truncated(const struct work *work)
{
    return refuse(work, OUTCOME_TRUNCATED, "");
}

bool damaged(const struct work *work, const char *how)
{
    return refuse(work, OUTCOME_DAMAGED, how ? how : "");
}

bool unsupported(const struct work *work, const char *what)
{
    return refuse(work, OUTCOME_UNSUPPORTED, what);
}

bool needs_saving(const struct work *work, const char *how)
{
    return refuse(work, OUTCOME_NEEDS_SAVING, how);
}

bool state_size(const struct work *work, int64_t width, int64_t height, int depth)
{
    if (width < 1 || height < 1 || width > INT32_MAX || height > INT32_MAX)
        return damaged(work, "its size is impossible");
    *facts_of(work) = (struct file_facts){
        .width = (int32_t)width,
        .height = (int32_t)height,
        .depth = depth,
        .orientation = 1,
        .model = MODEL_RGB,
    };
    state_cost(work, 0, COST_STORED_FORMAT);
    return true;
}

void state_cost(const struct work *work, double heap_nbytes, struct reading_cost cost)
{
    facts_of(work)->more.heap_nbytes = (uint64_t)fmin(heap_nbytes, 1e15);
    facts_of(work)->more.nanoseconds_per_pixel = (uint16_t)(1e9 * cost.pixel);
    facts_of(work)->more.microseconds = (uint32_t)(1e6 * cost.byte * (double)work->job->input_nbytes);
}

void state_profile(const struct work *work, const void *profile, size_t nbytes)
{
    const uint8_t *found =
        nbytes && !work->result ? memmem(work->input, work->job->input_nbytes, profile, nbytes) : NULL;
    if (found) {
        facts_of(work)->more.profile_offset = (uint64_t)(found - work->input);
        facts_of(work)->more.profile_nbytes = nbytes;
    }
}

void state_colour_space(const struct work *work, int primaries, int transfer)
{
    enum { BT709 = 1, UNSPECIFIED = 2, BT601 = 6, SRGB = 13, BT2020_10 = 14, BT2020_12 = 15 };
    /* Browsers show a still that has a video camera's curve as if it had sRGB's. */
    if (transfer <= UNSPECIFIED || transfer == BT601 || transfer == BT2020_10 || transfer == BT2020_12)
        transfer = SRGB;
    if (primaries <= UNSPECIFIED)
        primaries = BT709;
    if (primaries != BT709 || transfer != SRGB) {
        facts_of(work)->more.primaries = (uint8_t)primaries;
        facts_of(work)->more.transfer = (uint8_t)transfer;
    }
}

static inline void copy_samples(uint8_t *to, const uint8_t *from, size_t nbytes, size_t step, size_t count)
{
    for (size_t i = 0; i < count; i++)
        memcpy(to + 4 * i * nbytes, from + i * step * nbytes, nbytes);
}

void copy_channel(const struct work *work, void *pixels, int channel, const void *samples, int step,
                  int count)
{
    size_t nbytes = pixel_nbytes(work) / 4;
    uint8_t *to = (uint8_t *)pixels + channel * nbytes;
    /* Each call is inlined for its constant size. */
    if (nbytes == 1)
        copy_samples(to, samples, 1, (size_t)step, (size_t)count);
    else if (nbytes == 2)
        copy_samples(to, samples, 2, (size_t)step, (size_t)count);
    else
        copy_samples(to, samples, 4, (size_t)step, (size_t)count);
}

bool complete_channels(const struct work *work)
{
    const struct file_facts *facts = facts_of(work);
    const void *full = facts->depth > 16 ? (void *)&(float){1} : &(uint16_t){UINT16_MAX};
    for (int y = 0; y < facts->height; y++) {
        void *row = result_at(work, 0, y);
        for (int channel = 1; channel < 3 && facts->model == MODEL_GREY; channel++)
            copy_channel(work, row, channel, row, 4, facts->width);
        if (facts->opaque && facts->model != MODEL_CMYK)
            copy_channel(work, row, 3, full, 0, facts->width);
    }
    return true;
}

bool ignore_unused_alpha(const struct work *work)
{
    uint8_t *pixels = work->result;
    size_t end = 4 * (size_t)facts_of(work)->width * facts_of(work)->height;
    for (size_t alpha = 3; alpha < end; alpha += 4)
        if (pixels[alpha])
            return false;
    for (size_t alpha = 3; alpha < end; alpha += 4)
        pixels[alpha] = UINT8_MAX;
    return true;
}

float half_to_float(uint16_t half)
{
    /* Moved into a float's places, the bits need only the difference between the exponents' biases. */
    uint32_t bits = (uint32_t)(half & 0x7fff) << 13 | (uint32_t)(half & 0x8000) << 16;
    float value;
    memcpy(&value, &bits, sizeof value);
    return (half & 0x7fff) > 0x7c00 ? NAN : value * 0x1p112f;
}

void unpack_masked(const uint8_t *from, int nbytes, const uint32_t masks[4], uint8_t *to, int count)
{
    for (int channel = 0; channel < 4; channel++) {
        uint32_t mask = masks[channel];
        int shift = mask ? __builtin_ctz(mask) : 0;
        if (mask >> shift == UINT8_MAX && shift % 8 == 0 && shift / 8 < nbytes) {
            copy_samples(to + channel, from + shift / 8, 1, (size_t)nbytes, (size_t)count);
            continue;
        }
        float scale = mask ? 255.0f / (float)(mask >> shift) : 0, offset = mask || channel < 3 ? 0.5f : 255;
        struct cursor pixels = {from, (size_t)nbytes * count, false};
        for (size_t i = 0; i < (size_t)count; i++)
            to[4 * i + channel] =
                (uint8_t)((float)((take_little(&pixels, nbytes) & mask) >> shift) * scale + offset);
    }
}
