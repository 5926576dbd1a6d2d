/* Takes from a child everything but computing. It needs no privilege and no namespace. */
#pragma once

#include <stdbool.h>

/* In the zygote, once. */
void confine_prepare(void);

/* In a child, while it has one thread. If this fails, the child must not look at its input. */
bool confine(void);
