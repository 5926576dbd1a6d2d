/* One URL's way through libcurl, redirects included. One thread at a time. */
#pragma once

#include "server/source/aws.h"
#include "server/source/body.h"
#include "server/source/freshness.h"

struct download {
    /* Set by the caller, with body.quota, and borrowed. All else is zero at first. */
    const char *address;
    const char *shown; /* What errors call it, up to any "?". */
    const struct origins *origins;
    const char *condition; /* A header by which the origin may confirm an earlier copy; or NULL. */
    const struct aws *aws; /* For a bucket, whose requests are signed; else NULL. */
    const char *form;      /* Posted, if it is not NULL. */

    /* The outcome: a body or a confirmation, with its freshness; or else an error. */
    struct response_body body;
    bool is_confirmed;
    bool may_be_cut_off; /* Only the end of the connection ended the body. */
    struct freshness freshness;
    struct error error;

    CURL *transfer;    /* Of the current hop, while there is one. */
    bool is_resolving; /* Its host's name is being looked up, so removing the transfer would block. */
    CURLU *url;
    const struct origin *origin;
    struct curl_slist *headers;
    int redirects;
    struct freshness redirect_freshness; /* The least that any redirect so far allows. */
    bool met_refused_address;
};

/* Makes download->transfer, for the caller to run. */
bool download_begin_hop(struct download *download);

/* Takes in a finished transfer and frees it. True if there is another hop to begin. */
bool download_end_hop(struct download *download, CURLcode result);

/*
 * Ends the download as a failure to fetch, after which a running transfer opens no connection. The reason is
 * a clause, such as "it took too long".
 */
bool download_fail(struct download *download, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Its transfer must not be running. Leaves it all zero. */
void download_clear(struct download *download);
