#include "server/helper/confine.h"

#include <errno.h>
#include <linux/filter.h>
#include <linux/landlock.h>
#include <linux/seccomp.h>
#include <sched.h>
#include <seccomp.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "core/runtime/numbers.h"
#include "server/helper/grants.h"

/* None of these names a file, a socket or another process. There is not even `write`. */
static const int harmless[] = {
    SCMP_SYS(futex),
    SCMP_SYS(brk),
    SCMP_SYS(munmap),
    SCMP_SYS(mremap),
    SCMP_SYS(read),
    SCMP_SYS(pread64),
    SCMP_SYS(lseek),
    SCMP_SYS(fstat),
    SCMP_SYS(dup),
    SCMP_SYS(close),
    SCMP_SYS(exit),
    SCMP_SYS(exit_group),
    SCMP_SYS(rt_sigaction),
    SCMP_SYS(rt_sigprocmask),
    SCMP_SYS(rt_sigreturn),
    SCMP_SYS(sigaltstack),
    SCMP_SYS(set_robust_list),
    SCMP_SYS(rseq),
    SCMP_SYS(sched_yield),
    SCMP_SYS(sched_getaffinity),
    SCMP_SYS(clock_gettime),
    SCMP_SYS(gettimeofday),
    SCMP_SYS(clock_nanosleep),
    SCMP_SYS(restart_syscall),
    SCMP_SYS(getpid),
    SCMP_SYS(gettid),
    SCMP_SYS(getrandom),
};

/* Allowed if an argument has `value` under `mask`. */
static const struct condition {
    int call, argument;
    uint64_t mask, value;
} conditions[] = {
    {SCMP_SYS(clone), 0, CLONE_THREAD, CLONE_THREAD},
    {SCMP_SYS(mprotect), 2, PROT_EXEC, 0},
    {SCMP_SYS(madvise), 2, UINT32_MAX, MADV_DONTNEED},
    {SCMP_SYS(madvise), 2, UINT32_MAX, MADV_HUGEPAGE},
    {SCMP_SYS(madvise), 2, UINT32_MAX, MADV_POPULATE_WRITE},
    {SCMP_SYS(prctl), 0, UINT32_MAX, PR_SET_NAME},
};

/* These go to the handler in grants.c. */
static const int with_paths[] = {SCMP_SYS(open),      SCMP_SYS(openat),     SCMP_SYS(access),
                                 SCMP_SYS(faccessat), SCMP_SYS(faccessat2), SCMP_SYS(newfstatat)};

/* Their arguments are out of a filter's sight. Told that they do not exist, callers use the older calls. */
static const int too_new[] = {SCMP_SYS(clone3), SCMP_SYS(statx)};

static struct sock_filter instructions[BPF_MAXINSNS];
static struct sock_fprog filter = {.filter = instructions};
static int ruleset = -1;

static bool add_all(scmp_filter_ctx rules, uint32_t action, const int *calls, int count)
{
    for (int i = 0; i < count; i++)
        if (seccomp_rule_add(rules, action, calls[i], 0) < 0)
            return false;
    return true;
}

static bool add_rules(scmp_filter_ctx rules)
{
    for (const struct condition *row = conditions; row < conditions + COUNT_OF(conditions); row++)
        if (seccomp_rule_add(rules, SCMP_ACT_ALLOW, row->call, 1,
                             SCMP_CMP(row->argument, SCMP_CMP_MASKED_EQ, row->mask, row->value)) < 0)
            return false;
    /* Shared memory and stacks would not count as data. */
    return seccomp_rule_add(rules, SCMP_ACT_ALLOW, SCMP_SYS(mmap), 2,
                            SCMP_A2(SCMP_CMP_MASKED_EQ, PROT_EXEC, 0),
                            SCMP_A3(SCMP_CMP_MASKED_EQ, MAP_SHARED | MAP_GROWSDOWN, 0)) == 0 &&
           add_all(rules, SCMP_ACT_ALLOW, harmless, COUNT_OF(harmless)) &&
           add_all(rules, SCMP_ACT_TRAP, with_paths, COUNT_OF(with_paths)) &&
           add_all(rules, SCMP_ACT_ERRNO(ENOSYS), too_new, COUNT_OF(too_new));
}

/* Compiled once, so that a child only loads it. */
static void compile_filter(void)
{
    scmp_filter_ctx rules = seccomp_init(SCMP_ACT_ERRNO(EPERM));
    int fd = memfd_create("filter", 0);
    /* As a tree, it is quicker for the kernel to load, which tries it on every call. */
    if (rules && fd >= 0 && seccomp_attr_set(rules, SCMP_FLTATR_CTL_OPTIMIZE, 2) == 0 && add_rules(rules) &&
        seccomp_export_bpf(rules, fd) == 0) {
        ssize_t nbytes = pread(fd, instructions, sizeof instructions, 0);
        filter.len = (unsigned short)((size_t)MAX(nbytes, 0) / sizeof *instructions);
    }
    close(fd);
    seccomp_release(rules);
}

void confine_prepare(void)
{
    /* A core dump would leave a client's file on the disk. */
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    compile_filter();
    /* Landlock is a second wall, where there is one: every right of its first version, granted nowhere. */
    struct landlock_ruleset_attr rights = {.handled_access_fs = (LANDLOCK_ACCESS_FS_MAKE_SYM << 1) - 1};
    ruleset = (int)syscall(SYS_landlock_create_ruleset, &rights, sizeof rights, 0);
}

bool confine_ahead(void)
{
    if (prctl(PR_SET_DUMPABLE, 0) < 0 || prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) < 0)
        return false;
    if (ruleset >= 0) {
        syscall(SYS_landlock_restrict_self, ruleset, 0);
        close(ruleset);
    }
    return grants_answer_calls();
}

bool confine(void)
{
    return filter.len > 0 && prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter) == 0;
}
