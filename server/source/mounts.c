#include "server/source/mounts.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include <glib.h>

/* SigV4 wants every byte encoded but the unreserved ones and the slash; that suits any other server too. */
static char *with_path(const char *base, const char *path)
{
    return g_string_free(g_string_append_uri_escaped(g_string_new(base), path, "/", FALSE), FALSE);
}

static char *with_slash(const char *text)
{
    return g_strconcat(text, !*text || g_str_has_suffix(text, "/") ? "" : "/", NULL);
}

/* `location` is what follows "s3://". */
static bool read_bucket(struct mounts *mounts, struct mount *mount, const char *location, struct error *error)
{
    size_t length = strspn(location, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "-_.");
    if (!g_ascii_isalnum(*location) || (location[length] && location[length] != '/'))
        return fail(error, STATUS_BAD_SCENE,
                    "mounts: \"%.60s\" needs a bucket's name, as in s3://bucket/prefix.", mount->name);
    if (!mounts->aws.region && !aws_read_environment(&mounts->aws, error))
        return false;
    g_autofree char *bucket = g_strndup(location, length);
    mount->bucket_url = aws_bucket_url(&mounts->aws, bucket);
    mount->prefix = with_slash(location + length + strspn(location + length, "/"));
    mount->base = with_path(mount->bucket_url, mount->prefix);
    return origins_add_base(&mount->origins, mount->base) ||
           fail(error, STATUS_BAD_SCENE,
                "mounts: AWS_ENDPOINT_URL must be an http or https URL with no user, password or query.");
}

static bool read_base(struct mount *mount, const char *url, const char *allow_origins, struct error *error)
{
    mount->base = with_slash(url);
    if (!origins_read(allow_origins, &mount->origins, error))
        return false;
    return origins_add_base(&mount->origins, mount->base) ||
           fail(error, STATUS_BAD_SCENE,
                "mounts: \"%.60s\" must lead to s3://bucket/prefix, or to a URL like "
                "https://example.com/media with no user, password or query.",
                mount->name);
}

static bool is_folder_name(const char *name)
{
    return name[0] && name[0] != '.' && !strpbrk(name, "/:") && strlen(name) <= NAME_MAX &&
           g_utf8_validate(name, -1, NULL);
}

/* Overwrites `item`. */
static bool read_mount(struct mounts *mounts, char *item, const char *allow_origins, struct error *error)
{
    char *location = item, *name = g_strchomp(strsep(&location, "="));
    const char *rest;
    if (!location || !is_folder_name(name))
        return fail(error, STATUS_BAD_SCENE,
                    "mounts: item %d must be a folder's name and its place, as in photos=s3://bucket/prefix.",
                    mounts->count + 1);
    if (mounts_find(mounts, name, &rest))
        return fail(error, STATUS_BAD_SCENE, "mounts: \"%.60s\" is there twice; give each its own name.",
                    name);
    struct mount *mount = &mounts->listed[mounts->count++];
    mount->name = g_strdup(name);
    g_strchug(location);
    return g_ascii_strncasecmp(location, "s3://", strlen("s3://")) == 0
               ? read_bucket(mounts, mount, location + strlen("s3://"), error)
               : read_base(mount, location, allow_origins, error);
}

static int compare_mounts(const void *a, const void *b)
{
    return strcmp(((const struct mount *)a)->name, ((const struct mount *)b)->name);
}

bool mounts_read(const char *setting, const char *allow_origins, struct mounts *mounts, struct error *error)
{
    g_auto(GStrv) items = g_strsplit_set(setting ? setting : "", ",\n", -1);
    *mounts = (struct mounts){.listed = g_new0(struct mount, g_strv_length(items) + 1)};
    for (char **item = items; *item; item++)
        if (*g_strstrip(*item) && !read_mount(mounts, *item, allow_origins, error))
            return false;
    qsort(mounts->listed, (size_t)mounts->count, sizeof *mounts->listed, compare_mounts);
    return true;
}

void mounts_free(struct mounts *mounts)
{
    for (int i = 0; i < mounts->count; i++) {
        struct mount *mount = &mounts->listed[i];
        origins_free(&mount->origins);
        g_free(mount->name);
        g_free(mount->base);
        g_free(mount->bucket_url);
        g_free(mount->prefix);
    }
    g_free(mounts->listed);
    aws_free(&mounts->aws);
}

const struct mount *mounts_find(const struct mounts *mounts, const char *path, const char **rest)
{
    size_t length = strcspn(path, "/");
    *rest = path + length + (path[length] == '/');
    for (int i = 0; i < mounts->count; i++)
        if (strncmp(mounts->listed[i].name, path, length) == 0 && !mounts->listed[i].name[length])
            return &mounts->listed[i];
    return NULL;
}

char *mount_url(const struct mount *mount, const char *path)
{
    return with_path(mount->base, path);
}
