#include "server/routes/folders.h"

#include <string.h>
#include <time.h>

#include <glib.h>

#include "core/simd/isa.h"
#include "server/template/template.h"

enum { DEFAULT_PAGE_LIMIT = 200, MAX_PAGE_LIMIT = 1000, HTTP_NOT_MODIFIED = 304 };

static bool read_page_parameter(const struct parameter *parameter, struct page *page, struct error *error)
{
    const char *name = parameter->name;
    guint64 limit;
    if (strcasecmp(name, "folder") == 0)
        page->directory = parameter->value;
    else if (strcasecmp(name, "after") == 0)
        page->after = parameter->value;
    else if (strcasecmp(name, "limit") != 0)
        return fail(error, STATUS_BAD_SCENE,
                    "The listing has no \"%.60s\"; it takes folder, after and limit.", name);
    else if (g_ascii_string_to_unsigned(parameter->value, 10, 1, MAX_PAGE_LIMIT, &limit, NULL))
        page->limit = (int)limit;
    else
        return fail(error, STATUS_BAD_SCENE, "The limit must be a whole number from 1 to %d.",
                    MAX_PAGE_LIMIT);
    return true;
}

static bool add_entry(void *entries, const struct listed *listed, struct error *error)
{
    json_t *entry = listed->is_folder ? json_pack("{ss ss}", "path", listed->path, "type", "folder")
                                      : json_pack("{ss ss sI}", "path", listed->path, "type", "file", "bytes",
                                                  (json_int_t)listed->nbytes);
    return json_array_append_new(entries, entry) == 0 || fail_memory(error);
}

bool list_assets(struct request *request, struct error *error)
{
    struct page page = {.directory = "", .after = "", .limit = DEFAULT_PAGE_LIMIT, .visit = add_entry};
    for (int i = 0; i < request->query_count; i++)
        if (!read_page_parameter(&request->query[i], &page, error))
            return false;

    json_auto_t *entries = json_array();
    if (!(page.context = entries))
        return fail_memory(error);
    if (!sources_list_assets(request->service->sources, &page, &request->deadline, error))
        return false;
    json_t *last = page.has_more ? json_array_get(entries, json_array_size(entries) - 1) : NULL;
    reply_header(&request->reply, "Cache-Control", "no-store");
    return reply_json(&request->reply,
                      json_pack("{sO sO?}", "entries", entries, "next", json_object_get(last, "path")),
                      error);
}

bool prepare_asset(struct request *request, struct error *error)
{
    return parse_asset_query(request->subpath, request->query, request->query_count,
                             &request->service->settings->scene_limits, &request->parsed, error);
}

bool prepare_preview(struct request *request, struct error *error)
{
    return parse_preview_query(request->subpath, request->query, request->query_count,
                               &request->service->settings->scene_limits, &request->parsed, error);
}

/* Leaves the template's digest in request->context. */
bool prepare_template(struct request *request, struct error *error)
{
    if (!(request->context = arena_allocate(&request->arena, DIGEST_NBYTES)))
        return fail_memory(error);
    struct held_blob template;
    if (!sources_read_template(request->service->sources, request->subpath, &request->deadline, &template,
                               error))
        return false;
    blob_get_digest(template.blob, request->context);

    bool parsed =
        parse_template(template.blob->bytes, template.blob->nbytes, request->query, request->query_count,
                       request->body, &request->service->settings->scene_limits, &request->parsed, error);
    blob_let_go(&template);
    return parsed;
}

static void extend_with_text(uint8_t digest[DIGEST_NBYTES], const char *text)
{
    digest_extend(digest, text, strlen(text));
}

struct entity_tag {
    char text[32];
};

/* A strong tag promises the same bytes, and those may differ between versions and instruction sets. */
static struct entity_tag tag_picture(const struct request *request)
{
    uint8_t digest[DIGEST_NBYTES] = {0};
    if (request->loading)
        loading_digest(request->loading, digest);
    digest_extend(digest, request->context, request->context ? DIGEST_NBYTES : 0);
    extend_with_text(digest, BLENDD_VERSION);
    extend_with_text(digest, isa_names[isa_chosen()]);
    const struct output *output = &request->parsed.scene.output;
    extend_with_text(digest, output->automatic_format && output->accepts_webp ? "webp" : "");
    extend_with_text(digest, request->path);
    for (int i = 0; i < request->query_count; i++) {
        extend_with_text(digest, request->query[i].name);
        extend_with_text(digest, request->query[i].value);
    }

    enum { KEPT_NBYTES = 18 }; /* Whole base64 groups. */
    g_autofree char *encoded = g_base64_encode(digest, KEPT_NBYTES);
    struct entity_tag tag;
    snprintf(tag.text, sizeof tag.text, "\"%s\"", encoded);
    return tag;
}

static void add_cache_control(struct request *request)
{
    int64_t seconds = (int64_t)(request->parsed.has_max_age ? request->parsed.max_age
                                                            : request->service->settings->max_age);
    if (request->expires) {
        /* The clock's second has partly gone by. */
        int64_t left = request->expires - time(NULL) - 1;
        seconds = CLAMP(left, 0, seconds);
    }
    reply_header(&request->reply, "Cache-Control", "%s, max-age=%lld",
                 request->credential == CREDENTIAL_BEARER ? "private" : "public", (long long)seconds);
}

bool revalidate_picture(struct request *request, struct error *error)
{
    (void)error;
    struct entity_tag tag = tag_picture(request);
    reply_header(&request->reply, "ETag", "%s", tag.text);
    add_cache_control(request);
    /* Tags are quoted, so a search finds this one in any list, weakened by a proxy or not. */
    const char *held = request_header(request, "If-None-Match");
    if (held && (strstr(held, tag.text) || strcmp(held, "*") == 0))
        request->reply.status = HTTP_NOT_MODIFIED;
    return true;
}
