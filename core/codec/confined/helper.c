#include "core/codec/confined/helper.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "core/codec/confined/zygote.h"

enum {
    CHECK_EVERY_MS = 10,
    DYING_MS = 250, /* How long a killed child's memory is waited for. */
    ATTEMPTS = 3,
    NO_STATUS = -1,
};

static int threads = 1;

void helper_configure(struct helper_options options)
{
    zygote_configure(options.program, options.font_folder);
    threads = CLAMP(options.threads, 1, MAX_HELPER_THREADS);
}

static bool fail_for_resources(struct error *error)
{
    if (errno == EMFILE || errno == ENFILE)
        return fail(error, STATUS_OVERLOADED, "There are no file descriptors left; try again.");
    return fail_memory(error);
}

static bool write_all(int fd, const uint8_t *bytes, size_t nbytes)
{
    for (ssize_t written; nbytes > 0; bytes += written, nbytes -= (size_t)written)
        if ((written = write(fd, bytes, nbytes)) <= 0)
            return false;
    return true;
}

static bool write_input(int fd, struct helper_input input)
{
    for (int y = 0; y < input.rows; y++)
        if (!write_all(fd, input.bytes + y * input.stride, input.row_nbytes))
            return false;
    return true;
}

static bool has_answered(int output)
{
    uint32_t outcome = OUTCOME_NONE;
    return pread(output, &outcome, sizeof outcome, offsetof(struct helper_answer, outcome)) > 0 &&
           outcome != OUTCOME_NONE;
}

/* *status is 0 if the child has answered and is ending, and NO_STATUS if the zygote has died. */
static bool await_end(int leash, int bell, int output, const struct deadline *deadline, int *status,
                      struct error *error)
{
    struct pollfd watched[] = {{.fd = leash, .events = POLLIN}, {.fd = bell, .events = POLLIN}};
    while (!watched[0].revents) {
        if (!deadline_check(deadline, error)) {
            shutdown(leash, SHUT_WR);
            poll(watched, 1, DYING_MS);
            return false;
        }
        if (poll(watched, COUNT_OF(watched), CHECK_EVERY_MS) <= 0 || !watched[1].revents)
            continue;
        *status = 0;
        if (has_answered(output))
            return true;
        watched[1].fd = -1;
    }
    if (recv(leash, status, sizeof *status, 0) != sizeof *status)
        *status = NO_STATUS;
    return true;
}

static bool attempt(const struct helper_job *job, int input, int output, const struct deadline *deadline,
                    int *status, struct error *error)
{
    int leash[2], bell[2];
    if (ftruncate(output, (off_t)(RESULT_OFFSET + job->result_nbytes)) < 0 ||
        socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, leash) < 0)
        return fail_for_resources(error);
    if (pipe2(bell, O_CLOEXEC) < 0) {
        fail_for_resources(error);
        close(leash[0]);
        close(leash[1]);
        return false;
    }
    int descriptors[] = {
        [JOB_LEASH] = leash[1], [JOB_INPUT] = input, [JOB_OUTPUT] = output, [JOB_BELL] = bell[1]};
    bool sent = zygote_send(job, descriptors, error);
    close(leash[1]);
    close(bell[1]);
    bool ended = sent && await_end(leash[0], bell[0], output, deadline, status, error);
    close(leash[0]);
    close(bell[0]);
    return ended;
}

/* A zygote that dies takes its children with it, through no fault of their files, so the job is sent again.
 */
static bool run_to_end(const struct helper_job *job, int input, const struct deadline *deadline, int *output,
                       int *status, struct error *error)
{
    for (int i = 0; i < ATTEMPTS; i++) {
        *output = memfd_create("blendd-job-output", MFD_CLOEXEC);
        if (*output < 0)
            return fail_for_resources(error);
        bool ended = attempt(job, input, *output, deadline, status, error);
        if (ended && *status != NO_STATUS)
            return true;
        close(*output);
        if (!ended)
            return false;
    }
    return fail(error, STATUS_OVERLOADED,
                "blendd-helper does not start; if it has just been upgraded, restart blendd.");
}

static void make_printable(char *text, size_t nbytes)
{
    text[nbytes - 1] = '\0';
    for (; *text; text++)
        if (*text < ' ' || *text > '~')
            *text = ' ';
}

static bool judge(const struct helper_job *job, int status, struct helper_answer *answer, struct error *error)
{
    const char *title = format_traits(job->format)->title;
    make_printable(answer->detail, sizeof answer->detail);
    uint32_t outcome = status == 0 ? answer->outcome : OUTCOME_NONE;
    if (outcome == OUTCOME_DONE)
        return true;
    if (outcome == OUTCOME_UNCONFINED)
        return fail(error, STATUS_UNSUPPORTED_FORMAT,
                    "%s is refused, because this system does not let blendd-helper confine itself.", title);
    if (job->task == TASK_ENCODE)
        return fail(error, STATUS_BAD_SCENE, "The %s encoder %s; choose another format or a smaller size.",
                    title, outcome == OUTCOME_NO_MEMORY ? "ran out of memory" : "failed");
    if (outcome == OUTCOME_TRUNCATED)
        return fail(error, STATUS_BAD_IMAGE, "The %s is truncated; send the whole file.", title);
    if (outcome == OUTCOME_DAMAGED)
        return fail(error, STATUS_BAD_IMAGE, "The %s is damaged%s%s; send an intact file.", title,
                    answer->detail[0] ? ": " : "", answer->detail);
    if (outcome == OUTCOME_UNSUPPORTED)
        return fail(error, STATUS_UNSUPPORTED_FORMAT,
                    "The file is %s, which is not supported; save it in another way.", answer->detail);
    if (outcome == OUTCOME_NEEDS_SAVING)
        return fail(error, STATUS_UNSUPPORTED_FORMAT, "The %s %s.", title, answer->detail);
    if (outcome == OUTCOME_NO_MEMORY)
        return fail(error, STATUS_BAD_IMAGE,
                    "The %s needs more than the %zu MiB that its size allows; send a simpler file.", title,
                    job->heap_nbytes >> 20);
    return fail(error, STATUS_BAD_IMAGE, "The %s decoder crashed on this file; send an intact one.", title);
}

bool fail_impossible(enum image_format format, struct error *error)
{
    return fail(error, STATUS_BAD_IMAGE, "The %s decoder gave an impossible answer; send an intact file.",
                format_traits(format)->title);
}

static bool read_all(int fd, size_t offset, uint8_t *to, size_t nbytes, struct error *error)
{
    for (ssize_t count; nbytes > 0; to += count, offset += (size_t)count, nbytes -= (size_t)count)
        if ((count = pread(fd, to, nbytes, (off_t)offset)) <= 0)
            return fail_memory(error);
    return true;
}

bool helper_run(struct helper_job job, struct helper_input input, const struct deadline *deadline,
                struct helper_result *result, struct error *error)
{
    job.threads = threads;
    job.input_nbytes = input.row_nbytes * input.rows;
    result->may_have_starved = false;
    int fd = memfd_create("blendd-job-input", MFD_CLOEXEC), status = NO_STATUS;
    if (fd < 0)
        return fail_for_resources(error);
    bool ended = deadline_check(deadline, error) && (write_input(fd, input) || fail_memory(error)) &&
                 run_to_end(&job, fd, deadline, &result->fd, &status, error);
    close(fd);
    if (!ended)
        return false;
    bool read = read_all(result->fd, 0, (uint8_t *)&result->answer, sizeof result->answer, error);
    if (read && judge(&job, status, &result->answer, error))
        return true;
    /* A library that is refused a thread's stack aborts. */
    result->may_have_starved = (read && result->answer.outcome == OUTCOME_NO_MEMORY) ||
                               (WIFSIGNALED(status) && WTERMSIG(status) != SIGKILL);
    close(result->fd);
    return false;
}

bool helper_fetch(const struct helper_result *result, size_t offset, void *to, size_t nbytes,
                  struct error *error)
{
    return read_all(result->fd, RESULT_OFFSET + offset, to, nbytes, error);
}
