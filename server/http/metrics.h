/* Figures for Prometheus. Any thread may call these. */
#pragma once

#include "server/http/route.h"

/* At a request's end. */
void metrics_count(const struct request *request, int status, size_t sent_nbytes);

route_handler metrics_answer;
