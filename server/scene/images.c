#include "server/scene/images.h"

#include <string.h>

#include "core/codec/confined/markup.h"
#include "server/scene/atlas.h"
#include "server/scene/document.h"
#include "server/wire/base64.h"

/* Of fallbacks, and of the refs between them. */
enum { MAX_SOURCE_DEPTH = 8 };

struct image {
    struct source source; /* First, so that a layer's source leads back here. */
    enum reference_kind kind;
    const char *address, *layer_name;
    struct atlas *atlas; /* Or NULL. With one, the address is the sprite's name. */
    struct image *fallback;
    int depth;
    bool listed;
};

struct named_image {
    json_t *value;       /* NULL for an upload. */
    const char *key;     /* How the scene spelt "images". */
    struct image *image; /* Once it has been read. */
    bool used;
};

struct payload {
    struct base64 text;
    struct source *source;
    const char *layer_name;
    struct payload *next;
};

static struct image *new_image(struct reader *reader, enum reference_kind kind)
{
    struct image *image = keep(reader, sizeof *image);
    image->kind = kind;
    struct pointer_origin origin = origin_find(reader);
    image->source.pointer = origin.pointer;
    image->layer_name = origin.name;
    return image;
}

/* Decoding waits, so that a wrong scene costs little and its errors can be found in unspoilt text. */
static struct image *new_payload(struct reader *reader, struct base64 text)
{
    struct image *image = new_image(reader, REFERENCE_INLINE);
    struct payload *payload = scratch(reader, sizeof *payload);
    *payload = (struct payload){.text = text, .source = &image->source, .layer_name = image->layer_name};
    *reader->payloads_end = payload;
    reader->payloads_end = &payload->next;
    return image;
}

static bool read_source(struct reader *reader, const struct key *key, json_t *value, void *field);
static const struct type source_type = {.read = read_source, .schema = SCHEMA_OF("Image"), .raw = true};

static bool read_entry(struct reader *reader, const char *name, struct named_image *entry)
{
    if (entry->image)
        return true;
    struct pointer user = reader->pointer;
    pointer_leave(reader, 0);
    pointer_enter(reader, entry->key);
    pointer_enter(reader, name);
    if (!read_source(reader, &(struct key){.name = name}, entry->value, &entry->image))
        return false;
    reader->pointer = user;
    return true;
}

static bool use_entry(struct reader *reader, const char *name, struct image **image)
{
    struct named_image *entry = map_get(reader->entries, name);
    if (entry) {
        entry->used = true;
        bool done = read_entry(reader, name, entry);
        *image = entry->image;
        return done;
    }
    struct guess guess = {.text = scratch_print(reader, "%.60s", name)};
    for (void *at = json_object_iter(reader->entries); at; at = json_object_iter_next(reader->entries, at))
        guess_consider(&guess, json_object_iter_key(at));
    if (guess.nearest)
        return refuse(reader, "No image is named \"%s\"; did you mean \"%.60s\"?", guess.text, guess.nearest);
    return refuse(reader, "No image is named \"%s\"; add it to \"images\", or upload a part of that name.",
                  guess.text);
}

static bool read_payload(struct reader *reader, json_t *value, struct image **image)
{
    struct long_string *string = long_string_of(value);
    if (string) {
        if (!string->image)
            string->image = new_payload(reader, (struct base64){string->raw.text, string->raw.nbytes, true});
        *image = string->image;
        return true;
    }
    value = plain_value(reader, value);
    if (!value)
        return false;
    if (map_get(reader->entries, json_string_value(value)))
        return refuse(reader, "A string here is base64; an image's name is written {\"ref\": \"%.60s\"}.",
                      json_string_value(value));
    size_t nbytes = json_string_length(value);
    uint8_t *copy = (uint8_t *)keep_copy(reader, json_string_value(value), nbytes);
    *image = new_payload(reader, (struct base64){copy, nbytes, false});
    return true;
}

struct named_source {
    const char *ref, *asset, *url, *svg, *atlas, *sprite;
    struct image *fallback;
};

static bool read_address(struct reader *reader, const struct key *key, json_t *value, void *field)
{
    bool url = key->offset == offsetof(struct named_source, url);
    *(const char **)field = json_string_value(value);
    return json_is_string(value) || refuse_value(reader, key, value, url ? "a URL" : "a file's path");
}
static const struct type address_type = {.read = read_address, .schema = "{'type':'string'}"};

static const struct key source_keys[] = {
    {"ref", &string_type, FIELD(struct named_source, ref),
     .help = "An entry of `images`, or an uploaded part."},
    {"asset", &address_type, FIELD(struct named_source, asset), .help = "A file under the assets folder."},
    {"url", &address_type, FIELD(struct named_source, url), .help = "Fetched, if its origin is allowed."},
    {"svg", &string_type, FIELD(struct named_source, svg),
     .help = "SVG markup. A template's values are escaped in it."},
    {"atlas", &address_type, FIELD(struct named_source, atlas),
     .help = "A TexturePacker or Aseprite JSON sheet among the assets."},
    {"sprite", &string_type, FIELD(struct named_source, sprite),
     .help = "Its name in the atlas; with *, all that match, as an animation."},
    {"fallback", &source_type, .offset = offsetof(struct named_source, fallback),
     .help = "Stands in for an asset or URL that cannot be had."},
};
const struct object source_object = {"Source", "an image source", KEYS(source_keys), .choice_count = 5};

static bool refuse_depth(struct reader *reader)
{
    return refuse(reader, "Fallbacks and refs may go at most %d deep, and not in a circle.",
                  MAX_SOURCE_DEPTH);
}

static bool use_address(struct reader *reader, const struct named_source *named, const char *address,
                        struct image **image)
{
    enum reference_kind kind = named->url ? REFERENCE_URL : REFERENCE_ASSET;
    const char *identity = scratch_print(reader, "%d %p %s", kind, (void *)named->fallback, address);
    *image = map_get(reader->addresses, identity);
    if (*image)
        return true;
    struct image *fresh = *image = new_image(reader, kind);
    fresh->address = keep_copy(reader, address, strlen(address));
    fresh->fallback = named->fallback;
    fresh->depth = named->fallback ? named->fallback->depth + 1 : 0;
    map_put(reader->addresses, identity, fresh);
    return fresh->depth <= MAX_SOURCE_DEPTH || refuse_depth(reader);
}

static bool use_markup(struct reader *reader, const char *markup, struct image **image)
{
    size_t nbytes = strlen(markup);
    if (!find_svg_root(markup, nbytes).name)
        return refuse(reader, "\"svg\" must be markup whose root is an <svg> element.");
    *image = new_image(reader, REFERENCE_INLINE);
    (*image)->source.bytes = (const uint8_t *)keep_copy(reader, markup, nbytes);
    (*image)->source.nbytes = nbytes;
    return true;
}

static bool use_sprite(struct reader *reader, const struct named_source *named, struct image **image)
{
    *image = new_image(reader, REFERENCE_ASSET);
    (*image)->atlas = atlas_at(reader, named->atlas);
    (*image)->address = named->sprite;
    return true;
}

static bool check_source_keys(struct reader *reader, json_t *value, const struct named_source *named)
{
    const char *address = named->url ? named->url : named->asset;
    if (!address && named->fallback && enter_member(reader, value, "fallback"))
        return refuse(reader, "\"fallback\" goes with \"asset\" or \"url\", not with \"%s\".",
                      named->ref   ? "ref"
                      : named->svg ? "svg"
                                   : "atlas");
    if (named->fallback && named->fallback->atlas && enter_member(reader, value, "fallback"))
        return refuse(reader, "A sprite cannot be a \"fallback\".");
    if (!named->atlas != !named->sprite)
        return refuse(reader, "\"atlas\" and \"sprite\" go together: a sheet's path, and a name in it.");
    if (address && !*address && !named->fallback && enter_member(reader, value, named->url ? "url" : "asset"))
        return refuse(reader, "This is empty; give %s, or a \"fallback\".",
                      named->url ? "a URL" : "a file's path");
    return true;
}

static bool read_source(struct reader *reader, const struct key *key, json_t *value, void *field)
{
    if (json_is_string(value))
        return read_payload(reader, value, field);
    if (!json_is_object(value))
        return refuse_value(
            reader, key, value,
            "base64, a data: URI, or an object with \"ref\", \"asset\", \"url\", \"svg\" or \"atlas\"");
    if (reader->source_depth++ > MAX_SOURCE_DEPTH)
        return refuse_depth(reader);
    struct named_source named = {0};
    if (!read_object(reader, &source_object, value, &named, NULL) ||
        !check_source_keys(reader, value, &named))
        return false;
    const char *address = named.url ? named.url : named.asset;
    bool done = address       ? use_address(reader, &named, address, field)
                : named.atlas ? use_sprite(reader, &named, field)
                : named.svg   ? use_markup(reader, named.svg, field)
                              : use_entry(reader, named.ref, field);
    reader->source_depth--;
    return done;
}

static bool read_image(struct reader *reader, const struct key *key, json_t *value, void *field)
{
    struct image *image = NULL;
    bool done = read_source(reader, key, value, &image);
    *(const struct source **)field = (const struct source *)image;
    return done;
}
const struct type image_type = {.read = read_image, .schema = SCHEMA_OF("Image"), .raw = true};

static bool read_unused_entries(struct reader *reader, const struct key *key, json_t *value, void *field)
{
    (void)field;
    if (!json_is_object(value))
        return refuse_value(reader, key, value, "an object of names and their images");
    for (void *member = json_object_iter(value); member; member = json_object_iter_next(value, member)) {
        const char *name = json_object_iter_key(member);
        struct named_image *entry = map_get(reader->entries, name);
        if (entry && !read_entry(reader, name, entry))
            return false;
    }
    return true;
}
const struct type images_type = {.read = read_unused_entries,
                                 .schema = "{'type':'object','additionalProperties':" SCHEMA_OF("Image") "}"};

static bool refuse_repeated(struct reader *reader, const char *name)
{
    pointer_enter(reader, name);
    return refuse(reader, "Two images are named \"%.60s\"; give each its own name.", name);
}

bool images_add_upload(struct reader *reader, const struct part *part)
{
    size_t outer = pointer_enter(reader, "images");
    if (map_get(reader->entries, part->name))
        return refuse_repeated(reader, part->name);
    pointer_enter(reader, part->name);
    struct named_image *entry = scratch(reader, sizeof *entry);
    if (part->base64 || (part->nbytes >= 5 && memcmp(part->bytes, "data:", 5) == 0)) {
        entry->image = new_payload(reader, (struct base64){part->bytes, part->nbytes, false});
    } else {
        entry->image = new_image(reader, REFERENCE_INLINE);
        entry->image->source.bytes = part->bytes;
        entry->image->source.nbytes = part->nbytes;
    }
    map_put(reader->entries, part->name, entry);
    pointer_leave(reader, outer);
    return true;
}

bool images_declare(struct reader *reader, json_t *scene)
{
    json_t *images = enter_member(reader, scene, "images");
    const char *key = images ? scratch_print(reader, "%s", reader->pointer.text + 1) : NULL;
    for (void *member = json_object_iter(images); member; member = json_object_iter_next(images, member)) {
        const char *name = json_object_iter_key(member);
        json_t *value = json_object_iter_value(member);
        struct named_image *upload = map_get(reader->entries, name);
        if (json_is_null(value))
            continue;
        if (upload)
            return refuse_repeated(reader, name);
        struct named_image *entry = scratch(reader, sizeof *entry);
        *entry = (struct named_image){.value = value, .key = key};
        map_put(reader->entries, name, entry);
    }
    pointer_leave(reader, 0);
    return true;
}

bool images_entry_is_used(const struct reader *reader, const char *name)
{
    const struct named_image *entry = map_get(reader->entries, name);
    return entry && entry->used;
}

/* A fallback has a source of its own, since it is loaded apart from any other use of the same file. */
static struct reference *new_reference(struct reader *reader, const struct image *image,
                                       struct source *source)
{
    struct reference *reference = keep(reader, sizeof *reference);
    *reference = (struct reference){
        .kind = image->kind, .address = image->address, .layer_name = image->layer_name, .source = source};
    if (image->fallback) {
        struct source *own = keep(reader, sizeof *own);
        *own = (struct source){.pointer = image->fallback->source.pointer};
        if (image->fallback->kind == REFERENCE_INLINE)
            *own = image->fallback->source;
        reference->fallback = new_reference(reader, image->fallback, own);
    }
    return reference;
}

/* Returns the new end of the list. */
static struct reference **list_references(struct reader *reader, struct layer_list list,
                                          struct reference **end)
{
    for (int i = 0; i < list.count; i++) {
        const struct layer *layer = &list.layers[i];
        if (!layer->visible)
            continue;
        struct image *images[] = {(struct image *)layer->image, (struct image *)layer->mask.image};
        for (int j = 0; j < 2; j++) {
            if (!images[j] || images[j]->kind == REFERENCE_INLINE || images[j]->listed)
                continue;
            images[j]->listed = true;
            if (images[j]->atlas) {
                end = atlas_request(reader, images[j]->atlas, images[j]->address, &images[j]->source, end);
                continue;
            }
            *end = new_reference(reader, images[j], &images[j]->source);
            end = &(*end)->next;
        }
        end = list_references(reader, layer->group, end);
    }
    return end;
}

bool images_finish(struct reader *reader)
{
    for (struct payload *payload = reader->payloads; payload; payload = payload->next) {
        payload->source->bytes = payload->text.bytes;
        if (!base64_decode(payload->text, &payload->source->nbytes, reader->error))
            return fail_at(reader->error, payload->source->pointer, payload->layer_name);
    }
    list_references(reader, reader->parsed->scene.stack, &reader->parsed->references);
    return true;
}
