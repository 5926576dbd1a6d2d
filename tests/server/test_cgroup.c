#include "server/settings/cgroup.h"

#include <ftw.h>
#include <glib.h>
#include <math.h>
#include <stdio.h>

#include "tests/support/suite.h"

#define V2_MOUNT "30 23 0:26 / /sys/fs/cgroup rw,nosuid shared:4 - cgroup2 cgroup2 rw,nsdelegate\n"
#define V1_MOUNTS(group) \
    "32 30 0:29 " group " /sys/fs/cgroup/cpuset ro - cgroup cgroup rw,cpuset\n" \
    "33 30 0:30 " group " /sys/fs/cgroup/cpu,cpuacct ro - cgroup cgroup rw,cpu,cpuacct\n" \
    "34 30 0:31 " group " /sys/fs/cgroup/the\\040memory ro - cgroup cgroup rw,memory\n" \
    "35 30 0:32 / /sys/fs/cgroup/unified rw - cgroup2 cgroup2 rw\n"

static const struct system {
    const char *name;
    double cpus, memory_nbytes;
    const char *files[8][2];
} systems[] = {
    {"a v2 container",
     1.5,
     536870912,
     {{"proc/self/cgroup", "0::/\n"},
      {"proc/self/mountinfo", "22 1 8:1 / / rw - ext4 /dev/sda1 rw\n" V2_MOUNT},
      {"sys/fs/cgroup/cpu.max", "150000 100000\n"},
      {"sys/fs/cgroup/memory.max", "536870912\n"},
      {"sys/fs/cgroup/memory.high", "max\n"}}},
    {"a v2 service under a tighter slice",
     2,
     1000,
     {{"proc/self/cgroup", "0::/system.slice/a:b.service\n"},
      {"proc/self/mountinfo", V2_MOUNT},
      {"sys/fs/cgroup/system.slice/cpu.max", "100000 50000\n"},
      {"sys/fs/cgroup/system.slice/memory.max", "3000\n"},
      {"sys/fs/cgroup/system.slice/a:b.service/cpu.max", "max 100000\n"},
      {"sys/fs/cgroup/system.slice/a:b.service/memory.high", "1000\n"},
      {"sys/fs/cgroup/user.slice/memory.max", "10\n"}}},
    {"a v1 container, which mounts only its own group",
     0.5,
     268435456,
     {{"proc/self/cgroup", "5:cpuset:/docker/1f\n4:cpu,cpuacct:/docker/1f\n3:memory:/docker/1f\n0::/\n"},
      {"proc/self/mountinfo", V1_MOUNTS("/docker/1f")},
      {"sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us", "50000\n"},
      {"sys/fs/cgroup/cpu,cpuacct/cpu.cfs_period_us", "100000\n"},
      {"sys/fs/cgroup/the memory/memory.limit_in_bytes", "268435456\n"}}},
    {"a v1 host, whose controllers have different groups",
     INFINITY,
     4096,
     {{"proc/self/cgroup", "4:cpu,cpuacct:/\n3:memory:/jobs/one\n"},
      {"proc/self/mountinfo", V1_MOUNTS("/")},
      {"sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us", "-1\n"},
      {"sys/fs/cgroup/cpu,cpuacct/cpu.cfs_period_us", "100000\n"},
      {"sys/fs/cgroup/cpu,cpuacct/jobs/cpu.cfs_quota_us", "1000\n"},
      {"sys/fs/cgroup/cpu,cpuacct/jobs/cpu.cfs_period_us", "100000\n"},
      {"sys/fs/cgroup/the memory/jobs/memory.limit_in_bytes", "4096\n"},
      {"sys/fs/cgroup/the memory/jobs/one/memory.limit_in_bytes", "9223372036854771712\n"}}},
    {"a system without /proc", INFINITY, INFINITY, {{NULL}}},
};

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk)
{
    (void)status, (void)kind, (void)walk;
    return remove(path);
}

START_TEST(the_tightest_limits_above_the_process_are_found)
{
    const struct system *system = &systems[_i];
    g_autofree char *root = g_dir_make_tmp("blendd-XXXXXX", NULL);
    for (int i = 0; i < COUNT_OF(system->files) && system->files[i][0]; i++) {
        g_autofree char *path = g_build_filename(root, system->files[i][0], NULL);
        g_autofree char *folder = g_path_get_dirname(path);
        ck_assert(g_mkdir_with_parents(folder, 0700) == 0 &&
                  g_file_set_contents(path, system->files[i][1], -1, NULL));
    }
    struct cgroup_limits limits = cgroup_read_limits(root);
    nftw(root, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
    ck_assert_msg(limits.cpus == system->cpus && limits.memory_nbytes == system->memory_nbytes,
                  "%s: %g CPUs, %g bytes", system->name, limits.cpus, limits.memory_nbytes);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, the_tightest_limits_above_the_process_are_found, 0, COUNT_OF(systems));
}
