/* The little XML that S3 and its token service answer with. Any thread may read it. */
#pragma once

#include "server/source/blob.h"

/* Sees each element as it ends: its name, its parent's (empty for the root), and its last run of text. */
typedef void xml_visitor(void *context, const char *parent, const char *name, const char *text);

/* False if the document is not well formed. */
bool xml_visit(const struct blob *document, xml_visitor *visit, void *context);
