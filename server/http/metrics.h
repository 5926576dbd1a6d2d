/* Figures for Prometheus. Any thread may call these. */
#pragma once

#include "server/http/route.h"

/* At a request's end. */
void metrics_count(const struct request *request, int status);

route_handler metrics_answer;
