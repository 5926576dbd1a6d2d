#include "server/scene/reader.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "core/runtime/numbers.h"

/* The densest real scene takes under 30 times its size as a tree; a flood of empty objects takes 80. */
enum { SCRATCH_PER_SCENE_BYTE = 40, SCRATCH_ALLOWANCE = 1 << 20 };

static _Thread_local struct reader *running;

static void *allocate_json(size_t nbytes)
{
    return running ? scratch(running, nbytes) : malloc(nbytes);
}

static void free_json(void *memory)
{
    if (!running)
        free(memory);
}

void readers_start(void)
{
    json_object_seed(0);
    json_set_alloc_funcs(allocate_json, free_json);
}

static void blame_origin(struct reader *reader)
{
    if (reader->error->status == STATUS_MALFORMED || reader->error->status == STATUS_NO_MEMORY)
        return;
    struct pointer_origin origin = origin_find(reader);
    fail_at(reader->error, origin.pointer, origin.name);
}

/* Blaming may run out of memory too, and is then not tried again. */
static bool run_guarded(struct reader *reader, bool (*work)(struct reader *, const void *), const void *job)
{
    if (!setjmp(reader->out_of_memory)) {
        reader->entries = json_object();
        reader->addresses = json_object();
        if (work(reader, job))
            return true;
    }
    blame_origin(reader);
    return false;
}

bool reader_run(bool (*work)(struct reader *reader, const void *job), const void *job,
                const struct scene_limits *limits, struct parsed_scene *parsed, struct error *error)
{
    *parsed = (struct parsed_scene){.scene = default_scene};
    struct reader reader = {
        .limits = limits, .parsed = parsed, .error = error, .payloads_end = &reader.payloads};
    running = &reader;
    bool done = run_guarded(&reader, work, job);
    running = NULL;

    arena_free(&reader.scratch);
    return done;
}

static void *allocate(struct reader *reader, struct arena *arena, size_t nbytes)
{
    void *memory = arena_allocate(arena, nbytes);
    if (!memory) {
        fail_memory(reader->error);
        longjmp(reader->out_of_memory, 1);
    }
    return memory;
}

void *keep(struct reader *reader, size_t nbytes)
{
    return allocate(reader, &reader->parsed->arena, nbytes);
}

char *keep_copy(struct reader *reader, const void *bytes, size_t nbytes)
{
    return memcpy(keep(reader, nbytes + 1), bytes, nbytes);
}

void *scratch(struct reader *reader, size_t nbytes)
{
    reader->scratch_nbytes += nbytes;
    if (reader->scratch_nbytes > SCRATCH_ALLOWANCE &&
        (reader->scratch_nbytes - SCRATCH_ALLOWANCE) / SCRATCH_PER_SCENE_BYTE > reader->limits->max_scene) {
        fail_limit(reader->error, "max-scene",
                   "The scene has more values than a scene of %zu bytes may have.",
                   reader->limits->max_scene);
        longjmp(reader->out_of_memory, 1);
    }
    return allocate(reader, &reader->scratch, nbytes);
}

char *scratch_print(struct reader *reader, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    size_t nbytes = (size_t)vsnprintf(NULL, 0, format, arguments) + 1;
    va_end(arguments);

    char *text = scratch(reader, nbytes);
    va_start(arguments, format);
    vsnprintf(text, nbytes, format, arguments);
    va_end(arguments);
    return text;
}

void map_put(json_t *map, const char *name, void *item)
{
    json_object_set_new_nocheck(map, name, json_stringn_nocheck((const char *)&item, sizeof item));
}

void *map_get(const json_t *map, const char *name)
{
    void *item = NULL;
    const json_t *boxed = json_object_get(map, name);
    if (boxed)
        memcpy(&item, json_string_value(boxed), sizeof item);
    return item;
}

size_t pointer_append(struct pointer *pointer, const char *key)
{
    char *text = pointer->text;
    size_t outer = pointer->length, length = outer, last = sizeof pointer->text - 2;
    if (length < last)
        text[length++] = '/';
    for (; *key && length < last; key++) {
        bool escaped = *key == '~' || *key == '/';
        if (escaped)
            text[length++] = '~';
        text[length++] = !escaped ? *key : *key == '~' ? '0' : '1';
    }
    pointer_cut(pointer, length);
    return outer;
}

size_t pointer_append_index(struct pointer *pointer, size_t index)
{
    char digits[24] = "", *first = digits + sizeof digits - 1;
    do
        *--first = (char)('0' + index % 10);
    while (index /= 10);
    return pointer_append(pointer, first);
}

void pointer_cut(struct pointer *pointer, size_t length)
{
    pointer->length = length;
    pointer->text[length] = '\0';
}

size_t pointer_enter(struct reader *reader, const char *key)
{
    return pointer_append(&reader->pointer, key);
}

size_t pointer_enter_index(struct reader *reader, size_t index)
{
    return pointer_append_index(&reader->pointer, index);
}

void pointer_leave(struct reader *reader, size_t outer)
{
    pointer_cut(&reader->pointer, outer);
}

void origin_note(struct reader *reader, const struct pointer *made, const char *item)
{
    struct pointer_origin *origin = scratch(reader, sizeof *origin);
    origin->pointer =
        memcpy(scratch(reader, reader->pointer.length + 1), reader->pointer.text, reader->pointer.length);
    origin->name = item;
    if (!reader->origins)
        reader->origins = json_object();
    map_put(reader->origins, made->text, origin);
}

static const char *keep_joined(struct reader *reader, const char *first, const char *between,
                               const char *last)
{
    char *text = keep(reader, strlen(first) + strlen(between) + strlen(last) + 1);
    stpcpy(stpcpy(stpcpy(text, first), between), last);
    return text;
}

/* That of the longest start of the reader's pointer that has one, whose length is *length; or NULL. */
static const struct pointer_origin *nearest_origin(const struct reader *reader, size_t *length)
{
    if (!reader->is_expanded || !reader->origins)
        return NULL;
    struct pointer start = reader->pointer;
    for (; start.length > 0; pointer_cut(&start, (size_t)(strrchr(start.text, '/') - start.text))) {
        const struct pointer_origin *origin = map_get(reader->origins, start.text);
        *length = start.length;
        if (origin)
            return origin;
    }
    return NULL;
}

struct pointer_origin origin_find(struct reader *reader)
{
    size_t length = 0;
    const struct pointer_origin *nearest = nearest_origin(reader, &length);
    const char *name = reader->layer_name, *item = nearest ? nearest->name : NULL;
    return (struct pointer_origin){
        nearest ? keep_joined(reader, nearest->pointer, "", reader->pointer.text + length)
                : keep_copy(reader, reader->pointer.text, reader->pointer.length),
        name || item ? keep_joined(reader, name ? name : "", name && item ? ", " : "", item ? item : "")
                     : NULL};
}

bool check_layer_count(struct reader *reader, size_t count)
{
    int most = reader->limits->max_layers;
    return count <= (size_t)most ||
           fail_limit(reader->error, "max-layers",
                      "A scene may have at most %d layers, counted through its groups.", most);
}

bool check_group_depth(struct reader *reader, int depth)
{
    int most = reader->limits->max_depth;
    return depth <= most || fail_limit(reader->error, "max-depth", "Groups may nest at most %d deep.", most);
}

bool check_text_nbytes(struct reader *reader, size_t nbytes)
{
    size_t most = reader->limits->max_text;
    return nbytes <= most ||
           fail_limit(reader->error, "max-text", "A scene's text may have at most %zu bytes in all.", most);
}

bool charge_scene(struct reader *reader, size_t nbytes)
{
    reader->scene_nbytes += nbytes;
    if (reader->scene_nbytes > reader->limits->max_scene)
        return fail_limit(reader->error, "max-scene",
                          "The scene, without its image payloads, may have at most %zu bytes.",
                          reader->limits->max_scene);
    return true;
}
