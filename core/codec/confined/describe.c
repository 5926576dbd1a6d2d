#include "core/codec/confined/describe.h"

#include <libdeflate.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "core/codec/confined/helper.h"
#include "core/codec/confined/markup.h"

enum {
    /* Nearly every file is described within the first allowance. The rest are tried again with the second. */
    FIRST_NBYTES = 12 << 20,
    SECOND_NBYTES = 96 << 20,
    SECOND_NBYTES_PER_BYTE = 16,
    MOST_SECOND_NBYTES = 272 << 20,
    EARLY_NBYTES = 512 << 10,
    EARLY_COUNT = 8,
    SHORT_MARKUP_NBYTES = 120 << 10,
};

static struct lender lender;

static struct {
    pthread_mutex_t lock;
    uint64_t last_ticket;
    uint8_t *pictures[EARLY_COUNT]; /* By their tickets' remainders. */
} early = {.lock = PTHREAD_MUTEX_INITIALIZER};

void describe_set_lender(struct lender given)
{
    lender = given;
}

/* Returns its ticket, or 0. */
static uint64_t keep_early_picture(const struct helper_result *result, size_t nbytes)
{
    uint8_t *pixels = malloc(nbytes);
    if (!pixels || !helper_fetch(result, 0, pixels, nbytes, &(struct error){0})) {
        free(pixels);
        return 0;
    }
    pthread_mutex_lock(&early.lock);
    uint64_t ticket = ++early.last_ticket;
    free(early.pictures[ticket % EARLY_COUNT]);
    early.pictures[ticket % EARLY_COUNT] = pixels;
    pthread_mutex_unlock(&early.lock);
    return ticket;
}

uint8_t *take_early_picture(const struct image_header *header)
{
    uint64_t ticket = header->confined.ticket;
    uint8_t *pixels = NULL;
    pthread_mutex_lock(&early.lock);
    if (ticket && early.last_ticket - ticket < EARLY_COUNT) {
        pixels = early.pictures[ticket % EARLY_COUNT];
        early.pictures[ticket % EARLY_COUNT] = NULL;
    }
    pthread_mutex_unlock(&early.lock);
    return pixels;
}

static bool are_sound(const struct file_facts *facts, size_t file_nbytes)
{
    const struct confined_facts *more = &facts->more;
    return facts->width > 0 && facts->height > 0 && facts->depth > 0 && facts->depth <= 32 &&
           facts->model >= MODEL_RGB && facts->model <= (facts->depth > 16 ? MODEL_GREY : MODEL_CMYK) &&
           more->profile_offset <= file_nbytes &&
           more->profile_nbytes <= file_nbytes - more->profile_offset && more->heap_nbytes < 1ULL << 52;
}

static bool adopt(struct image_header *header, const struct helper_job *job,
                  const struct helper_result *result, struct error *error)
{
    const struct file_facts *facts = &result->answer.facts;
    if (!are_sound(facts, header->nbytes))
        return fail_impossible(header->format, error);
    header->width = facts->width;
    header->height = facts->height;
    header->depth = facts->depth;
    header->orientation = facts->orientation >= 1 && facts->orientation <= 8 ? facts->orientation : 1;
    header->opaque = facts->opaque;
    header->premultiplied = facts->premultiplied;
    header->model = (enum colour_model)facts->model;
    header->has_profile = facts->depth <= 16 && (facts->more.profile_nbytes || facts->more.primaries);
    header->confined = facts->more;
    uint64_t pixels = (uint64_t)header->width * header->height;
    uint64_t nbytes = 4 * sample_nbytes_of(pixel_format_for(header->depth)) * MIN(pixels, EARLY_NBYTES);
    bool came = nbytes > 0 && nbytes == result->answer.file_nbytes && nbytes <= job->result_nbytes;
    header->confined.ticket = came ? keep_early_picture(result, nbytes) : 0;
    return true;
}

static bool describe_within(size_t heap_nbytes, struct image_header *header, const struct deadline *deadline,
                            bool *starved, struct error *error)
{
    /* A vector's size in pixels is not known yet. */
    struct helper_job job = {.task = TASK_DESCRIBE,
                             .format = header->format,
                             .result_nbytes = header->format == FORMAT_SVG ? 0 : EARLY_NBYTES,
                             .heap_nbytes = heap_nbytes};
    size_t nbytes = heap_nbytes + header->nbytes + job.result_nbytes;
    void *loan = lender.lend ? lender.lend(lender.context, nbytes, deadline, error) : NULL;
    if (lender.lend && !loan)
        return false;
    struct helper_result result;
    bool ran = helper_run(job, helper_input_of(header), deadline, &result, error);
    bool described = ran && adopt(header, &job, &result, error);
    *starved = result.may_have_starved;
    if (ran)
        close(result.fd);
    if (loan)
        lender.repay(lender.context, loan);
    return described;
}

bool describe_in_helper(struct image_header *header, const struct deadline *deadline, struct error *error)
{
    bool starved = false;
    if (describe_within(FIRST_NBYTES, header, deadline, &starved, error))
        return true;
    size_t nbytes = MIN(SECOND_NBYTES + SECOND_NBYTES_PER_BYTE * header->nbytes, MOST_SECOND_NBYTES);
    if (starved && lender.lend)
        nbytes = MIN(nbytes, lender.most_nbytes - header->nbytes - EARLY_NBYTES);
    return starved && describe_within(nbytes, header, deadline, &starved, error);
}

static bool describe_plain_markup(struct image_header *header, const char *text, size_t nbytes)
{
    if (!read_plain_svg_size(text, nbytes, &header->width, &header->height) ||
        memmem(text, nbytes, ";base64,", strlen(";base64,")))
        return false;
    header->depth = 8;
    header->confined = estimate_svg_cost(text, nbytes);
    return true;
}

static bool describe_short_gzip(struct image_header *header)
{
    struct libdeflate_decompressor *inflater = libdeflate_alloc_decompressor();
    char *text = malloc(SHORT_MARKUP_NBYTES);
    size_t nbytes;
    bool described =
        inflater && text &&
        libdeflate_gzip_decompress(inflater, header->bytes, MIN(header->nbytes, SHORT_MARKUP_NBYTES), text,
                                   SHORT_MARKUP_NBYTES, &nbytes) == LIBDEFLATE_SUCCESS &&
        describe_plain_markup(header, text, nbytes);
    free(text);
    libdeflate_free_decompressor(inflater);
    return described;
}

/* A job takes as long as drawing a logo does, so one is saved where the markup is plain. */
bool describe_svg(struct image_header *header, const struct deadline *deadline, struct error *error)
{
    return (header->bytes[0] == 0x1f
                ? describe_short_gzip(header)
                : describe_plain_markup(header, (const char *)header->bytes, header->nbytes)) ||
           describe_in_helper(header, deadline, error);
}
