/* Several lengths under one key, as CSS writes them: a list, or a string with spaces between them. */
#pragma once

#include "server/scene/keys.h"

/* One to four lengths, to struct length[4]. The key's range is of each. */
extern const struct type sides_type;
/* The same, and each may be "auto". */
extern const struct type margins_type;
/* One or two, to struct length[2]. */
extern const struct type pair_type;
