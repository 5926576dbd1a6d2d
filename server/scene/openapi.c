#include "server/scene/openapi.h"

#include <string.h>

#include "server/scene/parameters.h"
#include "server/scene/parse.h"
#include "server/scene/schema.h"

/* The routes and replies. The version and the scene's own objects are added here. */
__asm__(".pushsection .rodata\n"
        ".globl openapi_frame\n"
        "openapi_frame: .incbin \"server/scene/openapi.json\"\n"
        ".byte 0\n"
        ".popsection");
extern const char openapi_frame[] __attribute__((visibility("hidden")));

static void add_image_types(json_t *responses)
{
    json_t *content = json_object_get(json_object_get(responses, "Picture"), "content");
    for (enum image_format format = 0; format < FORMAT_COUNT; format++)
        if (format_has(format, FORMAT_IS_WRITTEN))
            json_object_set_new(content, format_media_type(format), json_object());
}

/* `job` leads to where the text goes. */
static bool write_document(struct reader *reader, const void *job)
{
    json_t *document = json_loads(openapi_frame, JSON_REJECT_DUPLICATES, NULL);
    json_object_set_new(json_object_get(document, "info"), "version", json_string(BLENDD_VERSION));
    add_scene_schemas(reader, json_object_get(json_object_get(document, "components"), "schemas"));
    add_image_types(json_object_get(json_object_get(document, "components"), "responses"));
    spell_out_parameters(reader, document);
    **(char **const *)job = strdup(json_dumps(document, JSON_REAL_PRECISION(10)));
    return true;
}

char *openapi_document(void)
{
    char *text = NULL, **job = &text;
    struct parsed_scene unused;
    struct error error;
    /* A reader is borrowed for its memory, with which no step needs a check. */
    reader_run(write_document, &job, &(struct scene_limits){.max_scene = 1 << 20}, &unused, &error);
    parsed_scene_free(&unused);
    return text;
}
