#include "core/codec/codec.h"

static const struct format {
    const char *name, *media_type;
    const struct format_reader *reader;
    const struct format_writer *writer;
} formats[FORMAT_COUNT] = {
    [FORMAT_PNG] = {"png", "image/png", &reader_for_png, &writer_for_png},
    [FORMAT_JPEG] = {"jpeg", "image/jpeg", &reader_for_jpeg, &writer_for_jpeg},
    [FORMAT_WEBP] = {"webp", "image/webp", &reader_for_webp, &writer_for_webp},
    [FORMAT_GIF] = {"gif", "image/gif", &reader_for_gif, NULL},
};

const char *format_name(enum image_format format)
{
    return formats[format].name;
}

const char *format_media_type(enum image_format format)
{
    return formats[format].media_type;
}

bool format_can_be_written(enum image_format format)
{
    return formats[format].writer != NULL;
}

const struct format_reader *format_reader(enum image_format format)
{
    return formats[format].reader;
}

const struct format_writer *format_writer(enum image_format format)
{
    return formats[format].writer;
}
