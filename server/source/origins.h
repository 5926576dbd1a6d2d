/* The allow-origins setting, and URLs held to it. Once read, any thread may use it. */
#pragma once

#include <curl/curl.h>

#include "core/runtime/error.h"

struct origin {
    char text[288]; /* As in "https://example.com:443". */
    bool has_tls;
    bool is_literal; /* Its host is an address, which the operator has thereby allowed. */
};

struct origins {
    struct origin *listed;
    int count;
};

/* `setting` may be NULL. *origins is to be freed whether or not this succeeds. */
bool origins_read(const char *setting, struct origins *origins, struct error *error);
void origins_free(struct origins *origins);

/* Sets `url` to `text`, which may be relative to what it held. NULL unless that is at a listed origin. */
const struct origin *origins_admit(const struct origins *origins, CURLU *url, const char *text,
                                   struct error *error);
