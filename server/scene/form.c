#include "server/scene/form.h"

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
