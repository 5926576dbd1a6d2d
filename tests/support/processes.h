/* A look at the processes that a test has started, through /proc. */
#pragma once

#include <glib.h>
#include <sys/types.h>

/* The first child that is found, even a dead one that is not yet reaped; or 0. */
pid_t child_of(pid_t parent);

/* Waits for one. */
pid_t await_child_of(pid_t parent);

/* Of pid_t. `name` may be NULL. */
GArray *children_of(pid_t parent, const char *name);

/* As above, but for a zygote's child that has been given a job. */
#define JOB_NAME "blendd-job"
pid_t job_of(pid_t zygote);
pid_t await_job_of(pid_t zygote);

/* Waits until the process no longer runs. */
void await_death(pid_t pid);

/* How many of its descriptors have `word` in their names, as in "socket:" or "memfd:". */
int descriptor_count(pid_t pid, const char *word);
