/* Which code is running. */
#pragma once

#include "core/scene.h"

/* Follows the program, its libraries and the instruction set in use, any of which can change a file's bytes.
 */
void build_digest(uint8_t digest[DIGEST_NBYTES]);
