/* Files that people send for images but that are not read, so that a refusal can name them. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* A static phrase that follows "The file is", or NULL. Reads only the file's start. */
const char *foreign_format_name(const uint8_t *bytes, size_t nbytes);
