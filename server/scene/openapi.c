#include "server/scene/openapi.h"

#include <stdlib.h>
#include <string.h>

#include "core/runtime/numbers.h"
#include "server/scene/schema.h"

#define BINARY "{'schema':{'type':'string','contentMediaType':'application/octet-stream'}}"
#define PICTURE "{'image/png':{},'image/jpeg':{},'image/webp':{}}"
#define JSON_OF(schema) "{'application/json':{'schema':" schema "}}"
#define TEXT "{'text/plain':{}}"
#define IN_PATH(name) "{'name':'" name "','in':'path','required':true,'schema':{'type':'string'}}"
#define IN_QUERY(name, type, help) \
    "{'name':'" name "','in':'query','description':'" help "','schema':{'type':'" type "'}}"
#define FORM(fields) \
    "'multipart/form-data':{'schema':{'type':'object'," fields \
    "'additionalProperties':{'contentMediaType':'application/octet-stream'}}}"
#define VALUES "{'type':'object','additionalProperties':{'type':['string','number','boolean']}}"
#define VALUES_IN_QUERY "{'name':'variables','in':'query','style':'form','explode':true,'schema':" VALUES "}"

enum { OPEN = 1, TAKES_OUTPUT = 2, REVALIDATES = 4 };

/* The texts in braces are JSON in single quotes. */
static const struct operation {
    const char *method, *path, *id, *summary;
    const char *reply;
    unsigned traits;
    const char *parameters, *body;
} operations[] = {
    {"post", "/v1/composite", "composite", "Composites a scene", PICTURE,
     .body = "{'application/json':{'schema':" SCHEMA_OF("Scene") "}," FORM(
         "'required':['scene'],'properties':{'scene':" SCHEMA_OF("Scene") "},") "}"},
    {"get", "/v1/assets", "listAssets", "Lists the assets folder, in pages", JSON_OF(SCHEMA_OF("Listing")),
     .parameters = IN_QUERY("folder", "string", "A folder beneath the assets folder.") "," IN_QUERY(
         "after", "string", "The `next` of the page before.") "," IN_QUERY("limit", "integer",
                                                                           "The most entries on a page.")},
    {"get", "/v1/assets/{path}", "renderAsset", "Renders one asset", PICTURE, TAKES_OUTPUT | REVALIDATES,
     .parameters = IN_PATH("path")},
    {"get", "/v1/preview/{path}", "previewAsset", "Shows an asset under several blends", PICTURE,
     TAKES_OUTPUT | REVALIDATES,
     .parameters = IN_PATH("path") "," IN_QUERY(
         "blends", "string",
         "Modes or ShaderLab, separated by commas.") "," IN_QUERY("source_alpha", "string",
                                                                  "`straight` or `premultiplied`.")},
    {"get", "/v1/templates/{name}", "renderTemplate", "Renders a template", PICTURE, REVALIDATES,
     .parameters = IN_PATH("name") "," VALUES_IN_QUERY},
    {"post", "/v1/templates/{name}", "postTemplate", "Renders a template with posted values and images",
     PICTURE, .parameters = IN_PATH("name"),
     .body = "{'application/json':{'schema':" VALUES "}," FORM("") "}"},
    {"post", "/v1/inspect", "inspect", "Describes an image and its alpha", JSON_OF(SCHEMA_OF("Inspection")),
     .body = "{'application/octet-stream':" BINARY "}"},
    {"get", "/v1/inspect/{path}", "inspectAsset", "Describes an asset and its alpha",
     JSON_OF(SCHEMA_OF("Inspection")), .parameters = IN_PATH("path")},
    {"get", "/v1/capabilities", "capabilities", "Lists the version, blends, formats, fonts and limits",
     .reply = JSON_OF("{'type':'object'}")},
    {"get", "/metrics", "metrics", "Gives Prometheus metrics", .reply = TEXT},
    {"get", "/healthz", "health", "Answers while the daemon lives", TEXT, .traits = OPEN},
    {"get", "/readyz", "readiness", "Answers 200 until the daemon shuts down", TEXT, .traits = OPEN},
    {"get", "/", "playground", "Serves the playground", "{'text/html':{}}", .traits = OPEN},
    {"get", "/openapi.json", "openapi", "Gives this document", JSON_OF("{'type':'object'}"), .traits = OPEN},
};

static const char frame[] =
    "{'openapi':'3.1.0',"
    "'info':{'title':'blendd','version':'" BLENDD_VERSION
    "','description':'Composites a stack of layers into an image. "
    "The schemas give the usual spellings. Keys and named values also ignore letter case, hyphens, "
    "underscores "
    "and spaces; null is an absent key; and a number or boolean may be written as a string.'},"
    "'security':[{},{'bearer':[]},{'signature':[]}],'paths':{},"
    "'components':{'securitySchemes':{'bearer':{'type':'http','scheme':'bearer'},"
    "'signature':{'type':'apiKey','in':'query','name':'sig','description':'For a GET, as its last parameter: "
    "the HMAC-SHA256 of the rest of the target, in hex. A signed `expires` is enforced.'}},"
    "'responses':{'Problem':{'description':'An "
    "error.','content':{'application/problem+json':{'schema':" SCHEMA_OF("Problem") "}}}}}}";

static const char reply_schemas[] =
    "{'Problem':{'type':'object','required':['status','title','detail','code'],'properties':{"
    "'status':{'type':'integer'},'title':{'type':'string'},'detail':{'type':'string'},'code':{'type':'string'"
    "},"
    "'pointer':{'type':'string','format':'json-pointer'},'limit':{'type':'string'}}},"
    "'Listing':{'type':'object','properties':{'next':{'type':['string','null']},"
    "'entries':{'type':'array','items':{'type':'object','properties':{"
    "'path':{'type':'string'},'type':{'enum':['file','folder']},'bytes':{'type':'integer'}}}}}},"
    "'Inspection':{'type':'object','properties':{'format':{'type':'string'},'width':{'type':'integer'},"
    "'height':{'type':'integer'},'depth':{'type':'integer'},'blend':{'type':'string'},"
    "'alpha':{'enum':['opaque','straight','premultiplied','ambiguous']}}}}";

static json_t *describe_operation(struct reader *reader, const struct operation *row, const json_t *schemas)
{
    json_t *operation = quoted_json(
        reader, scratch_print(reader,
                              "{'operationId':'%s','summary':'%s','parameters':[%s],'responses':{'200':{'"
                              "description':'Done.','content':%s},"
                              "%s'default':{'$ref':'#/components/responses/Problem'}}%s}",
                              row->id, row->summary, row->parameters ? row->parameters : "", row->reply,
                              row->traits & REVALIDATES
                                  ? "'304':{'description':'The ETag in If-None-Match still holds.'},"
                                  : "",
                              row->traits & OPEN ? ",'security':[]" : ""));
    if (row->body)
        json_object_set_new(
            operation, "requestBody",
            json_pack("{s:b,s:o}", "required", true, "content", quoted_json(reader, row->body)));
    json_t *keys =
        row->traits & TAKES_OUTPUT ? json_object_get(json_object_get(schemas, "Output"), "properties") : NULL;
    for (void *key = json_object_iter(keys); key; key = json_object_iter_next(keys, key))
        json_array_append_new(json_object_get(operation, "parameters"),
                              json_pack("{s:s,s:s,s:O}", "name", json_object_iter_key(key), "in", "query",
                                        "schema", json_object_iter_value(key)));
    return operation;
}

/* `job` points to where the text goes. */
static bool write_document(struct reader *reader, const void *job)
{
    json_t *document = quoted_json(reader, frame), *schemas = scene_schemas(reader);
    json_object_update(schemas, quoted_json(reader, reply_schemas));
    json_object_set_new(json_object_get(document, "components"), "schemas", schemas);
    json_t *paths = json_object_get(document, "paths");
    for (int i = 0; i < COUNT_OF(operations); i++) {
        const struct operation *row = &operations[i];
        if (!json_object_get(paths, row->path))
            json_object_set_new(paths, row->path, json_object());
        json_object_set_new(json_object_get(paths, row->path), row->method,
                            describe_operation(reader, row, schemas));
    }
    **(char **const *)job = strdup(json_dumps(document, JSON_INDENT(1) | JSON_REAL_PRECISION(10)));
    return true;
}

char *openapi_document(void)
{
    char *text = NULL, **job = &text;
    struct parsed_scene unused;
    struct error error;
    reader_run(write_document, &job, &(struct scene_limits){.max_scene = 1 << 20}, &unused, &error);
    parsed_scene_free(&unused);
    return text;
}
