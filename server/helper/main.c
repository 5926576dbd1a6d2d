/* blendd-helper-NAME PROTOCOL [FONT_FOLDER]: the libraries that are kept out of the daemon. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "server/helper/memory.h"
#include "server/helper/program.h"

/* A second job would cost more than a small picture does. If this fails, that job will say why. */
static void decode_if_small(const struct work *work, format_handler *read)
{
    const struct helper_answer described = *work->answer;
    const struct file_facts *facts = &described.facts;
    struct helper_job job = *work->job;
    job.task = TASK_DECODE;
    /* Threads do not pay for a millisecond of work, since starting them takes about as long. */
    if ((double)facts->width * facts->height * facts->more.nanoseconds_per_pixel < 1e6)
        job.threads = 1;
    job.width = facts->width;
    job.height = facts->height;
    job.plan = (struct decode_plan){1, job.width, job.height, .format = pixel_format_for(facts->depth)};
    double nbytes = 4.0 * (double)sample_nbytes_of(job.plan.format) * job.width * job.height;
    if (nbytes > (double)job.result_nbytes ||
        facts->more.heap_nbytes > job.heap_nbytes / 2 + LIBRARY_STATE_NBYTES)
        return;
    job.result_nbytes = (size_t)nbytes;
    uint8_t *result = (uint8_t *)work->answer + RESULT_OFFSET;
    memory_populate(result, job.result_nbytes);
    bool decoded = read(&(struct work){&job, work->input, work->answer, result});
    *work->answer = described;
    work->answer->file_nbytes = decoded ? job.result_nbytes : 0;
}

static bool perform(const struct work *work)
{
    format_handler *handle =
        work->job->task == TASK_ENCODE ? program.write : program.readers[work->job->format];
    if (!handle(work))
        return false;
    if (work->job->task == TASK_DESCRIBE)
        decode_if_small(work, handle);
    return true;
}

int main(int argc, char **argv)
{
    if (argc < 2 || strcmp(argv[1], HELPER_PROTOCOL) != 0) {
        fputs("blendd-helper is started by blendd " BLENDD_VERSION ", and is of no use alone.\n", stderr);
        return EXIT_FAILURE;
    }
    memory_prepare();
    if (program.prepare)
        program.prepare(argv[2]);
    return zygote_serve((struct zygote_service){program.rehearse, perform});
}
