/* One URL's way through libcurl, redirects included. One thread at a time. */
#pragma once

#include "server/source/blob.h"
#include "server/source/origins.h"
#include "server/source/quota.h"

struct download {
    /* Set by the caller, and borrowed. All else is zero at first. */
    const char *address;
    const struct origins *origins;
    struct quota *quota;
    const struct blob *stale; /* An earlier copy that the origin may confirm; or NULL. */

    /* The outcome: the file with its freshness, which the caller may take; or else an error. */
    struct blob *blob;
    size_t capacity; /* Of the blob; held from the quota. */
    struct error error;

    CURL *transfer; /* Of the current hop, while there is one. */
    CURLU *url;
    const struct origin *origin;
    struct curl_slist *headers;
    int redirects;
    double redirect_lifetime; /* The shortest of any redirect so far. */
    bool met_private_address;
};

/* Holds the address to the listed origins, without any network. */
bool download_admit(struct download *download);

/* Makes download->transfer, for the caller to run. */
bool download_begin_hop(struct download *download);

/* Takes in a finished transfer and frees it. True if there is another hop to begin. */
bool download_end_hop(struct download *download, CURLcode result);

/* Ends the download as a failure to fetch. The reason is a clause, such as "it took too long". */
bool download_fail(struct download *download, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Its transfer must not be running. Leaves it all zero. */
void download_clear(struct download *download);
