/*
 * The state of one parse, which every part of the parser shares.
 *
 * jansson overruns its buffers when an allocation fails, so during a parse none does: all memory, jansson's
 * too, comes from two arenas, and running out jumps straight back to reader_run. Nothing else may be held,
 * and no JSON value is ever released.
 */
#pragma once

#include <jansson.h>
#include <setjmp.h>

#include "server/scene/parsed.h"

/* A JSON Pointer. After a failure it is left where the failure was. */
struct pointer {
    char text[POINTER_NBYTES];
    size_t length;
};

struct reader {
    const struct scene_limits *limits;
    struct parsed_scene *parsed;
    struct error *error;
    struct pointer pointer;
    const char *layer_name; /* Of the layer being read, or NULL. */

    struct arena scratch;
    size_t scratch_nbytes;
    jmp_buf out_of_memory;

    /* What has been counted against the limits. */
    size_t scene_nbytes, text_nbytes;
    int layer_count, group_depth, source_depth;

    struct payload *payloads, **payloads_end; /* Still to be decoded. */
    json_t *entries;                          /* A map of the names in `images`. */
    json_t *addresses;                        /* A map of the assets and URLs met so far. */

    /* For a scene that is made from a template. */
    json_t *origins;  /* A map from pointers into the scene to where in the template they came from. */
    bool is_expanded; /* From then on, `pointer` leads into the scene. */
};

/* Routes jansson's allocations through the calling thread's reader, when it has one. */
void readers_start(void);

/* Overwrites *parsed and has `work` fill it. A failure is given the reader's pointer and layer name. */
bool reader_run(bool (*work)(struct reader *reader, const void *job), const void *job,
                const struct scene_limits *limits, struct parsed_scene *parsed, struct error *error);

/* Zeroed, and never NULL. What is kept lives as long as the scene; scratch as long as the parse. */
void *keep(struct reader *reader, size_t nbytes);
char *keep_copy(struct reader *reader, const void *bytes, size_t nbytes); /* With a NUL after them. */
void *scratch(struct reader *reader, size_t nbytes);
char *scratch_print(struct reader *reader, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* A JSON object as a map from names to anything. */
void map_put(json_t *map, const char *name, void *item);
void *map_get(const json_t *map, const char *name);

/* Each returns what pointer_leave needs to undo it. */
size_t pointer_enter(struct reader *reader, const char *key);
size_t pointer_enter_index(struct reader *reader, size_t index);
void pointer_leave(struct reader *reader, size_t outer);

/* The same, for a pointer other than the reader's. */
size_t pointer_append(struct pointer *pointer, const char *key);
size_t pointer_append_index(struct pointer *pointer, size_t index);
void pointer_cut(struct pointer *pointer, size_t length);

/* What errors say of a part of the scene. */
struct pointer_origin {
    const char *pointer; /* Into the JSON that its author wrote. */
    const char *name;    /* Of its layer, and of the item that a template repeated it for; or NULL. */
};

/* Notes that the scene's `made` comes from the template at the reader's pointer. `item` may be NULL. */
void origin_note(struct reader *reader, const struct pointer *made, const char *item);

/* Of what is at the reader's pointer. The texts are kept. */
struct pointer_origin origin_find(struct reader *reader);

/* Each refuses a total that is past its limit. */
bool check_layer_count(struct reader *reader, size_t count);
bool check_group_depth(struct reader *reader, int depth);
bool check_text_nbytes(struct reader *reader, size_t nbytes);

/* Counts bytes against max-scene. */
bool charge_scene(struct reader *reader, size_t nbytes);

#define refuse(reader, ...) fail((reader)->error, STATUS_BAD_SCENE, __VA_ARGS__)
