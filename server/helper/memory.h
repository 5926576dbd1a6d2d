/* Holds a child to the memory that its request reserved. */
#pragma once

#include "core/codec/confined/protocol.h"

/* In the zygote, once. */
void memory_prepare(void);

/*
 * In a child, which may then map `nbytes` more. An allocation that fails ends it, with the reason in
 * `answer`: some libraries would crash, and others leave out a part of the picture.
 */
bool memory_limit(size_t nbytes, struct helper_answer *answer);
