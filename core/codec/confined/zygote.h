/* The daemon's hold on the helper's zygotes, one for each family of formats. Any thread may call these. */
#pragma once

#include "core/codec/confined/protocol.h"

/* Only before the first job; see struct helper_options. */
void zygote_configure(const char *program, const char *font_folder);

/* Starts the format's zygote if it is not running. The descriptors stay the caller's. */
bool zygote_send(const struct helper_job *job, const int descriptors[JOB_DESCRIPTOR_COUNT],
                 struct error *error);
