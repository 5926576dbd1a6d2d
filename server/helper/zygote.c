#include "server/helper/zygote.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "core/codec/confined/message.h"
#include "server/helper/confine.h"
#include "server/helper/grants.h"
#include "server/helper/memory.h"

enum { CONTROL, ENDINGS, FIRST_LEASH, MAX_SLOTS = 1024 };

/* From FIRST_LEASH on, a slot is a child and its leash. */
static struct pollfd watched[MAX_SLOTS];
static pid_t children[MAX_SLOTS];
static int slot_count = FIRST_LEASH;

/* A child that was forked ahead of its job, and waits for it on a socket. */
static struct {
    pid_t pid; /* 0 while there is none. */
    int socket;
} spare;

static struct work map_files(const struct helper_job *job, const int descriptors[JOB_DESCRIPTOR_COUNT])
{
    uint8_t *output = mmap(NULL, RESULT_OFFSET + job->result_nbytes, PROT_READ | PROT_WRITE, MAP_SHARED,
                           descriptors[JOB_OUTPUT], 0);
    const uint8_t *input = mmap(NULL, job->input_nbytes, PROT_READ, MAP_PRIVATE, descriptors[JOB_INPUT], 0);
    if (output == MAP_FAILED || input == MAP_FAILED)
        _exit(EXIT_FAILURE);
    if (job->task == TASK_DECODE && !comes_in_runs(job->format))
        memory_populate(output, RESULT_OFFSET + job->result_nbytes);
    close(descriptors[JOB_LEASH]);
    close(descriptors[JOB_OUTPUT]);
    grant_input(descriptors[JOB_INPUT]);
    return (struct work){job, input, (struct helper_answer *)output,
                         job->task == TASK_DESCRIBE ? NULL : output + RESULT_OFFSET};
}

/* Exits without running the libraries' destructors, which would only cost time. */
static _Noreturn void be_child(struct zygote_service service, int socket, pid_t zygote)
{
    if (prctl(PR_SET_PDEATHSIG, SIGKILL) < 0 || getppid() != zygote)
        _exit(EXIT_FAILURE);
    for (int i = 0; i < slot_count; i++)
        close(watched[i].fd);
    if (service.rehearse)
        service.rehearse();
    bool ready = memory_measure() && confine_ahead();

    struct helper_job job;
    int descriptors[JOB_DESCRIPTOR_COUNT];
    if (!receive_job(socket, &job, descriptors))
        _exit(EXIT_FAILURE);
    close(socket);
    prctl(PR_SET_NAME, "blendd-job");
    struct work work = map_files(&job, descriptors);
    if (!ready || !memory_limit(&job, work.answer) || !confine())
        work.answer->outcome = OUTCOME_UNCONFINED;
    else if (service.perform(&work))
        work.answer->outcome = OUTCOME_DONE;
    close(descriptors[JOB_BELL]);
    _exit(EXIT_SUCCESS);
}

/* Only while the zygote holds no job's files, which the child would inherit. */
static void fork_spare(struct zygote_service service)
{
    int ends[2];
    if (spare.pid || socketpair(AF_UNIX, SOCK_SEQPACKET, 0, ends) < 0)
        return;
    pid_t zygote = getpid(), child = fork();
    if (child == 0) {
        close(ends[0]);
        be_child(service, ends[1], zygote);
    }
    close(ends[1]);
    spare.pid = MAX(child, 0);
    spare.socket = ends[0];
    if (child < 0)
        close(ends[0]);
}

static void forget_spare(void)
{
    close(spare.socket);
    spare.pid = 0;
}

/* If there can be no child, the leash is closed without a word, and the daemon tries again. */
static bool take_job(struct zygote_service service)
{
    struct helper_job job;
    int descriptors[JOB_DESCRIPTOR_COUNT];
    fork_spare(service);
    if (!receive_job(HELPER_CONTROL_FD, &job, descriptors))
        return false;
    if (spare.pid && slot_count < MAX_SLOTS && send_job(spare.socket, &job, descriptors) == 0) {
        watched[slot_count] = (struct pollfd){.fd = descriptors[JOB_LEASH], .events = POLLIN};
        children[slot_count++] = spare.pid;
    } else {
        close(descriptors[JOB_LEASH]);
    }
    close(descriptors[JOB_INPUT]);
    close(descriptors[JOB_OUTPUT]);
    close(descriptors[JOB_BELL]);
    if (spare.pid)
        forget_spare();
    return true;
}

static void report_ending(pid_t child, int status)
{
    if (child == spare.pid)
        forget_spare();
    for (int i = FIRST_LEASH; i < slot_count; i++) {
        if (children[i] != child)
            continue;
        send(watched[i].fd, &status, sizeof status, MSG_NOSIGNAL | MSG_DONTWAIT);
        close(watched[i].fd);
        watched[i] = watched[--slot_count];
        children[i] = children[slot_count];
    }
}

static void reap(void)
{
    struct signalfd_siginfo ignored;
    if (read(watched[ENDINGS].fd, &ignored, sizeof ignored) < 0)
        return;
    int status;
    for (pid_t child; (child = waitpid(-1, &status, WNOHANG)) > 0;)
        report_ending(child, status);
}

static void kill_abandoned(void)
{
    for (int i = FIRST_LEASH; i < slot_count; i++) {
        if (watched[i].revents) {
            kill(children[i], SIGKILL);
            watched[i].events = 0;
        }
        /* Nobody waits for this one's status. */
        if (watched[i].revents & POLLHUP) {
            close(watched[i].fd);
            watched[i].fd = -1;
        }
    }
}

/* A signal to the whole group or unit must not end the jobs that the daemon is still finishing. */
static int watch_endings(void)
{
    signal(SIGINT, SIG_IGN);
    signal(SIGTERM, SIG_IGN);
    signal(SIGHUP, SIG_IGN);
    signal(SIGCHLD, SIG_DFL);
    sigset_t endings;
    sigemptyset(&endings);
    sigaddset(&endings, SIGCHLD);
    sigprocmask(SIG_SETMASK, &endings, NULL);
    return signalfd(-1, &endings, SFD_NONBLOCK);
}

int zygote_serve(struct zygote_service service)
{
    watched[CONTROL] = (struct pollfd){.fd = HELPER_CONTROL_FD, .events = POLLIN};
    watched[ENDINGS] = (struct pollfd){.fd = watch_endings(), .events = POLLIN};
    if (watched[ENDINGS].fd < 0)
        return EXIT_FAILURE;
    confine_prepare();
    for (;;) {
        if (poll(watched, (nfds_t)slot_count, -1) < 0 && errno != EINTR)
            return EXIT_FAILURE;
        kill_abandoned();
        if (watched[ENDINGS].revents)
            reap();
        if (!watched[CONTROL].revents)
            continue;
        if (!take_job((struct zygote_service){NULL, service.perform}))
            return EXIT_SUCCESS;
        /* A rehearsal shortens the next job but adds to the work, so it is left out when jobs overlap. */
        fork_spare((struct zygote_service){slot_count <= FIRST_LEASH + 1 ? service.rehearse : NULL,
                                           service.perform});
    }
}
