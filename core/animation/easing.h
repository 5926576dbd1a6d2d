#pragma once

#include "core/timing.h"

/* How far a value has come once this fraction of the time has passed. A curve may pass 0 and 1. */
double ease(const struct easing *easing, double fraction);
