#include "core/codec/confined/zygote.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

static struct {
    const char *program, *font_folder;
    pthread_mutex_t lock;
    pid_t pid; /* 0 while there is none. */
    int control;
} zygote = {.lock = PTHREAD_MUTEX_INITIALIZER};

void zygote_configure(const char *program, const char *font_folder)
{
    zygote.program = program;
    zygote.font_folder = font_folder;
}

static const char *find_program(char path[PATH_MAX])
{
    static const char *const places[] = {"blendd-helper", "../libexec/blendd/blendd-helper"};
    char own[PATH_MAX] = "";
    char *slash = readlink("/proc/self/exe", own, sizeof own - 1) > 0 ? strrchr(own, '/') : NULL;
    for (int i = 0; slash && i < COUNT_OF(places); i++) {
        snprintf(path, PATH_MAX, "%.*s/%s", (int)(slash - own), own, places[i]);
        if (access(path, X_OK) == 0)
            return path;
    }
    return NULL;
}

/* The helper gets its socket and nothing else: no other descriptor, and no environment, which may hold keys.
 */
static int spawn(const char *program, int control)
{
    posix_spawn_file_actions_t actions;
    int code = posix_spawn_file_actions_init(&actions);
    if (code)
        return code;
    code = posix_spawn_file_actions_adddup2(&actions, control, HELPER_CONTROL_FD);
    for (int fd = 0; fd < HELPER_CONTROL_FD && !code; fd++)
        code = posix_spawn_file_actions_addopen(&actions, fd, "/dev/null", O_RDWR, 0);
    code = code ? code : posix_spawn_file_actions_addclosefrom_np(&actions, HELPER_CONTROL_FD + 1);
    const char *arguments[] = {program, HELPER_PROTOCOL, zygote.font_folder, NULL};
    char *environment[] = {NULL};
    code = code ? code : posix_spawn(&zygote.pid, program, &actions, NULL, (char **)arguments, environment);
    posix_spawn_file_actions_destroy(&actions);
    return code;
}

static bool fail_to_reach(struct error *error, int code)
{
    return fail(error, STATUS_OVERLOADED, "blendd-helper could not be reached (%s); try again.",
                strerrordesc_np(code));
}

static bool start(enum image_format format, struct error *error)
{
    char path[PATH_MAX];
    const char *program = zygote.program ? zygote.program : find_program(path);
    if (!program)
        return fail(error, STATUS_UNSUPPORTED_FORMAT,
                    "%s needs blendd-helper, which is not installed with this blendd.",
                    format_traits(format)->title);
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) < 0)
        return fail_to_reach(error, errno);
    int code = spawn(program, ends[1]);
    close(ends[1]);
    zygote.control = ends[0];
    if (!code)
        return true;
    close(ends[0]);
    zygote.pid = 0;
    return fail_to_reach(error, code);
}

static void bury(void)
{
    close(zygote.control);
    kill(zygote.pid, SIGKILL);
    waitpid(zygote.pid, NULL, 0);
    zygote.pid = 0;
}

/* Returns 0 or an errno. */
static int transmit(const struct helper_job *job, const int descriptors[JOB_DESCRIPTOR_COUNT])
{
    enum { NBYTES = JOB_DESCRIPTOR_COUNT * sizeof(int) };
    _Alignas(struct cmsghdr) char control[CMSG_SPACE(NBYTES)] = {0};
    struct msghdr message = {.msg_iov = &(struct iovec){(void *)job, sizeof *job},
                             .msg_iovlen = 1,
                             .msg_control = control,
                             .msg_controllen = sizeof control};
    struct cmsghdr *rights = CMSG_FIRSTHDR(&message);
    *rights =
        (struct cmsghdr){.cmsg_len = CMSG_LEN(NBYTES), .cmsg_level = SOL_SOCKET, .cmsg_type = SCM_RIGHTS};
    memcpy(CMSG_DATA(rights), descriptors, NBYTES);
    return sendmsg(zygote.control, &message, MSG_DONTWAIT | MSG_NOSIGNAL) < 0 ? errno : 0;
}

bool zygote_send(const struct helper_job *job, const int descriptors[JOB_DESCRIPTOR_COUNT],
                 struct error *error)
{
    pthread_mutex_lock(&zygote.lock);
    int code = zygote.pid ? transmit(job, descriptors) : 0;
    /* Each worker has one job at a time, so a full socket means that the zygote is stuck. */
    if (code == EPIPE || code == ECONNRESET || code == EAGAIN)
        bury();
    bool started = true;
    if (!zygote.pid) {
        started = start(job->format, error);
        code = started ? transmit(job, descriptors) : 0;
    }
    pthread_mutex_unlock(&zygote.lock);
    return started && (!code || fail_to_reach(error, code));
}
