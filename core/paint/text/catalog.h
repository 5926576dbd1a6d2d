/* The fonts as they were at one moment. A catalog is counted and never changes, so any thread may read one.
 */
#pragma once

#include "core/paint/text/families.h"
#include "core/runtime/deadline.h"

struct catalog {
    GPtrArray *files;
    struct families families;
    atomic_int holders;
};

/* The latest, which the caller releases. It waits for the first scan until the deadline, and is then NULL. */
struct catalog *catalog_hold_current(const struct deadline *deadline, struct error *error);
void catalog_release(struct catalog *catalog); /* Accepts NULL. */

/* As fonts_refresh, but it waits for another thread's scan only until the deadline. */
bool catalog_refresh(const struct deadline *deadline, struct error *error);
