/*
 * A private copy of a font file. A small file is read at once, and a large one page by page as it is needed.
 * A page that has been read never changes. A mapping would fault when its file is cut short, and could change
 * after HarfBuzz has checked it. Any thread may use one.
 */
#pragma once

#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/stat.h>

enum { MAX_COLLECTION_FONTS = 256 };

struct font_bytes {
    uint8_t *start; /* Unpacked, if the file is WOFF or WOFF2. What has not been fetched is zero. */
    size_t nbytes;  /* 0 unless the file has all of its tables. */
    uint64_t stamp, hash;
    atomic_int failure; /* Why a fetch failed: ESTALE if the file had changed. No more are then tried. */
    atomic_size_t charged_nbytes;

    char *path;
    size_t mapped_nbytes;
    atomic_bool *fetched; /* For each page; NULL if all have been. */
    pthread_mutex_t fetching_lock;
};

/* Changes whenever the file does. */
uint64_t file_stamp(const struct stat *status);

/* These two fail, with errno set, if the file cannot be read or is no font. */

/* Reads only the file's start, where the tables' checksums are. */
bool font_bytes_identify(const char *path, uint64_t *stamp, uint64_t *hash);
struct font_bytes *font_bytes_open(const char *path);

void font_bytes_free(struct font_bytes *bytes); /* Accepts NULL. */

/* Makes a range readable. False if it passes the end, or cannot be fetched. */
bool font_bytes_fetch(struct font_bytes *bytes, size_t offset, size_t nbytes);

/* Fetches a big-endian number of up to 4 bytes. It is 0 if that fails. */
size_t font_bytes_number(struct font_bytes *bytes, size_t offset, size_t width);

unsigned font_bytes_font_count(struct font_bytes *bytes);

/* Where a font's directory has its 16-byte records of tables. */
struct byte_range {
    size_t start, end;
};
struct byte_range font_bytes_directory(struct font_bytes *bytes, unsigned index);

/* Counts memory that is freed with the bytes towards fonts_loaded_nbytes, as their pages are. */
void font_bytes_charge(struct font_bytes *bytes, size_t nbytes);
