/* Puts the features' requests to a daemon while their files are replaced, and judges the replies. */
#pragma once

#include "tests/support/daemon.h"

/* Starts the origin, writes the scratch folder's files, and learns every right answer from quiet daemons. */
void mixture_prepare(void);
void mixture_free(void);

/* With the folders and the origin that the features need, and these flags, which end at a NULL. */
struct daemon mixture_start_daemon(const char *const *flags);

/* One random request. False if it was shed with a 503; a wrong reply fails the test. Any thread may call it.
 */
bool mixture_request(int *socket, uint64_t *seed);

void mixture_begin_replacing(void);

/* Also requires the daemon to come round to the files as they were left. Returns how many were replaced. */
int mixture_end_replacing(const struct daemon *daemon);
