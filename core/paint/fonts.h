/*
 * The installed fonts: the system's and those of one folder. Their files may be added, replaced or removed
 * at any time. Every function but fonts_set_folder may be called from any thread.
 */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* Called at most once, before any other use of fonts or text. Reads nothing yet. */
void fonts_set_folder(const char *path);

/* Looks for changes to the files now. It reads those that have changed, so it may take long. */
void fonts_refresh(void);

/* Refreshes on a thread of its own, at once and then every second, until fonts_stop_watching. */
void fonts_start_watching(void);
void fonts_stop_watching(void);

/* Follows the fonts' content, not their files' names or times. It waits for the first refresh. */
uint64_t fonts_fingerprint(void);

/* Calls `visit` with each family, in order of name. The name lasts only for the call. */
void fonts_list(void (*visit)(void *context, const char *family), void *context);

/* Fonts that no text holds are freed rather than let all together pass this, or 192 MiB. */
void fonts_set_limit(size_t nbytes);

/* What fonts take now, held or not. It takes no lock. */
size_t fonts_loaded_nbytes(void);
