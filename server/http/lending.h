/* Counts the helper's memory against the budget while it describes a file. */
#pragma once

#include "core/codec/confined/describe.h"
#include "server/http/budget.h"

/* Borrows the budget. */
struct lender lender_from(struct budget *budget);
