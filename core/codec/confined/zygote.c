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

#include "core/codec/confined/message.h"

enum family { PLAIN, SVG, HEIF, JXL, TIFF, EXR, WEBP, FAMILY_COUNT };

static const enum family families[FORMAT_COUNT] = {
    [FORMAT_SVG] = SVG,   [FORMAT_AVIF] = HEIF, [FORMAT_HEIC] = HEIF, [FORMAT_JXL] = JXL,
    [FORMAT_TIFF] = TIFF, [FORMAT_EXR] = EXR,   [FORMAT_WEBP] = WEBP};

static struct zygote {
    const char *name; /* As in server/helper/programs. */
    pid_t pid;        /* 0 while there is none. */
    int control;
} zygotes[FAMILY_COUNT] = {
    [PLAIN] = {.name = "plain"}, [SVG] = {.name = "svg"}, [HEIF] = {.name = "heif"}, [JXL] = {.name = "jxl"},
    [TIFF] = {.name = "tiff"},   [EXR] = {.name = "exr"}, [WEBP] = {.name = "webp"}};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static const char *given_stem, *given_fonts;

void zygote_configure(const char *program, const char *font_folder)
{
    given_stem = program;
    given_fonts = font_folder;
}

static bool find_program(const char *name, char path[PATH_MAX])
{
    static const char *const places[] = {"blendd-helper", "../libexec/blendd/blendd-helper"};
    if (given_stem)
        return snprintf(path, PATH_MAX, "%s-%s", given_stem, name) < PATH_MAX;
    char own[PATH_MAX] = "";
    char *slash = readlink("/proc/self/exe", own, sizeof own - 1) > 0 ? strrchr(own, '/') : NULL;
    for (int i = 0; slash && i < COUNT_OF(places); i++) {
        snprintf(path, PATH_MAX, "%.*s/%s-%s", (int)(slash - own), own, places[i], name);
        if (access(path, X_OK) == 0)
            return true;
    }
    return false;
}

/* The helper gets its socket and nothing else: no other descriptor, and no environment, which may hold keys.
 */
static int spawn(const char *program, int control, pid_t *pid)
{
    posix_spawn_file_actions_t actions;
    int code = posix_spawn_file_actions_init(&actions);
    if (code)
        return code;
    code = posix_spawn_file_actions_adddup2(&actions, control, HELPER_CONTROL_FD);
    for (int fd = 0; fd < HELPER_CONTROL_FD && !code; fd++)
        code = posix_spawn_file_actions_addopen(&actions, fd, "/dev/null", O_RDWR, 0);
    code = code ? code : posix_spawn_file_actions_addclosefrom_np(&actions, HELPER_CONTROL_FD + 1);
    const char *arguments[] = {program, HELPER_PROTOCOL, given_fonts, NULL};
    char *environment[] = {NULL};
    code = code ? code : posix_spawn(pid, program, &actions, NULL, (char **)arguments, environment);
    posix_spawn_file_actions_destroy(&actions);
    return code;
}

static bool fail_to_reach(struct error *error, int code)
{
    return fail(error, STATUS_OVERLOADED, "blendd-helper could not be reached (%s); try again.",
                strerrordesc_np(code));
}

static bool start(struct zygote *zygote, enum image_format format, struct error *error)
{
    char program[PATH_MAX];
    if (!find_program(zygote->name, program))
        return fail(error, STATUS_UNSUPPORTED_FORMAT,
                    "%s needs blendd-helper-%s, which is not installed with this blendd.",
                    format_traits(format)->title, zygote->name);
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) < 0)
        return fail_to_reach(error, errno);
    int code = spawn(program, ends[1], &zygote->pid);
    close(ends[1]);
    zygote->control = ends[0];
    if (!code)
        return true;
    close(ends[0]);
    zygote->pid = 0;
    return fail_to_reach(error, code);
}

static void bury(struct zygote *zygote)
{
    close(zygote->control);
    kill(zygote->pid, SIGKILL);
    waitpid(zygote->pid, NULL, 0);
    zygote->pid = 0;
}

bool zygote_send(const struct helper_job *job, const int descriptors[JOB_DESCRIPTOR_COUNT],
                 struct error *error)
{
    struct zygote *zygote = &zygotes[families[job->format]];
    pthread_mutex_lock(&lock);
    int code = zygote->pid ? send_job(zygote->control, job, descriptors) : 0;
    /* Each worker has one job at a time, so a full socket means that the zygote is stuck. */
    if (code == EPIPE || code == ECONNRESET || code == EAGAIN)
        bury(zygote);
    bool started = true;
    if (!zygote->pid) {
        started = start(zygote, job->format, error);
        code = started ? send_job(zygote->control, job, descriptors) : 0;
    }
    pthread_mutex_unlock(&lock);
    return started && (!code || fail_to_reach(error, code));
}
