/* A web server on a free loopback port, for URL sources to be fetched from. */
#pragma once

#include <glib.h>
#include <stdbool.h>

enum site_manner {
    SITE_PROMPT,
    SITE_STALLING, /* Sends the response, and then neither more nor an end. */
    SITE_UNFRAMED, /* States no length, so the body ends where the connection does. */
    SITE_HELD,     /* Answers only after site_release. */
    SITE_MEETING,  /* Answers only once two such requests have come. */
};

struct site *site_start(void);
void site_stop(struct site *site);

/* "http://127.0.0.1:PORT" and the path; valid until the site is stopped. */
const char *site_url(struct site *site, const char *path);

/*
 * Sets a path's response; any other path has 404. `head` is as in "200 OK\r\nAge: 1". The body, which may be
 * NULL, is copied. Its Content-Length is added, unless `head` has one or the manner needs none.
 */
void site_serve(struct site *site, const char *path, const char *head, const GString *body,
                enum site_manner manner);

/* Lets every held request be answered, from now on. */
void site_release(struct site *site);

int site_hits(struct site *site);

/* Whether the latest request had this text. */
bool site_heard(struct site *site, const char *text);
