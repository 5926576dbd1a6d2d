#include "server/scene/atlas.h"

#include <stdlib.h>
#include <string.h>

#include <glib.h>

#include "core/runtime/names.h"

struct wish {
    const char *name;
    struct source *source;
    struct wish *next;
};

struct atlas {
    struct reference text, sheet;
    struct source text_source, sheet_source;
    struct wish *wishes;
    struct scene_limits limits;
    struct arena *arena; /* The scene's. */
};

struct atlas_entry {
    const char *name;
    json_t *value;
};

/* The `frames` of one file. */
struct index {
    struct reader *reader;
    struct atlas *atlas;
    struct atlas_entry *entries;
    json_t *by_name;
    int count;
};

static void *keep_with_scene(const struct index *index, size_t nbytes)
{
    void *memory = arena_allocate(index->atlas->arena, nbytes);
    if (!memory)
        fail_memory(index->reader->error);
    return memory;
}

/* -1 unless it is a whole number from 0 to MAX_COORDINATE. */
static int whole_member(const json_t *object, const char *name)
{
    const json_t *member = json_object_get(object, name);
    double number = json_is_number(member) ? json_number_value(member) : -1;
    return number >= 0 && number <= MAX_COORDINATE && number == (int)number ? (int)number : -1;
}

/* A `frame` has the size that it had before it was turned. */
static bool read_sprite(const struct index *index, struct atlas_entry entry, struct sprite *sprite)
{
    const json_t *frame = json_object_get(entry.value, "frame"),
                 *whole = json_object_get(entry.value, "sourceSize"),
                 *place = json_object_get(entry.value, "spriteSourceSize");
    int x = whole_member(frame, "x"), y = whole_member(frame, "y"), width = whole_member(frame, "w"),
        height = whole_member(frame, "h");
    bool turned = json_is_true(json_object_get(entry.value, "rotated"));
    *sprite = (struct sprite){
        turned ? rect_at(x, y, height, width) : rect_at(x, y, width, height), turned, 0, 0, width, height};
    if (x < 0 || y < 0 || width < 1 || height < 1)
        return refuse(index->reader,
                      "The atlas's sprite \"%.60s\" needs a \"frame\" of whole numbers: x and y from 0, w "
                      "and h from 1.",
                      entry.name);
    if (!whole || !place)
        return true;
    sprite->left = whole_member(place, "x");
    sprite->top = whole_member(place, "y");
    sprite->width = MAX(whole_member(whole, "w"), sprite->left + width);
    sprite->height = MAX(whole_member(whole, "h"), sprite->top + height);
    return (sprite->left >= 0 && sprite->top >= 0) ||
           refuse(index->reader,
                  "The atlas's sprite \"%.60s\" needs a \"spriteSourceSize\" whose x and y are whole numbers "
                  "from 0.",
                  entry.name);
}

/* Only `*` is special, since names often have brackets. */
static bool matches(const char *pattern, const char *name)
{
    const char *after_star = NULL, *retry = NULL;
    while (*name) {
        if (*pattern == '*') {
            after_star = ++pattern;
            retry = name;
        } else if (*pattern == *name) {
            pattern++, name++;
        } else if (after_star) {
            pattern = after_star;
            name = ++retry;
        } else {
            return false;
        }
    }
    return !pattern[strspn(pattern, "*")];
}

static int compare_names(const void *a, const void *b)
{
    return strverscmp(((const struct atlas_entry *)a)->name, ((const struct atlas_entry *)b)->name);
}

static double seconds_of(struct atlas_entry entry)
{
    return MIN(json_number_value(json_object_get(entry.value, "duration")) / 1000, MAX_SECONDS);
}

/* Frames that have durations are a timeline already. A packer's order is its own, so there the names decide.
 */
static int find_entries(const struct index *index, const char *name, struct atlas_entry *found)
{
    found[0] = (struct atlas_entry){name, json_object_get(index->by_name, name)};
    if (found[0].value || !strchr(name, '*'))
        return found[0].value != NULL;
    int count = 0;
    for (int i = 0; i < index->count; i++)
        if (matches(name, index->entries[i].name))
            found[count++] = index->entries[i];
    if (count > 1 && seconds_of(found[0]) <= 0)
        qsort(found, (size_t)count, sizeof *found, compare_names);
    return count;
}

static bool refuse_name(const struct index *index, const char *name)
{
    struct guess guess = {.text = scratch_print(index->reader, "%.60s", name)};
    const char *stem = scratch_print(index->reader, "%.200s.", name), *longer = NULL;
    for (int i = 0; i < index->count; i++) {
        guess_consider(&guess, index->entries[i].name);
        longer = g_str_has_prefix(index->entries[i].name, stem) ? index->entries[i].name : longer;
    }
    bool is_near = longer || guess.nearest;
    const char *hint = longer ? longer : is_near ? guess.nearest : index->entries[0].name;
    return refuse(index->reader, "The atlas has no sprite \"%s\"; %s \"%.100s\"%s", guess.text,
                  is_near ? "did you mean" : "its first is", hint, is_near ? "?" : ".");
}

/* Many or long patterns over a large atlas are as large as a scene that listed their sprites. */
static bool charge_search(const struct index *index, const char *name)
{
    enum { USUAL_PATTERN_NBYTES = 64 };
    return !strchr(name, '*') ||
           charge_scene(index->reader, (size_t)index->count * (1 + strlen(name) / USUAL_PATTERN_NBYTES));
}

static bool grant(const struct index *index, const struct wish *wish, struct atlas_entry *found)
{
    if (!charge_search(index, wish->name))
        return false;
    int count = find_entries(index, wish->name, found);
    if (count == 0)
        return refuse_name(index, wish->name);
    if (!charge_scene(index->reader, (size_t)count * sizeof(struct sprite)))
        return false;
    struct sprite *sprites = keep_with_scene(index, (size_t)count * sizeof *sprites);
    double *seconds = keep_with_scene(index, (size_t)count * sizeof *seconds);
    for (int i = 0; i < count; i++) {
        if (!sprites || !seconds || !read_sprite(index, found[i], &sprites[i]))
            return false;
        seconds[i] = seconds_of(found[i]) >= 1.0 / MAX_FPS ? seconds_of(found[i]) : 1.0 / DEFAULT_FPS;
    }
    wish->source->sprites = sprites;
    wish->source->cel_seconds = count > 1 ? seconds : NULL;
    wish->source->cel_count = count > 1 ? count : 0;
    return true;
}

static void add_entry(struct index *index, const char *name, json_t *value)
{
    if (!name)
        return;
    index->entries[index->count++] = (struct atlas_entry){name, value};
    json_object_set_nocheck(index->by_name, name, value);
}

static bool list_entries(struct index *index, json_t *frames)
{
    index->entries =
        scratch(index->reader, (json_array_size(frames) + json_object_size(frames)) * sizeof *index->entries);
    index->by_name = json_object();
    for (size_t i = 0; i < json_array_size(frames); i++)
        add_entry(index, json_string_value(json_object_get(json_array_get(frames, i), "filename")),
                  json_array_get(frames, i));
    for (void *at = json_object_iter(frames); at; at = json_object_iter_next(frames, at))
        add_entry(index, json_object_iter_key(at), json_object_iter_value(at));
    return index->count > 0 ||
           refuse(index->reader,
                  "The atlas has no \"frames\" with names; export it as JSON (Hash) or JSON (Array).");
}

/* The image is named from the atlas's folder. Older Aseprite wrote its whole path on the artist's machine. */
static bool locate_sheet(const struct index *index, const json_t *meta)
{
    const char *name = json_string_value(json_object_get(meta, "image")), *path = index->atlas->text.address;
    if (!name || !*name)
        return refuse(index->reader, "The atlas does not name its picture in \"meta\": {\"image\"}.");
    char *image = g_strdelimit(scratch_print(index->reader, "%s", name), "\\", '/');
    if (image[0] == '/' || (image[1] == ':' && image[2] == '/'))
        image = strrchr(image, '/') + 1;
    const char *end = strrchr(path, '/') ? strrchr(path, '/') + 1 : path;
    while (g_str_has_prefix(image, "./") || (g_str_has_prefix(image, "../") && end > path)) {
        if (image[1] == '.')
            for (end--; end > path && end[-1] != '/';)
                end--;
        image = strchr(image, '/') + 1;
    }
    index->atlas->sheet.address = arena_print(index->atlas->arena, "%.*s%s", (int)(end - path), path, image);
    return index->atlas->sheet.address || fail_memory(index->reader->error);
}

/* `job` leads to the atlas. */
static bool read_atlas(struct reader *reader, const void *job)
{
    struct index index = {reader, .atlas = *(struct atlas *const *)job};
    const struct source *text = &index.atlas->text_source;
    size_t mark = text->nbytes >= 3 && memcmp(text->bytes, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
    json_error_t problem;
    json_t *root = json_loadb((const char *)text->bytes + mark, text->nbytes - mark, 0, &problem);
    if (!root)
        return refuse(reader, "The atlas must be JSON, but its line %d is not.", problem.line);
    if (!list_entries(&index, json_object_get(root, "frames")) ||
        !locate_sheet(&index, json_object_get(root, "meta")))
        return false;
    struct atlas_entry *found = scratch(reader, (size_t)index.count * sizeof *found);
    for (const struct wish *wish = index.atlas->wishes; wish; wish = wish->next)
        if (!grant(&index, wish, found))
            return fail_at(reader->error, wish->source->pointer, NULL);
    return true;
}

/* A reader is borrowed for its memory, which is bounded and may not fail under jansson. */
static bool text_loaded(void *context, struct error *error)
{
    struct atlas *atlas = context;
    struct parsed_scene unused;
    bool read = reader_run(read_atlas, &atlas, &atlas->limits, &unused, error);
    arena_free(&unused.arena);
    return read || fail_at(error, atlas->text_source.pointer, NULL);
}

static bool sheet_loaded(void *context, struct error *error)
{
    (void)error;
    const struct atlas *atlas = context;
    for (const struct wish *wish = atlas->wishes; wish; wish = wish->next) {
        wish->source->bytes = atlas->sheet_source.bytes;
        wish->source->nbytes = atlas->sheet_source.nbytes;
        wish->source->digest = atlas->sheet_source.digest;
    }
    return true;
}

struct atlas *atlas_at(struct reader *reader, const char *path)
{
    const char *identity = scratch_print(reader, "atlas %s", path);
    struct atlas *atlas = map_get(reader->addresses, identity);
    if (atlas)
        return atlas;
    atlas = keep(reader, sizeof *atlas);
    *atlas = (struct atlas){
        .text = {REFERENCE_ASSET, keep_copy(reader, path, strlen(path)), &atlas->text_source,
                 .next = &atlas->sheet, .loaded = text_loaded, .context = atlas},
        .sheet = {REFERENCE_ASSET, NULL, &atlas->sheet_source, .loaded = sheet_loaded, .context = atlas},
        .limits = *reader->limits,
        .arena = &reader->parsed->arena};
    map_put(reader->addresses, identity, atlas);
    return atlas;
}

struct reference **atlas_request(struct reader *reader, struct atlas *atlas, const char *name,
                                 struct source *source, struct reference **end)
{
    struct wish *wish = keep(reader, sizeof *wish);
    *wish = (struct wish){name, source, atlas->wishes};
    atlas->wishes = wish;
    if (wish->next)
        return end;
    atlas->text_source.pointer = atlas->sheet_source.pointer = source->pointer;
    *end = &atlas->text;
    return &atlas->sheet.next;
}
