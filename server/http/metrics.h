/* Figures for Prometheus. Any thread may call these. */
#pragma once

#include <stdio.h>

#include "server/http/route.h"

/* At a request's end. */
void metrics_count(const struct request *request, int status, size_t sent_nbytes);

/* In Prometheus's text format. */
void metrics_print(FILE *stream, struct service *service);
