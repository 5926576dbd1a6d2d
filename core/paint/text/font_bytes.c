#include "core/paint/text/font_bytes.h"

#include <errno.h>
#include <fcntl.h>
#include <ft2build.h>
#include <glib.h>
#include <hb.h>
#include <sys/mman.h>
#include <unistd.h>
#include <xxhash.h>
#include FT_FREETYPE_H
#include FT_TRUETYPE_TABLES_H

#include "core/paint/fonts.h"
#include "core/runtime/numbers.h"

enum { END_NBYTES = 4096, MAX_SMALL_NBYTES = 1 << 20, MAX_FONT_NBYTES = 512 << 20 };

static atomic_size_t loaded_nbytes;

size_t fonts_loaded_nbytes(void)
{
    return loaded_nbytes;
}

void font_bytes_charge(struct font_bytes *bytes, size_t nbytes)
{
    bytes->charged_nbytes += nbytes;
    loaded_nbytes += nbytes;
}

uint64_t file_stamp(const struct stat *status)
{
    int64_t facts[] = {(int64_t)status->st_ino, status->st_size,        status->st_mtim.tv_sec,
                       status->st_mtim.tv_nsec, status->st_ctim.tv_sec, status->st_ctim.tv_nsec};
    return XXH3_64bits(facts, sizeof facts);
}

static bool read_exactly(int descriptor, uint8_t *to, size_t offset, size_t nbytes)
{
    for (size_t done = 0; done < nbytes;) {
        ssize_t count = pread(descriptor, to + done, nbytes - done, (off_t)(offset + done));
        if (count <= 0)
            return false;
        done += (size_t)count;
    }
    return true;
}

static size_t big_endian(const uint8_t *at, size_t width)
{
    size_t number = 0;
    for (size_t i = 0; i < width; i++)
        number = number << 8 | at[i];
    return number;
}

static bool is_packed(size_t tag)
{
    return tag == HB_TAG('w', 'O', 'F', 'F') || tag == HB_TAG('w', 'O', 'F', '2');
}

/* HarfBuzz reads no bitmap or Type 1 fonts, though Fontconfig lists them. */
static bool is_font(size_t tag)
{
    return tag == 0x10000 || tag == HB_TAG('O', 'T', 'T', 'O') || tag == HB_TAG('t', 'r', 'u', 'e') ||
           tag == HB_TAG('t', 't', 'c', 'f') || is_packed(tag);
}

struct opened_font {
    int descriptor;
    size_t nbytes, tag;
    uint64_t stamp, start_hash;
};

static bool open_font(const char *path, struct opened_font *font)
{
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0)
        return false;
    struct stat status;
    uint8_t start[END_NBYTES] = {0};
    if (fstat(descriptor, &status) != 0 || !S_ISREG(status.st_mode) || status.st_size > MAX_FONT_NBYTES ||
        !read_exactly(descriptor, start, 0, MIN((size_t)status.st_size, sizeof start)) ||
        !is_font(big_endian(start, 4))) {
        close(descriptor);
        errno = ENOEXEC;
        return false;
    }
    *font =
        (struct opened_font){descriptor, (size_t)status.st_size, big_endian(start, 4), file_stamp(&status),
                             XXH3_64bits_withSeed(start, sizeof start, (uint64_t)status.st_size)};
    return true;
}

bool font_bytes_identify(const char *path, uint64_t *stamp, uint64_t *hash)
{
    struct opened_font font;
    if (!open_font(path, &font))
        return false;
    close(font.descriptor);
    *stamp = font.stamp;
    *hash = font.start_hash;
    return true;
}

static size_t page_nbytes(void)
{
    return (size_t)getpagesize();
}

/* Unlike the heap's, these pages take no memory until they are written, and all go back to the system. */
static struct font_bytes *new_bytes(size_t nbytes, bool whole)
{
    void *start = mmap(NULL, nbytes, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | (whole ? MAP_POPULATE : 0), -1, 0);
    if (start == MAP_FAILED)
        return NULL;
    struct font_bytes *bytes = g_new(struct font_bytes, 1);
    *bytes = (struct font_bytes){.start = start,
                                 .nbytes = nbytes,
                                 .mapped_nbytes = nbytes,
                                 .fetching_lock = PTHREAD_MUTEX_INITIALIZER};
    if (whole) {
        font_bytes_charge(bytes, ROUND_UP(nbytes, page_nbytes()));
    } else {
        madvise(start, nbytes, MADV_NOHUGEPAGE);
        bytes->fetched = g_malloc0(nbytes / page_nbytes() + 1);
    }
    return bytes;
}

void font_bytes_free(struct font_bytes *bytes)
{
    if (!bytes)
        return;
    munmap(bytes->start, bytes->mapped_nbytes);
    loaded_nbytes -= bytes->charged_nbytes;
    pthread_mutex_destroy(&bytes->fetching_lock);
    g_free((void *)bytes->fetched);
    g_free(bytes->path);
    g_free(bytes);
}

/* Returns 0 or an errno. The status is taken last, since a write changes a file's times before its bytes. */
static int read_unchanged(const struct font_bytes *bytes, size_t offset, size_t nbytes)
{
    int descriptor = open(bytes->path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0)
        return errno;
    struct stat status;
    bool ok = read_exactly(descriptor, bytes->start + offset, offset, nbytes) &&
              fstat(descriptor, &status) == 0 && file_stamp(&status) == bytes->stamp;
    close(descriptor);
    return ok ? 0 : ESTALE;
}

/* Under the lock. */
static bool fetch_pages(struct font_bytes *bytes, size_t first, size_t end)
{
    size_t offset = first * page_nbytes();
    font_bytes_charge(bytes, (end - first) * page_nbytes());
    bytes->failure = read_unchanged(bytes, offset, MIN(end * page_nbytes(), bytes->mapped_nbytes) - offset);
    if (bytes->failure)
        return false;
    for (size_t page = first; page < end; page++)
        atomic_store_explicit(&bytes->fetched[page], true, memory_order_release);
    return true;
}

static size_t skip_pages(const struct font_bytes *bytes, size_t page, size_t end, bool fetched)
{
    while (page < end && bytes->fetched[page] == fetched)
        page++;
    return page;
}

bool font_bytes_fetch(struct font_bytes *bytes, size_t offset, size_t nbytes)
{
    if (offset > bytes->nbytes || nbytes > bytes->nbytes - offset)
        return false;
    size_t page = offset / page_nbytes(), end = (offset + nbytes + page_nbytes() - 1) / page_nbytes();
    if (!bytes->fetched || skip_pages(bytes, page, end, true) == end)
        return true;
    bool ok = true;
    pthread_mutex_lock(&bytes->fetching_lock);
    while (ok && (page = skip_pages(bytes, page, end, true)) < end)
        ok = !bytes->failure && fetch_pages(bytes, page, skip_pages(bytes, page, end, false));
    pthread_mutex_unlock(&bytes->fetching_lock);
    return ok;
}

size_t font_bytes_number(struct font_bytes *bytes, size_t offset, size_t width)
{
    return font_bytes_fetch(bytes, offset, width) ? big_endian(bytes->start + offset, width) : 0;
}

static bool is_collection(struct font_bytes *bytes)
{
    return font_bytes_number(bytes, 0, 4) == HB_TAG('t', 't', 'c', 'f');
}

unsigned font_bytes_font_count(struct font_bytes *bytes)
{
    return is_collection(bytes) ? (unsigned)MIN(font_bytes_number(bytes, 8, 4), MAX_COLLECTION_FONTS)
                                : bytes->nbytes > 0;
}

struct byte_range font_bytes_directory(struct font_bytes *bytes, unsigned index)
{
    size_t start = is_collection(bytes) ? font_bytes_number(bytes, 12 + 4 * (size_t)index, 4) : 0;
    return (struct byte_range){start + 12, start + 12 + 16 * font_bytes_number(bytes, start + 4, 2)};
}

/* The libraries pass over a table that is cut short, so a file that is being copied would draw blanks. */
static bool has_all_tables(struct font_bytes *bytes)
{
    for (unsigned i = 0; i < font_bytes_font_count(bytes); i++) {
        struct byte_range directory = font_bytes_directory(bytes, i);
        if (directory.end > bytes->nbytes)
            return false;
        for (size_t at = directory.start; at < directory.end; at += 16) {
            if (font_bytes_number(bytes, at + 8, 4) + font_bytes_number(bytes, at + 12, 4) > bytes->nbytes)
                return false;
        }
    }
    return true;
}

/* FreeType unpacks a web font when it opens it, and takes the tag 0 to mean all of the result. */
static struct font_bytes *unpacked(const struct font_bytes *packed)
{
    FT_Library library;
    if (FT_Init_FreeType(&library) != 0)
        return NULL;
    FT_Face face;
    FT_ULong nbytes = 0;
    struct font_bytes *plain = NULL;
    errno = ENOEXEC;
    if (FT_New_Memory_Face(library, packed->start, (FT_Long)packed->nbytes, 0, &face) == 0 &&
        FT_Load_Sfnt_Table(face, 0, 0, NULL, &nbytes) == 0 && nbytes <= MAX_FONT_NBYTES &&
        (plain = new_bytes(nbytes, true))) {
        plain->stamp = packed->stamp;
        plain->hash = packed->hash;
        plain->nbytes = FT_Load_Sfnt_Table(face, 0, 0, plain->start, &nbytes) == 0 ? nbytes : 0;
    }
    FT_Done_FreeType(library);
    return plain;
}

/*
 * A large file is known by its two ends. The start has the tables' checksums, and the end shows whether a
 * copy that set the file's size first has finished.
 */
static struct font_bytes *read_font(const char *path, const struct opened_font *font)
{
    bool whole = font->nbytes <= MAX_SMALL_NBYTES || is_packed(font->tag);
    struct font_bytes *bytes = new_bytes(font->nbytes, whole);
    if (!bytes)
        return NULL;
    bytes->path = g_strdup(path);
    bytes->stamp = font->stamp;
    size_t offset = whole ? 0 : font->nbytes - END_NBYTES;
    if (!whole)
        font_bytes_fetch(bytes, offset, END_NBYTES);
    else if (!read_exactly(font->descriptor, bytes->start, 0, font->nbytes))
        bytes->failure = ESTALE;
    bytes->hash = XXH3_64bits_withSeed(bytes->start + offset, font->nbytes - offset, font->start_hash);
    return bytes;
}

struct font_bytes *font_bytes_open(const char *path)
{
    struct opened_font font;
    if (!open_font(path, &font))
        return NULL;
    struct font_bytes *bytes = read_font(path, &font);
    close(font.descriptor);
    if (bytes && !bytes->failure && is_packed(font.tag)) {
        struct font_bytes *packed = bytes;
        bytes = unpacked(packed);
        font_bytes_free(packed);
    }
    if (bytes && !has_all_tables(bytes))
        bytes->nbytes = 0;
    return bytes;
}
