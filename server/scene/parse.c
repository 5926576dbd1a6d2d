#include "server/scene/parse.h"

#include "server/scene/document.h"
#include "server/scene/form.h"
#include "server/scene/images.h"
#include "server/scene/layer.h"
#include "server/scene/scene.h"
#include "server/wire/base64.h"

void scene_parser_start(void)
{
    readers_start();
    layers_start();
}

static bool take_part(struct reader *reader, struct part *part, void *context)
{
    json_t **root = context;
    if (!same_name(part->name, "scene"))
        return images_add_upload(reader, part);
    if (*root)
        return fail(reader->error, STATUS_MALFORMED,
                    "The multipart body has two parts named \"scene\"; send one.");
    if (part->base64 &&
        !base64_decode((struct base64){part->bytes, part->nbytes, false}, &part->nbytes, reader->error))
        return fail(reader->error, STATUS_MALFORMED,
                    "The part \"scene\" is not base64, as its headers say it is.");
    *root = document_load(reader, part->bytes, part->nbytes);
    return *root;
}

static bool read_body(struct reader *reader, const void *context)
{
    const struct body *body = context;
    json_t *root = NULL;
    if (!is_multipart(body->content_type))
        return (root = document_load(reader, body->bytes, body->nbytes)) && read_scene(reader, root);
    if (!form_visit(reader, *body, take_part, &root))
        return false;
    if (!root)
        return fail(reader->error, STATUS_MALFORMED,
                    "The multipart body needs a part named \"scene\" that holds the JSON.");
    return read_scene(reader, root);
}

bool parse_scene(struct body body, const struct scene_limits *limits, struct parsed_scene *parsed,
                 struct error *error)
{
    return reader_run(read_body, &body, limits, parsed, error);
}

void parsed_scene_free(struct parsed_scene *parsed)
{
    arena_free(&parsed->arena);
    *parsed = (struct parsed_scene){0};
}
