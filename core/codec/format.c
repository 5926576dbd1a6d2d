#include "core/codec/format.h"

#include <stdio.h>
#include <strings.h>

extern const struct format_reader reader_for_png, reader_for_jpeg, reader_for_webp, reader_for_gif;
extern const struct format_writer writer_for_png, writer_for_jpeg, writer_for_webp, writer_for_gif;
extern const struct format_reader reader_for_avif, reader_for_heic, reader_for_jxl, reader_for_svg,
    reader_for_tiff, reader_for_bmp, reader_for_ico, reader_for_dds, reader_for_psd, reader_for_exr,
    reader_for_hdr, reader_for_tga;
extern const struct format_writer writer_for_avif;
extern const struct frame_reader frame_reader_for_png, frame_reader_for_webp, frame_reader_for_gif;
extern const struct frame_writer frame_writer_for_png, frame_writer_for_webp, frame_writer_for_gif;

enum { FULL_ALPHA = FORMAT_HAS_ALPHA | FORMAT_HAS_SOFT_ALPHA };

static const struct format_traits formats[FORMAT_COUNT] = {
    [FORMAT_PNG] = {"png",
                    "PNG",
                    "image/png",
                    {"png"},
                    FULL_ALPHA | FORMAT_HAS_16_BITS | FORMAT_HAS_LOSSLESS | FORMAT_HAS_PALETTE |
                        FORMAT_IS_ANIMATED,
                    .longest_side = 1 << 22, /* Keeps a strip's counts within 32 bits. */
                    &reader_for_png,
                    &writer_for_png,
                    &frame_reader_for_png},
    [FORMAT_JPEG] = {"jpeg",
                     "JPEG",
                     "image/jpeg",
                     {"jpg", "jpeg", "jpe", "jfif"},
                     FORMAT_HAS_QUALITY,
                     .longest_side = 65500,
                     &reader_for_jpeg,
                     &writer_for_jpeg},
    [FORMAT_WEBP] = {"webp",
                     "WebP",
                     "image/webp",
                     {"webp"},
                     FULL_ALPHA | FORMAT_HAS_LOSSLESS | FORMAT_HAS_QUALITY | FORMAT_IS_NEGOTIATED |
                         FORMAT_IS_ANIMATED,
                     .longest_side = 16383,
                     &reader_for_webp,
                     &writer_for_webp,
                     &frame_reader_for_webp,
                     &frame_writer_for_webp},
    [FORMAT_GIF] = {"gif",
                    "GIF",
                    "image/gif",
                    {"gif"},
                    FORMAT_HAS_ALPHA | FORMAT_HAS_PALETTE | FORMAT_IS_ANIMATED,
                    .longest_side = 65535,
                    &reader_for_gif,
                    &writer_for_gif,
                    &frame_reader_for_gif,
                    &frame_writer_for_gif},
    [FORMAT_APNG] = {"apng",
                     "APNG",
                     "image/apng",
                     {"apng"},
                     FULL_ALPHA | FORMAT_HAS_LOSSLESS | FORMAT_IS_ANIMATED,
                     .longest_side = 1 << 22,
                     .writer = &writer_for_png,
                     .frame_writer = &frame_writer_for_png},
    [FORMAT_AVIF] = {"avif",
                     "AVIF",
                     "image/avif",
                     {"avif"},
                     FULL_ALPHA | FORMAT_HAS_QUALITY | FORMAT_IS_NEGOTIATED | FORMAT_IS_CONFINED,
                     .longest_side = 16384,
                     &reader_for_avif,
                     &writer_for_avif},
    [FORMAT_HEIC] = {"heic",
                     "HEIC",
                     "image/heic",
                     {"heic", "heif", "hif"},
                     FORMAT_IS_CONFINED,
                     .reader = &reader_for_heic},
    [FORMAT_JXL] = {"jxl", "JPEG XL", "image/jxl", {"jxl"}, FORMAT_IS_CONFINED, .reader = &reader_for_jxl},
    [FORMAT_SVG] = {"svg",
                    "SVG",
                    "image/svg+xml",
                    {"svg", "svgz"},
                    FORMAT_IS_CONFINED | FORMAT_IS_VECTOR,
                    .reader = &reader_for_svg},
    [FORMAT_TIFF] =
        {"tiff", "TIFF", "image/tiff", {"tif", "tiff"}, FORMAT_IS_CONFINED, .reader = &reader_for_tiff},
    [FORMAT_BMP] = {"bmp", "BMP", "image/bmp", {"bmp"}, FORMAT_IS_CONFINED, .reader = &reader_for_bmp},
    [FORMAT_ICO] = {"ico",
                    "ICO",
                    "image/vnd.microsoft.icon",
                    {"ico", "cur"},
                    FORMAT_IS_CONFINED,
                    .reader = &reader_for_ico},
    [FORMAT_DDS] = {"dds", "DDS", "image/vnd.ms-dds", {"dds"}, FORMAT_IS_CONFINED, .reader = &reader_for_dds},
    [FORMAT_PSD] = {"psd",
                    "PSD",
                    "image/vnd.adobe.photoshop",
                    {"psd", "psb"},
                    FORMAT_IS_CONFINED,
                    .reader = &reader_for_psd},
    [FORMAT_EXR] = {"exr", "OpenEXR", "image/x-exr", {"exr"}, FORMAT_IS_CONFINED, .reader = &reader_for_exr},
    [FORMAT_HDR] =
        {"hdr", "Radiance HDR", "image/vnd.radiance", {"hdr"}, FORMAT_IS_CONFINED, .reader = &reader_for_hdr},
    [FORMAT_TGA] = {"tga", "TGA", "image/x-tga", {"tga"}, FORMAT_IS_CONFINED, .reader = &reader_for_tga},
};

const struct format_traits *format_traits(enum image_format format)
{
    return &formats[format];
}

const char *format_name(enum image_format format)
{
    return formats[format].name;
}

const char *format_media_type(enum image_format format)
{
    return formats[format].media_type;
}

bool format_has(enum image_format format, unsigned traits)
{
    const struct format_traits *row = &formats[format];
    unsigned flags = row->flags | (row->reader ? FORMAT_IS_READ : 0) | (row->writer ? FORMAT_IS_WRITTEN : 0) |
                     (row->frame_writer ? FORMAT_MOVES : 0);
    return (flags & traits) == traits;
}

static bool has_extension(const struct format_traits *row, const char *name)
{
    for (int i = 0; i < MAX_EXTENSIONS && row->extensions[i]; i++)
        if (strcasecmp(name, row->extensions[i]) == 0)
            return true;
    return false;
}

bool format_named(const char *name, enum image_format *format)
{
    for (enum image_format each = 0; each < FORMAT_COUNT; each++) {
        if (strcasecmp(name, formats[each].name) == 0 || has_extension(&formats[each], name)) {
            *format = each;
            return true;
        }
    }
    return false;
}

static int print_item(char *to, size_t room, const char *separator, const struct format_traits *row,
                      enum format_list_style style)
{
    switch (style) {
    case FORMAT_NAMES:
        return snprintf(to, room, "%s\"%s\"", separator, row->name);
    case FORMAT_EXTENSIONS:
        return snprintf(to, room, "%s.%s", separator, row->extensions[0]);
    default:
        return snprintf(to, room, "%s%s", separator, style == FORMAT_TITLES ? row->title : row->media_type);
    }
}

struct format_list format_list(unsigned traits, enum format_list_style style)
{
    int remaining = 0;
    for (enum image_format format = 0; format < FORMAT_COUNT; format++)
        remaining += format_has(format, traits);
    struct format_list list = {""};
    size_t used = 0;
    for (enum image_format format = 0; format < FORMAT_COUNT && used < sizeof list.text; format++) {
        if (!format_has(format, traits))
            continue;
        bool last = --remaining == 0 && style != FORMAT_MEDIA_TYPES;
        const char *separator = used == 0 ? "" : last ? " or " : ", ";
        used +=
            (size_t)print_item(list.text + used, sizeof list.text - used, separator, &formats[format], style);
    }
    return list;
}
