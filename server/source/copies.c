/* A name leads to a small record, and that to the bytes by their digest, so that a 304 copies no bytes. */
#include "server/source/copies.h"

#include <string.h>

#include "core/runtime/buffer.h"

struct record {
    struct freshness freshness;
    uint8_t digest[DIGEST_NBYTES];
};

/* Labels have no padding, since the cache compares their bytes. */
struct record_label {
    char kind[8];
    const struct mount *mount;
};
struct bytes_label {
    char kind[8];
    uint8_t digest[DIGEST_NBYTES];
};

static struct cache_key key_of_record(struct remote_name name, struct record_label *label)
{
    *label = (struct record_label){"url", name.mount};
    size_t length = strlen(name.url);
    return (struct cache_key){label, name.url, sizeof *label, length, cache_hash_content(name.url, length)};
}

static struct cache_key key_of_bytes(const uint8_t digest[DIGEST_NBYTES], struct bytes_label *label)
{
    *label = (struct bytes_label){.kind = "fetched"};
    memcpy(label->digest, digest, DIGEST_NBYTES);
    return (struct cache_key){.label = label, .label_nbytes = sizeof *label};
}

static struct cache_entry *find_record(struct cache *cache, struct remote_name name)
{
    struct record_label label;
    struct cache_key key = key_of_record(name, &label);
    return cache ? cache_find(cache, &key) : NULL;
}

struct copy copy_find(struct cache *cache, struct remote_name name)
{
    struct cache_entry *entry = find_record(cache, name);
    if (!entry)
        return (struct copy){0};
    const struct record *record = cache_value(entry);
    struct bytes_label label;
    struct cache_key key = key_of_bytes(record->digest, &label);
    struct cache_entry *bytes = cache_find(cache, &key);
    struct copy copy = {{bytes ? cache_value(bytes) : NULL, bytes}, record->freshness};
    cache_let_go(entry, false);
    return copy;
}

bool copy_is_fresh(const struct copy *copy)
{
    return copy->file.blob && seconds_now() < copy->freshness.received_at + copy->freshness.lifetime;
}

static void keep_bytes(struct cache *cache, struct held_blob *file, size_t capacity)
{
    struct blob *blob = (struct blob *)file->blob;
    blob_set_digest(blob);
    struct bytes_label label;
    struct cache_key key = key_of_bytes(blob->digest, &label);
    struct cache_entry *entry;
    enum cache_answer answer = cache_look_up(cache, &key, &entry);
    if (answer == CACHE_CLAIMED)
        cache_fill(entry, blob, sizeof *blob + capacity);
    else if (answer == CACHE_HIT)
        buffer_release(blob);
    else
        cache_let_go(entry, false);
    if (answer == CACHE_CLAIMED || answer == CACHE_HIT)
        *file = (struct held_blob){cache_value(entry), entry};
}

void copy_keep(struct cache *cache, struct remote_name name, struct copy *copy, size_t capacity)
{
    bool allowed = cache && freshness_allows_a_copy(&copy->freshness);
    if (allowed && !copy->file.entry && cache_would_keep(cache, capacity))
        keep_bytes(cache, &copy->file, capacity);
    struct record *record = allowed && copy->file.entry ? buffer_acquire(sizeof *record) : NULL;
    if (!record) {
        copy_forget(cache, name);
        return;
    }
    record->freshness = copy->freshness;
    memcpy(record->digest, copy->file.blob->digest, DIGEST_NBYTES);
    struct record_label label;
    struct cache_key key = key_of_record(name, &label);
    cache_let_go(cache_put(cache, &key, record, sizeof *record), false);
}

void copy_forget(struct cache *cache, struct remote_name name)
{
    struct cache_entry *entry = find_record(cache, name);
    if (entry)
        cache_forget(entry);
    cache_let_go(entry, false);
}
