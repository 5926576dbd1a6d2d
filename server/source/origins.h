/* The allow-origins setting, and URLs held to it. Once read, any thread may use it. */
#pragma once

#include <curl/curl.h>

#include "core/runtime/error.h"

struct origin {
    char text[288]; /* As in "https://example.com:443". */
    bool has_tls;
    bool may_be_private; /* The operator wrote its very address, or made it a mount. */
};

struct origins {
    struct origin *listed;
    int count;
};

/* `setting` may be NULL. *origins is to be freed whether or not this succeeds. */
bool origins_read(const char *setting, struct origins *origins, struct error *error);
void origins_free(struct origins *origins);

/* Puts first the origin of a URL that paths will be added to. False if it is not such a URL. */
bool origins_add_base(struct origins *origins, const char *base);

/* Whether a whole URL is at a listed origin. */
bool origins_allow(const struct origins *origins, const char *text, struct error *error);

/* Sets `url` to `text`, which may be relative to what it held. NULL unless that is at a listed origin. */
const struct origin *origins_admit(const struct origins *origins, CURLU *url, const char *text,
                                   struct error *error);
