/* The installed font families. Any thread may ask; the first to do so loads fontconfig. */
#pragma once

#include "core/runtime/error.h"

#define DEFAULT_FAMILY "Noto Sans"

/* The installed spelling of `wanted`, or the default for NULL; it lasts for ever. NULL on failure. */
const char *family_find(const char *wanted, struct error *error);
