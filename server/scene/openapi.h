/* The description of the API. */
#pragma once

/* OpenAPI 3.1 as JSON text, which the caller frees; NULL when memory runs out. After scene_parser_start. */
char *openapi_document(void);
