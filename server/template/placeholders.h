/* Fills the {{placeholders}} of one string. A value is never searched for more of them. */
#pragma once

#include "server/template/scope.h"

/* What the string is, which decides how a value is escaped in it. */
enum syntax {
    SYNTAX_TEXT,
    SYNTAX_IMAGE, /* Base64 or a data: URI. */
    SYNTAX_PATH,
    SYNTAX_URL,
    SYNTAX_XML,
};

/*
 * The filled string. One that is wholly a placeholder may also give a list of plain values, or JSON's null
 * for an empty value. NULL on failure.
 */
json_t *fill_placeholders(const struct scope *scope, json_t *string, enum syntax syntax);
