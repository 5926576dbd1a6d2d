/* What is kept of a request that has ended: its line in the log, and its share of the metrics. */
#pragma once

#include "server/http/request.h"

/* `delivered` says that the whole reply was sent. */
void record_request(struct request *request, bool delivered);
