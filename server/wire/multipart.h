/* A multipart/form-data body, part by part, with nothing copied but names. */
#pragma once

#include "core/runtime/error.h"
#include "server/wire/body.h"

enum { MAX_BOUNDARY_NBYTES = 200, MAX_PART_NAME_NBYTES = 255 };

struct multipart {
    uint8_t *at, *end; /* What is left, from just after a boundary. */
    bool finished;
    char delimiter[sizeof "\n--" + MAX_BOUNDARY_NBYTES];
};

struct part {
    char name[MAX_PART_NAME_NBYTES + 1]; /* Not yet known to be UTF-8. */
    uint8_t *bytes;
    size_t nbytes, header_nbytes;
    bool is_file;       /* It has a file name, if only an empty one. */
    bool has_file_name; /* One that is not empty. */
    bool base64;        /* By its Content-Transfer-Encoding. */
};

/* Accepts NULL. */
bool is_multipart(const char *content_type);

bool multipart_open(struct body body, struct multipart *form, struct error *error);

/* Only until form->finished. */
bool multipart_next(struct multipart *form, struct part *part, struct error *error);
