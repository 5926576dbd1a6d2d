#include "core/codec/confined/write.h"

#include <unistd.h>

#include "core/codec/confined/helper.h"
#include "core/runtime/costs.h"

static struct helper_job job_for(const struct encoding *encoding, struct confined_method method)
{
    /* Libraries pad a picture's edges, and have tables for each thread. */
    enum { MARGIN = 128, LIBRARY_NBYTES = 16 << 20 };
    size_t padded = ((size_t)encoding->width + MARGIN) * (encoding->height + MARGIN);
    return (struct helper_job){.task = TASK_ENCODE,
                               .format = encoding->options.format,
                               .result_nbytes = 6 * padded,
                               .heap_nbytes = HELPER_BASE_NBYTES + LIBRARY_NBYTES +
                                              padded * method.heap_nbytes_per_pixel,
                               .encoding = *encoding,
                               .method = method.method,
                               .method_effort = method.effort};
}

struct encode_plan confined_plan(const struct encoding *encoding, struct confined_method method)
{
    struct helper_job job = job_for(encoding, method);
    struct encode_plan plan = gathering_plan(encoding);
    /* The child's input is a second copy of the picture. */
    plan.working_nbytes = 2 * plan.working_nbytes + job.heap_nbytes + job.result_nbytes;
    plan.seconds += COST_HELPER_WRITE + (double)encoding->width * encoding->height * method.seconds_per_pixel;
    return plan;
}

static bool fetch_file(const struct helper_job *job, const struct helper_result *result, struct encoded *file,
                       struct error *error)
{
    uint64_t nbytes = result->answer.file_nbytes;
    if (nbytes == 0 || nbytes > job->result_nbytes)
        return fail(error, STATUS_BAD_SCENE,
                    "The %s encoder gave an impossible answer; choose another format.",
                    format_traits(job->format)->title);
    uint8_t *to = encoded_allocate(file, job->format, nbytes);
    if (!to)
        return fail_memory(error);
    if (helper_fetch(result, 0, to, nbytes, error))
        return true;
    encoded_free(file);
    return false;
}

bool confined_finish(struct encoder *encoder, struct confined_method method, struct encoded *file,
                     struct error *error)
{
    const struct gathering_encoder *gathered = (struct gathering_encoder *)encoder;
    const struct picture *picture = &gathered->picture;
    struct helper_job job = job_for(&gathered->encoding, method);
    struct helper_input input = {picture->pixels, 4 * (size_t)picture->width, picture->stride,
                                 picture->height};
    struct helper_result result;
    if (!helper_run(job, input, gathered->deadline, &result, error))
        return false;
    bool fetched = fetch_file(&job, &result, file, error);
    close(result.fd);
    return fetched;
}
