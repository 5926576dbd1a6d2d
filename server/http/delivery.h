/* How the steps of a cacheable route use the results. They do nothing for any other route. */
#pragma once

#include "server/http/request.h"

/*
 * Before anything is parsed: replies if an equal request was answered from files that are still the same.
 * It takes microseconds, so an HTTP thread may call it.
 */
void delivery_recall(struct request *request);

enum delivery_state {
    DELIVERY_GOES_ON, /* The request has its reply, or is to be rendered. */
    DELIVERY_FAILED,
    DELIVERY_WAITS, /* For an equal request. `wake` is called with this one, which then consults again. */
};

/* Once the references are loaded. */
enum delivery_state delivery_consult(struct request *request, void (*wake)(void *request),
                                     struct error *error);

/* Once the reply has its rendered file. */
void delivery_publish(struct request *request);
