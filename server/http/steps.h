/*
 * The work on a request whose upload is complete; route.h lists the steps. When it ends, the request has a
 * reply or an error. These are called by the request's HTTP thread.
 */
#pragma once

#include "server/http/request.h"

/* No larger body is parsed at once. */
enum { QUICK_BODY_NBYTES = 64 << 10 };

/* Starts the request's clock. */
void steps_begin(struct request *request);

/*
 * Takes here and now the steps that are quicker than waking a worker and being woken by it, which for a
 * small scene is all of them. True if the work has ended. Gives up after a few milliseconds.
 */
bool steps_try_at_once(struct request *request);

/* Lends an admitted request to the workers, until one calls request->returned. */
void steps_submit(struct request *request);

/* True if a lent request was still waiting. Its work has then ended, and `returned` is not called. */
bool steps_withdraw(struct request *request);
