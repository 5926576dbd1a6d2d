/*
 * What shows that a request's files are unchanged, without reading them or using the network: the status of
 * each local file, and how long the remote ones stay fresh. It is plain bytes, so it can be kept in the
 * cache.
 */
#pragma once

#include "server/source/folder.h"

/* What changes whenever a settled file does. It has no padding, so that it can be a cache key. */
struct file_identity {
    char kind[8]; /* Empty if the file is too new for its timestamps to be trusted. */
    uint64_t device, inode, nbytes;
    struct timespec modified, changed;
};

struct file_identity file_identity_of(const struct stat *status);

/* Starts with evidence_begin. Only its first evidence_nbytes need be copied. */
struct evidence {
    double good_until; /* On the clock of seconds_now(); 0 if there is no such evidence for some file. */
    size_t witnesses_nbytes;
    char witnesses[4096];
};

void evidence_begin(struct evidence *evidence);

/* The folder outlives the evidence. */
void evidence_add_file(struct evidence *evidence, const struct folder *folder, const char *path,
                       const struct file_identity *identity);

size_t evidence_nbytes(const struct evidence *evidence);

/* Looks only at files on local disks, so an HTTP thread may call it. */
bool evidence_holds(const struct evidence *evidence);
