#include "server/source/evidence.h"

#include <linux/magic.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "core/runtime/numbers.h"

/* In the evidence each is followed by its path and a terminator, so it may be unaligned. */
struct witness {
    const struct folder *folder;
    struct file_identity identity;
};

struct file_identity file_identity_of(const struct stat *status)
{
    return (struct file_identity){"file",          status->st_dev,  status->st_ino,
                                  status->st_size, status->st_mtim, status->st_ctim};
}

void evidence_begin(struct evidence *evidence)
{
    evidence->good_until = INFINITY;
    evidence->witnesses_nbytes = 0;
}

/* Over a network or through FUSE, even a file's status can take long. */
static bool is_on_local_disk(const struct folder *folder, const char *path)
{
    enum { ZFS_MAGIC = 0x2fc12fc1 };
    static const uint32_t local[] = {EXT4_SUPER_MAGIC,      XFS_SUPER_MAGIC, BTRFS_SUPER_MAGIC,
                                     F2FS_SUPER_MAGIC,      ZFS_MAGIC,       TMPFS_MAGIC,
                                     OVERLAYFS_SUPER_MAGIC, SQUASHFS_MAGIC,  EROFS_SUPER_MAGIC_V1};
    char whole[PATH_MAX];
    struct statfs system;
    if (snprintf(whole, sizeof whole, "%s/%s", folder->path, path) >= PATH_MAX || statfs(whole, &system) != 0)
        return false;
    for (int i = 0; i < COUNT_OF(local); i++)
        if ((uint32_t)system.f_type == local[i])
            return true;
    return false;
}

void evidence_add_file(struct evidence *evidence, const struct folder *folder, const char *path,
                       const struct file_identity *identity)
{
    struct witness witness = {folder, *identity};
    size_t path_nbytes = strlen(path) + 1, room = sizeof evidence->witnesses - evidence->witnesses_nbytes;
    if (!identity->kind[0] || sizeof witness + path_nbytes > room || !is_on_local_disk(folder, path)) {
        evidence->good_until = 0;
        return;
    }
    memcpy(mempcpy(evidence->witnesses + evidence->witnesses_nbytes, &witness, sizeof witness), path,
           path_nbytes);
    evidence->witnesses_nbytes += sizeof witness + path_nbytes;
}

size_t evidence_nbytes(const struct evidence *evidence)
{
    return offsetof(struct evidence, witnesses) + evidence->witnesses_nbytes;
}

static bool is_unchanged(const struct witness *witness, const char *path)
{
    struct folder_entry entry;
    struct error unused;
    if (!folder_find(witness->folder, path, &entry, &unused))
        return false;
    close(entry.directory);
    struct file_identity now = file_identity_of(&entry.status);
    return memcmp(&now, &witness->identity, sizeof now) == 0;
}

bool evidence_holds(const struct evidence *evidence)
{
    if (seconds_now() >= evidence->good_until)
        return false;
    for (const char *at = evidence->witnesses; at < evidence->witnesses + evidence->witnesses_nbytes;) {
        struct witness witness;
        memcpy(&witness, at, sizeof witness);
        const char *path = at + sizeof witness;
        if (!is_unchanged(&witness, path))
            return false;
        at = path + strlen(path) + 1;
    }
    return true;
}
