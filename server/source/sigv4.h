/*
 * Signature Version 4 for S3. libcurl can sign too, but its releases differ in how they encode a query.
 * Any thread.
 */
#pragma once

#include "server/source/aws.h"

/*
 * The header lines that sign a GET. The URL's path and query must already be in
 * SigV4's order and encoding. The caller g_strfreevs the lines.
 */
char **sigv4_headers(CURLU *url, const struct aws_keys *keys, const char *region);
