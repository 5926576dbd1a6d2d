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

static bool run_guarded(struct reader *reader, bool (*work)(struct reader *, const void *), const void *job)
{
    if (setjmp(reader->out_of_memory))
        return false;
    reader->entries = json_object();
    reader->addresses = json_object();
    return work(reader, job);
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
    if (!done && error->status != STATUS_MALFORMED && error->status != STATUS_NO_MEMORY)
        fail_at(error, reader.pointer.text, reader.layer_name);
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

size_t pointer_enter(struct reader *reader, const char *key)
{
    char *text = reader->pointer.text;
    size_t outer = reader->pointer.length, length = outer, last = sizeof reader->pointer.text - 2;
    if (length < last)
        text[length++] = '/';
    for (; *key && length < last; key++) {
        bool escaped = *key == '~' || *key == '/';
        if (escaped)
            text[length++] = '~';
        text[length++] = !escaped ? *key : *key == '~' ? '0' : '1';
    }
    pointer_leave(reader, length);
    return outer;
}

size_t pointer_enter_index(struct reader *reader, size_t index)
{
    char digits[24];
    snprintf(digits, sizeof digits, "%zu", index);
    return pointer_enter(reader, digits);
}

void pointer_leave(struct reader *reader, size_t outer)
{
    reader->pointer.length = outer;
    reader->pointer.text[outer] = '\0';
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
