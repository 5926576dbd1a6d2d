/* How much of the machine this process may use. */
#pragma once

/* The tightest of the process's control groups and their ancestors, v1 and v2; else INFINITY. */
struct cgroup_limits {
    double cpus, memory_nbytes;
};

/* `root` is put before every path: "" for the real system. */
struct cgroup_limits cgroup_read_limits(const char *root);
