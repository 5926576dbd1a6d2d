#include "server/source/bucket.h"

#include <string.h>

#include "server/source/xml.h"

static void add_parameter(GString *url, const char *name, const char *start, const char *end)
{
    g_string_append_printf(url, "%s%s=", url->str[url->len - 1] == '?' ? "" : "&", name);
    g_string_append_uri_escaped(url, start, NULL, FALSE);
    g_string_append_uri_escaped(url, end, NULL, FALSE);
}

/* A query is signed as it is written, so this one is in SigV4's order and encoding. */
char *bucket_listing_url(const struct mount *mount, const struct bucket_query *query)
{
    GString *url = g_string_append_c(g_string_new(mount->bucket_url), '?');
    if (query->token)
        add_parameter(url, "continuation-token", query->token, "");
    if (!query->is_recursive)
        add_parameter(url, "delimiter", "/", "");
    add_parameter(url, "encoding-type", "url", "");
    g_string_append_printf(url, "&list-type=2&max-keys=%d", query->limit);
    if (mount->prefix[0] || query->directory[0])
        add_parameter(url, "prefix", mount->prefix, query->directory);
    if (query->after[0] && !query->token)
        add_parameter(url, "start-after", mount->prefix, query->after);
    return g_string_free(url, FALSE);
}

struct listing_reader {
    struct bucket_listing *listing;
    struct bucket_entry entry;
    bool is_listing, is_encoded;
};

static void replace(char **text, const char *value)
{
    g_free(*text);
    *text = *value ? g_strdup(value) : NULL;
}

static void read_member(struct bucket_entry *entry, const char *name, const char *text)
{
    if (strcmp(name, "Key") == 0 || strcmp(name, "Prefix") == 0)
        replace(&entry->path, text);
    else if (strcmp(name, "Size") == 0)
        entry->nbytes = g_ascii_strtoull(text, NULL, 10);
    else if (strcmp(name, "ETag") == 0 || strcmp(name, "LastModified") == 0)
        entry->version ^= cache_hash_content(text, strlen(text));
}

static bool is_entry(const char *name)
{
    return strcmp(name, "Contents") == 0 || strcmp(name, "CommonPrefixes") == 0;
}

static void read_element(void *context, const char *parent, const char *name, const char *text)
{
    struct listing_reader *reader = context;
    if (is_entry(parent)) {
        read_member(&reader->entry, name, text);
    } else if (is_entry(name) && reader->entry.path) {
        g_array_append_val(reader->listing->entries, reader->entry);
        reader->entry = (struct bucket_entry){0};
    } else if (strcmp(name, "NextContinuationToken") == 0) {
        replace(&reader->listing->token, text);
    }
    reader->is_encoded |= strcmp(name, "EncodingType") == 0 && strcmp(text, "url") == 0;
    reader->is_listing |= strcmp(name, "ListBucketResult") == 0;
}

/* A key that is not under the prefix, or cannot be named in JSON, is left empty. */
static void turn_key_into_path(const struct mount *mount, bool is_encoded, struct bucket_entry *entry)
{
    g_autofree char *key = entry->path;
    g_autofree char *plain =
        is_encoded ? g_uri_unescape_string(g_strdelimit(key, "+", ' '), NULL) : g_strdup(key);
    bool is_usable = plain && g_str_has_prefix(plain, mount->prefix) && g_utf8_validate(plain, -1, NULL);
    entry->path = g_strdup(is_usable ? plain + strlen(mount->prefix) : "");
}

static int compare_entries(const void *a, const void *b)
{
    return strcmp(((const struct bucket_entry *)a)->path, ((const struct bucket_entry *)b)->path);
}

bool bucket_read_listing(const struct mount *mount, const struct blob *reply, struct bucket_listing *listing,
                         struct error *error)
{
    *listing = (struct bucket_listing){g_array_new(FALSE, FALSE, sizeof(struct bucket_entry)), NULL};
    struct listing_reader reader = {.listing = listing};
    bool is_whole = xml_visit(reply, read_element, &reader);
    g_free(reader.entry.path);
    if (!is_whole || !reader.is_listing)
        return fail(error, STATUS_FETCH_FAILED,
                    "The origin of the mount \"%.60s\" did not answer with a listing.", mount->name);
    for (unsigned i = 0; i < listing->entries->len; i++)
        turn_key_into_path(mount, reader.is_encoded,
                           &g_array_index(listing->entries, struct bucket_entry, i));
    g_array_sort(listing->entries, compare_entries);
    return true;
}

void bucket_listing_free(struct bucket_listing *listing)
{
    for (unsigned i = 0; i < listing->entries->len; i++)
        g_free(g_array_index(listing->entries, struct bucket_entry, i).path);
    g_array_unref(listing->entries);
    g_free(listing->token);
}
