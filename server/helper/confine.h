/* Takes from a child everything but computing. It needs no privilege and no namespace. */
#pragma once

#include <stdbool.h>

/* In the zygote, once. */
void confine_prepare(void);

/*
 * In a child, while it has one thread: the first before it has a job, and the second once it has mapped the
 * job's files. If either fails, the child must not look at its input.
 */
bool confine_ahead(void);
bool confine(void);
