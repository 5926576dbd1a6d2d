#include "server/scene/form.h"

#include "server/scene/document.h"
#include "server/scene/images.h"
#include "server/wire/base64.h"

bool form_visit(struct reader *reader, struct body body,
                bool (*visit)(struct reader *reader, struct part *part, void *context), void *context)
{
    struct multipart form;
    if (!multipart_open(body, &form, reader->error))
        return false;
    while (!form.finished) {
        struct part part;
        if (!multipart_next(&form, &part, reader->error) || !charge_scene(reader, part.header_nbytes))
            return false;
        bool left_alone = part.is_file && !part.has_file_name && part.nbytes == 0;
        if (!left_alone && !visit(reader, &part, context))
            return false;
    }
    return true;
}

static bool take_scene_part(struct reader *reader, struct part *part, void *context)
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

json_t *form_load_scene(struct reader *reader, struct body body)
{
    if (!is_multipart(body.content_type))
        return document_load(reader, body.bytes, body.nbytes);
    json_t *root = NULL;
    if (!form_visit(reader, body, take_scene_part, &root))
        return NULL;
    if (!root)
        fail(reader->error, STATUS_MALFORMED,
             "The multipart body needs a part named \"scene\" that holds the JSON.");
    return root;
}
