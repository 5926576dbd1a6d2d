/*
 * The work on a request whose upload is complete; route.h lists the steps. When it ends, the request has a
 * reply or an error. These are called by the request's HTTP thread.
 */
#pragma once

#include "server/http/request.h"

/* Before the upload: fails if that is large and the queue is full, so that it need not be received. */
bool steps_have_room(const struct request *request, struct error *error);

/* Starts the request's clock. */
void steps_begin(struct request *request);

/*
 * Takes here and now the steps that are quicker than waking a worker and being woken by it, which for a
 * small scene is all of them. True if the work has ended. Gives up after a few milliseconds.
 */
bool steps_try_at_once(struct request *request);

/* Gives the request a place in the queue, after which it must be submitted. */
bool steps_admit(struct request *request, struct error *error);

/* Lends the request to the workers, until one of them calls request->returned. */
void steps_submit(struct request *request);

/* True if a lent request was still waiting. Its work has then ended, and `returned` is not called. */
bool steps_withdraw(struct request *request);
