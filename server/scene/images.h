/* Image sources: payloads, the entries of `images`, assets and URLs. */
#pragma once

#include "server/scene/keys.h"
#include "server/wire/multipart.h"

extern const struct object source_object;
extern const struct type image_type;  /* const struct source * */
extern const struct type images_type; /* No field: checks the entries that no layer has used. */

/* Makes a part an entry of `images`. */
bool images_add_upload(struct reader *reader, const struct part *part);

/* Makes the scene's own entries known, before any layer is read.  */
bool images_declare(struct reader *reader, json_t *scene);

/* Whether the scene has named this entry. */
bool images_entry_is_used(const struct reader *reader, const char *name);

/* Once all else is read: decodes the payloads, and lists what the visible layers need loaded. */
bool images_finish(struct reader *reader);
