#include "tests/support/scratch.h"

#include <ftw.h>
#include <png.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "server/source/files.h"
#include "tests/support/suite.h"

static char *root;
static GPtrArray *strings;

static void free_string(void *string)
{
    g_string_free(string, TRUE);
}

static GString *kept_string(const char *text)
{
    GString *string = g_string_new(text);
    g_ptr_array_add(strings, string);
    return string;
}

void scratch_create(void)
{
    root = g_dir_make_tmp("blendd-test-XXXXXX", NULL);
    ck_assert_ptr_nonnull(root);
    strings = g_ptr_array_new_with_free_func(free_string);
}

static int remove_one(const char *path, const struct stat *status, int kind, struct FTW *position)
{
    (void)status, (void)kind, (void)position;
    return remove(path);
}

void scratch_remove(void)
{
    ck_assert_int_eq(nftw(root, remove_one, 16, FTW_DEPTH | FTW_PHYS), 0);
    g_ptr_array_unref(strings);
    g_free(root);
}

const char *scratch_path(const char *name)
{
    return g_string_append(g_string_append_c(kept_string(root), '/'), name)->str;
}

static const char *path_with_parents(const char *name)
{
    const char *path = scratch_path(name);
    g_autofree char *parent = g_path_get_dirname(path);
    ck_assert_int_eq(g_mkdir_with_parents(parent, 0755), 0);
    return path;
}

void scratch_write(const char *name, const void *bytes, size_t nbytes)
{
    FILE *file = fopen(path_with_parents(name), "w");
    ck_assert(file && fwrite(bytes, 1, nbytes, file) == nbytes && fclose(file) == 0);
}

void scratch_write_text(const char *name, const char *text)
{
    scratch_write(name, text, strlen(text));
}

void scratch_write_png(const char *name, uint32_t rgba)
{
    const GString *file = solid_png(rgba);
    scratch_write(name, file->str, file->len);
}

void scratch_link(const char *name, const char *target)
{
    const char *draft = scratch_path("link-draft");
    ck_assert(symlink(target, draft) == 0 && rename(draft, path_with_parents(name)) == 0);
}

void scratch_await_settled(const char *name)
{
    struct stat status;
    ck_assert_int_eq(stat(scratch_path(name), &status), 0);
    for (struct timespec now; clock_gettime(CLOCK_REALTIME, &now), !file_has_settled(&status, now);)
        usleep(10000);
}

GString *solid_png(uint32_t rgba)
{
    enum { WIDTH = 8, HEIGHT = 4 };
    uint32_t pixels[WIDTH * HEIGHT];
    for (int i = 0; i < WIDTH * HEIGHT; i++)
        pixels[i] = GUINT32_TO_BE(rgba);
    png_image image = {
        .version = PNG_IMAGE_VERSION, .width = WIDTH, .height = HEIGHT, .format = PNG_FORMAT_RGBA};
    png_alloc_size_t nbytes = 1024;
    GString *file = g_string_set_size(kept_string(""), nbytes);
    ck_assert(png_image_write_to_memory(&image, file->str, &nbytes, 0, pixels, 0, NULL));
    return g_string_set_size(file, nbytes);
}

uint32_t first_pixel_of_png(const void *bytes, size_t nbytes)
{
    png_image image = {.version = PNG_IMAGE_VERSION};
    ck_assert_msg(png_image_begin_read_from_memory(&image, bytes, nbytes), "not a PNG: %.*s",
                  (int)MIN(nbytes, 500), (const char *)bytes);
    image.format = PNG_FORMAT_RGBA;
    g_autofree uint32_t *pixels = g_new0(uint32_t, (size_t)image.width * image.height);
    ck_assert(png_image_finish_read(&image, NULL, pixels, 0, NULL));
    return GUINT32_FROM_BE(pixels[0]);
}
