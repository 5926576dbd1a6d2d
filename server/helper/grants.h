/*
 * The files that a child may read. The kernel opens nothing for it: they were opened before it was confined,
 * and a library that asks for one by its path is handed a copy of the descriptor.
 */
#pragma once

#include <stdbool.h>

/* In the zygote. A file that cannot be opened is left out. */
void grant_file(const char *path);

/* The job's input, for a library that takes only a path. */
#define INPUT_PATH "/input"
void grant_input(int fd);

/* Handles the calls that the filter traps. */
bool grants_answer_calls(void);
