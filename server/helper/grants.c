#include "server/helper/grants.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <ucontext.h>
#include <unistd.h>

#if defined(__x86_64__)
#define ARGUMENTS(machine) \
    { \
        (machine)->gregs[REG_RDI], (machine)->gregs[REG_RSI], (machine)->gregs[REG_RDX] \
    }
#define RESULT(machine) (machine)->gregs[REG_RAX]
#elif defined(__aarch64__)
#define ARGUMENTS(machine) \
    { \
        (long)(machine)->regs[0], (long)(machine)->regs[1], (long)(machine)->regs[2] \
    }
#define RESULT(machine) (machine)->regs[0]
#endif

/* Kept free for the jobs. */
enum { SPARE_DESCRIPTORS = 256 };

static struct granted_file {
    struct granted_file *next;
    int fd;
    char path[];
} * grants;

static int input = -1;

static int find(const char *path)
{
    for (const struct granted_file *grant = grants; grant; grant = grant->next)
        if (strcmp(grant->path, path) == 0)
            return grant->fd;
    return strcmp(path, INPUT_PATH) == 0 ? input : -1;
}

static rlim_t most_descriptors(void)
{
    struct rlimit limit = {0};
    getrlimit(RLIMIT_NOFILE, &limit);
    struct rlimit raised = {limit.rlim_max, limit.rlim_max};
    return setrlimit(RLIMIT_NOFILE, &raised) == 0 ? raised.rlim_cur : limit.rlim_cur;
}

void grant_file(const char *path)
{
    int fd = find(path) < 0 ? open(path, O_RDONLY) : -1;
    if (fd < 0)
        return;
    size_t nbytes = strlen(path) + 1;
    struct granted_file *grant =
        (rlim_t)fd + SPARE_DESCRIPTORS < most_descriptors() ? malloc(sizeof *grant + nbytes) : NULL;
    if (!grant) {
        close(fd);
        return;
    }
    *grant = (struct granted_file){grants, fd};
    memcpy(grant->path, path, nbytes);
    grants = grant;
}

void grant_input(int fd)
{
    input = fd;
}

/* Returns as the kernel would, but for an error, which is -1 with errno set. */
static long emulate(int call, const long arguments[3])
{
    bool opens = call == SYS_openat;
    const char *path = (const char *)arguments[1]; // NOLINT(performance-no-int-to-ptr)
#ifdef SYS_open
    opens |= call == SYS_open;
    if (call == SYS_open || call == SYS_access)
        path = (const char *)arguments[0]; // NOLINT(performance-no-int-to-ptr)
#endif
    /* With an empty path, this is how glibc spells fstat. */
    int fd = call == SYS_newfstatat && !path[0] ? (int)arguments[0] : find(path);
    errno = EACCES;
    if (fd < 0)
        return -1;
    if (call == SYS_newfstatat)
        return syscall(SYS_fstat, fd, arguments[2]);
    return !opens ? 0 : lseek(fd, 0, SEEK_SET) < 0 ? -1 : dup(fd);
}

static void on_trap(int signal_number, siginfo_t *info, void *context)
{
    (void)signal_number;
    int saved = errno;
    mcontext_t *machine = &((ucontext_t *)context)->uc_mcontext;
    long result = emulate(info->si_syscall, (long[])ARGUMENTS(machine));
    RESULT(machine) = result < 0 ? -errno : result;
    errno = saved;
}

bool grants_answer_calls(void)
{
    return sigaction(SIGSYS, &(struct sigaction){.sa_sigaction = on_trap, .sa_flags = SA_SIGINFO}, NULL) == 0;
}
