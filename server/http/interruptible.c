#include "server/http/interruptible.h"

#include "core/codec/codec.h"

/* Reading a header is not interruptible either, and layers may all refer to one file. */
enum { MAX_HEADERS_READ = 32 };

static bool is_file_of(enum image_format format, const struct source *source)
{
    return format_traits(format)->reader->recognises(source->bytes, source->nbytes);
}

static bool is_interruptible_image(const struct source *source, int *headers_read)
{
    struct image_header header;
    struct error unused;
    return ++*headers_read <= MAX_HEADERS_READ &&
           (is_file_of(FORMAT_PNG, source) || is_file_of(FORMAT_JPEG, source)) &&
           image_read_header(source->bytes, source->nbytes, &header, &unused) && !header.has_profile;
}

static bool are_interruptible(struct layer_list list, int *headers_read)
{
    for (const struct layer *layer = list.layers; layer < list.layers + list.count; layer++) {
        bool content = layer->kind == LAYER_FILL ||
                       (layer->kind == LAYER_IMAGE && is_interruptible_image(layer->image, headers_read)) ||
                       (layer->kind == LAYER_GROUP && are_interruptible(layer->group, headers_read));
        if (!content || (layer->mask.image && !is_interruptible_image(layer->mask.image, headers_read)))
            return false;
    }
    return true;
}

bool scene_is_interruptible(const struct scene *scene)
{
    const struct output *output = &scene->output;
    int headers_read = 0;
    return (output->automatic_format ? output->file.preferred.count == 0
                                     : (output->file.format == FORMAT_PNG && output->file.colours == 0) ||
                                           output->file.format == FORMAT_JPEG) &&
           !scene_is_animated(scene) && !output->has_time && are_interruptible(scene->stack, &headers_read);
}
