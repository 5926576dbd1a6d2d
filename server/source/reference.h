/* An image that a scene names rather than carries. The scene's parser makes these; sources fill them. */
#pragma once

#include "core/runtime/error.h"
#include "core/scene.h"

enum reference_kind { REFERENCE_ASSET, REFERENCE_URL, REFERENCE_INLINE };

struct reference {
    enum reference_kind kind;
    const char *address;        /* The path or URL, as the client wrote it. */
    struct source *source;      /* What layers point to. Has its pointer; has its bytes only if inline. */
    struct reference *fallback; /* Stands in if this cannot be had; only a fallback is ever inline. */
    struct reference *next;     /* In the scene's list, which leaves out fallbacks. */
    /* Optional. Called once the source is filled. It may give an address to a later reference, which has none
     * until then. */
    bool (*loaded)(void *context, struct error *error);
    void *context;
    const char *layer_name; /* For errors: of the first layer to use it, with its item; or NULL. */
};
