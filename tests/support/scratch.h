/* A temporary folder for one test, and files to put in it. Whatever goes wrong here fails the test. */
#pragma once

#include <glib.h>
#include <stdint.h>

/* For tcase_add_checked_fixture. */
void scratch_create(void);
void scratch_remove(void);

/* The full path of a name in the folder; valid until the folder is removed. */
const char *scratch_path(const char *name);

/* These make any missing directories. A file that exists is rewritten in place. */
void scratch_write(const char *name, const void *bytes, size_t nbytes);
void scratch_write_text(const char *name, const char *text);
void scratch_write_png(const char *name, uint32_t rgba); /* As solid_png. */
void scratch_link(const char *name, const char *target);

/* Returns once the file is old enough to be cached. */
void scratch_await_settled(const char *name);

#define SOLID_RED 0xff0000ffu
#define SOLID_BLUE 0x0000ffffu

/* 8 by 4 pixels of one colour; valid until the folder is removed. */
GString *solid_png(uint32_t rgba);

/* The top left pixel of a PNG file. */
uint32_t first_pixel_of_png(const void *bytes, size_t nbytes);
