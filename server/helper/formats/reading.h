/* What the readers share. */
#pragma once

#include "core/runtime/costs.h"
#include "server/helper/formats/cursor.h"
#include "server/helper/formats/formats.h"

/* These return false. */
bool truncated(const struct work *work);
/* `how` may be NULL. */
bool damaged(const struct work *work, const char *how);
/* `what` follows "The file is". */
bool unsupported(const struct work *work, const char *what);
/* `how` follows "The PSD", or the like, and says how to save it. */
bool needs_saving(const struct work *work, const char *how);

static inline struct cursor whole_file(const struct work *work)
{
    return (struct cursor){work->input, work->job->input_nbytes, false};
}

static inline struct file_facts *facts_of(const struct work *work)
{
    return &work->answer->facts;
}

/* States an upright RGB picture with alpha, in the pixel format that holds `depth` bits. Fails if it is
 * empty. */
bool state_size(const struct work *work, int64_t width, int64_t height, int depth);

/* What decoding will take: memory beside the result, and time for each of the picture's pixels. */
void state_cost(const struct work *work, double heap_nbytes, struct reading_cost cost);

/* The profile's bytes, which may be a library's copy, must stand in the file as they are. */
void state_profile(const struct work *work, const void *profile, size_t nbytes);

/* By the codes of H.273. */
void state_colour_space(const struct work *work, int primaries, int transfer);

static inline double pixel_count(const struct work *work)
{
    return (double)facts_of(work)->width * facts_of(work)->height;
}

static inline size_t pixel_nbytes(const struct work *work)
{
    return 4 * sample_nbytes_of(work->job->plan.format);
}

static inline void *result_at(const struct work *work, int x, int y)
{
    return (uint8_t *)work->result + ((size_t)y * work->job->plan.width + x) * pixel_nbytes(work);
}

/* Copies `count` samples of the result's type, `step` samples apart, into one channel from `pixels` on. */
void copy_channel(const struct work *work, void *pixels, int channel, const void *samples, int step,
                  int count);

/* Spreads a grey picture's first channel, and fills an opaque one's alpha. Returns true. */
bool complete_channels(const struct work *work);

/* Makes a wholly clear 8-bit result opaque, and says so: some tools leave the fourth byte unused. */
bool ignore_unused_alpha(const struct work *work);

float half_to_float(uint16_t half);

/* Little-endian pixels of 1 to 4 bytes to RGBA8. A channel whose mask is 0 is black, or opaque. */
void unpack_masked(const uint8_t *from, int nbytes, const uint32_t masks[4], uint8_t *to, int count);
