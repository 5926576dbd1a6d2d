#include "server/cli/streams.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include <glib.h>

enum { FIRST_CAPACITY = 64 << 10, MAX_LINKS = 16, NEW_FILE_MODE = 0666 };

static bool is_standard_stream(const char *path)
{
    return strcmp(path, "-") == 0;
}

/* The functions that return an int give 0 or an errno. */

/* Stops early once it has more than `max_nbytes`. */
static int read_all(int file, size_t max_nbytes, struct body *body)
{
    for (size_t capacity = 0; body->nbytes <= max_nbytes;) {
        if (body->nbytes == capacity) {
            capacity = MIN(MAX(4 * capacity, (size_t)FIRST_CAPACITY), max_nbytes + 1);
            uint8_t *larger = realloc(body->bytes, capacity);
            if (!larger)
                return ENOMEM;
            body->bytes = larger;
        }
        ssize_t count = read(file, body->bytes + body->nbytes, capacity - body->nbytes);
        if (count <= 0)
            return count ? errno : 0;
        body->nbytes += (size_t)count;
    }
    return 0;
}

bool read_input(const char *path, size_t max_nbytes, struct body *body, struct error *error)
{
    *body = (struct body){0};
    int file = is_standard_stream(path) ? dup(STDIN_FILENO) : open(path, O_RDONLY | O_CLOEXEC);
    int cause = file < 0 ? errno : read_all(file, max_nbytes, body);
    if (file >= 0)
        close(file);
    if (cause)
        return fail(error, STATUS_NOT_FOUND, "Cannot read %.200s: %s.", path, strerror(cause));
    return body->nbytes <= max_nbytes ||
           fail_limit(error, "max-body", "The scene is more than %zu bytes; shorten it or raise max-body.",
                      max_nbytes);
}

static int write_and_close(int descriptor, const struct encoded *file)
{
    FILE *stream = descriptor < 0 ? NULL : fdopen(descriptor, "w");
    if (!stream)
        return errno;
    int cause = 0;
    for (const struct iovec *piece = file->pieces; !cause && piece < file->pieces + file->piece_count;
         piece++)
        if (fwrite(piece->iov_base, 1, piece->iov_len, stream) != piece->iov_len)
            cause = errno;
    return fclose(stream) != 0 && !cause ? errno : cause;
}

/* Where a chain of links ends, whether or not anything is there yet. The caller g_frees it. */
static char *end_of_links(const char *path)
{
    char *end = g_strdup(path), *target;
    for (int links = 0; links < MAX_LINKS && (target = g_file_read_link(end, NULL)); links++) {
        g_autofree char *link = end, *directory = g_path_get_dirname(link), *written = target;
        end = g_path_is_absolute(written) ? g_strdup(written) : g_build_filename(directory, written, NULL);
    }
    return end;
}

/* Only root may give a file away. A group that cannot be kept must not pass its rights to another. */
static int copy_permissions(int descriptor, const struct stat *old)
{
    bool same_group =
        fchown(descriptor, old->st_uid, old->st_gid) == 0 || fchown(descriptor, (uid_t)-1, old->st_gid) == 0;
    mode_t mode = old->st_mode & (S_IRWXU | S_IRWXO | (same_group ? S_IRWXG : 0));
    /* A file system without permissions refuses with EPERM. */
    return fchmod(descriptor, mode) == 0 || errno == EPERM ? 0 : errno;
}

/* `old` is NULL if there is no file yet. */
static int replace_file(const char *path, const struct stat *old, const struct encoded *file)
{
    g_autofree char *target = end_of_links(path), *directory = g_path_get_dirname(target);
    g_autofree char *draft = g_build_filename(directory, ".blendd-XXXXXX", NULL);
    if (old && access(target, W_OK) != 0)
        return errno;
    int descriptor = g_mkstemp_full(draft, O_WRONLY | O_CLOEXEC, old ? S_IRUSR | S_IWUSR : NEW_FILE_MODE);
    if (descriptor < 0)
        return errno;
    int cause = write_and_close(dup(descriptor), file);
    if (!cause && old)
        cause = copy_permissions(descriptor, old);
    close(descriptor);
    if (!cause && rename(draft, target) != 0)
        cause = errno;
    if (cause)
        unlink(draft);
    return cause;
}

/* An interrupt waits until the draft is in place or gone. */
static int replace_file_undisturbed(const char *path, const struct stat *old, const struct encoded *file)
{
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before);
    int cause = replace_file(path, old, file);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return cause;
}

/* The open descriptor that a path stands for, or -1. Its file must not be replaced, nor its offset lost. */
static int descriptor_named(const char *path)
{
    static const char *const directories[] = {"/dev/fd/", "/proc/self/fd/"};
    guint64 number;
    for (int i = 0; i < COUNT_OF(directories); i++)
        if (g_str_has_prefix(path, directories[i]) &&
            g_ascii_string_to_unsigned(path + strlen(directories[i]), 10, 0, INT_MAX, &number, NULL))
            return (int)number;
    if (is_standard_stream(path) || strcmp(path, "/dev/stdout") == 0)
        return STDOUT_FILENO;
    return strcmp(path, "/dev/stderr") == 0 ? STDERR_FILENO : -1;
}

bool write_output(const char *path, const struct encoded *file, struct error *error)
{
    struct stat old;
    int descriptor = descriptor_named(path), cause;
    if (descriptor >= 0)
        cause = write_and_close(dup(descriptor), file);
    else if (stat(path, &old) != 0)
        cause = errno == ENOENT ? replace_file_undisturbed(path, NULL, file) : errno;
    else if (S_ISREG(old.st_mode))
        cause = replace_file_undisturbed(path, &old, file);
    else
        cause = write_and_close(open(path, O_WRONLY | O_NOCTTY | O_CLOEXEC), file);
    return !cause || fail(error, STATUS_FORBIDDEN, "Cannot write %.200s: %s.",
                          is_standard_stream(path) ? "to standard output" : path, strerror(cause));
}
