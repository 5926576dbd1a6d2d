#include "core/probe/header.h"

#include "core/probe/remembered.h"

bool probe_header(struct cache *cache, const struct source *source, const struct deadline *deadline,
                  struct image_header *header, struct error *error)
{
    static const struct question question = {.name = "confined header"};
    if (recall_answer(cache, source, question, header, sizeof *header)) {
        header->bytes = source->bytes;
        return true;
    }
    if (!image_read_header_until(source->bytes, source->nbytes, deadline, header, error))
        return false;
    if (format_has(header->format, FORMAT_IS_CONFINED))
        remember_answer(cache, source, question, header, sizeof *header);
    return true;
}
