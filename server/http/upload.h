/* A request's body, gathered into one buffer and charged to the memory budget. */
#pragma once

#include "server/http/request.h"

/* Refuses, from the headers alone, a body that could not be taken. */
bool upload_check(const struct request *request, struct error *error);

bool upload_append(struct request *request, const void *bytes, size_t nbytes, struct error *error);

/* Charges for the body and for `more_nbytes` that came of it, which stay while the request waits. */
bool upload_charge(struct request *request, size_t more_nbytes, struct error *error);
