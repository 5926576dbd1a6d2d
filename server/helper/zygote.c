#include "server/helper/zygote.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "server/helper/confine.h"
#include "server/helper/grants.h"
#include "server/helper/memory.h"

enum { CONTROL, ENDINGS, FIRST_LEASH, MAX_SLOTS = 1024 };

/* From FIRST_LEASH on, a slot is a child and its leash. */
static struct pollfd watched[MAX_SLOTS];
static pid_t children[MAX_SLOTS];
static int slot_count = FIRST_LEASH;

static bool receive(struct helper_job *job, int descriptors[JOB_DESCRIPTOR_COUNT])
{
    enum { NBYTES = JOB_DESCRIPTOR_COUNT * sizeof(int) };
    _Alignas(struct cmsghdr) char control[CMSG_SPACE(NBYTES)];
    struct msghdr message = {.msg_iov = &(struct iovec){job, sizeof *job},
                             .msg_iovlen = 1,
                             .msg_control = control,
                             .msg_controllen = sizeof control};
    if (recvmsg(HELPER_CONTROL_FD, &message, 0) != sizeof *job)
        return false;
    struct cmsghdr *rights = CMSG_FIRSTHDR(&message);
    if (!rights || rights->cmsg_len != CMSG_LEN(NBYTES))
        return false;
    memcpy(descriptors, CMSG_DATA(rights), NBYTES);
    return true;
}

/* Exits without running the libraries' destructors, which would only cost time. */
static _Noreturn void be_child(struct service service, const struct helper_job *job,
                               const int descriptors[JOB_DESCRIPTOR_COUNT], pid_t zygote)
{
    if (prctl(PR_SET_PDEATHSIG, SIGKILL) < 0 || getppid() != zygote)
        _exit(EXIT_FAILURE);
    /* Every page of a decoder's result is written, and they come cheaper together. */
    uint8_t *output =
        mmap(NULL, RESULT_OFFSET + job->result_nbytes, PROT_READ | PROT_WRITE,
             MAP_SHARED | (job->task == TASK_DECODE ? MAP_POPULATE : 0), descriptors[JOB_OUTPUT], 0);
    const uint8_t *input = mmap(NULL, job->input_nbytes, PROT_READ, MAP_PRIVATE, descriptors[JOB_INPUT], 0);
    if (output == MAP_FAILED || input == MAP_FAILED)
        _exit(EXIT_FAILURE);
    for (int i = 0; i < slot_count; i++)
        close(watched[i].fd);
    close(descriptors[JOB_LEASH]);
    close(descriptors[JOB_OUTPUT]);
    grant_input(descriptors[JOB_INPUT]);

    struct work work = {job, input, (struct helper_answer *)output,
                        job->task == TASK_DESCRIBE ? NULL : output + RESULT_OFFSET};
    if (!memory_limit(job->heap_nbytes, work.answer) || !confine())
        work.answer->outcome = OUTCOME_UNCONFINED;
    else if (service.perform(&work))
        work.answer->outcome = OUTCOME_DONE;
    close(descriptors[JOB_BELL]);
    _exit(EXIT_SUCCESS);
}

/* If there can be no child, the leash is closed without a word, and the daemon tries again. */
static bool take_job(struct service service)
{
    struct helper_job job;
    int descriptors[JOB_DESCRIPTOR_COUNT];
    if (!receive(&job, descriptors))
        return false;
    service.prepare(&job);
    pid_t zygote = getpid(), child = slot_count < MAX_SLOTS ? fork() : -1;
    if (child == 0)
        be_child(service, &job, descriptors, zygote);
    close(descriptors[JOB_INPUT]);
    close(descriptors[JOB_OUTPUT]);
    close(descriptors[JOB_BELL]);
    if (child < 0) {
        close(descriptors[JOB_LEASH]);
        return true;
    }
    watched[slot_count] = (struct pollfd){.fd = descriptors[JOB_LEASH], .events = POLLIN};
    children[slot_count++] = child;
    return true;
}

static void report_ending(pid_t child, int status)
{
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

int zygote_serve(struct service service)
{
    watched[CONTROL] = (struct pollfd){.fd = HELPER_CONTROL_FD, .events = POLLIN};
    watched[ENDINGS] = (struct pollfd){.fd = watch_endings(), .events = POLLIN};
    if (watched[ENDINGS].fd < 0)
        return EXIT_FAILURE;
    memory_prepare();
    confine_prepare();
    for (;;) {
        if (poll(watched, (nfds_t)slot_count, -1) < 0 && errno != EINTR)
            return EXIT_FAILURE;
        kill_abandoned();
        if (watched[ENDINGS].revents)
            reap();
        if (watched[CONTROL].revents && !take_job(service))
            return EXIT_SUCCESS;
    }
}
