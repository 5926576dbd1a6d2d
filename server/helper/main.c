/* blendd-helper PROTOCOL [FONT_FOLDER]: the libraries that are kept out of the daemon. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "server/helper/formats/formats.h"

static const struct handlers {
    format_handler *read, *write;
} handlers[FORMAT_COUNT] = {
    [FORMAT_WEBP] = {NULL, write_webp}, [FORMAT_AVIF] = {read_avif, write_avif},
    [FORMAT_HEIC] = {read_heic, NULL},  [FORMAT_JXL] = {read_jxl, NULL},
    [FORMAT_SVG] = {read_svg, NULL},    [FORMAT_TIFF] = {read_tiff, NULL},
    [FORMAT_BMP] = {read_bmp, NULL},    [FORMAT_ICO] = {read_ico, NULL},
    [FORMAT_DDS] = {read_dds, NULL},    [FORMAT_PSD] = {read_psd, NULL},
    [FORMAT_EXR] = {read_exr, NULL},    [FORMAT_HDR] = {read_hdr, NULL},
    [FORMAT_TGA] = {read_tga, NULL},
};

static const char *font_folder;

static void prepare(const struct helper_job *job)
{
    if (job->format == FORMAT_SVG)
        prepare_svg(font_folder);
}

static bool perform(const struct work *work)
{
    const struct handlers *row = &handlers[work->job->format];
    return (work->job->task == TASK_ENCODE ? row->write : row->read)(work);
}

int main(int argc, char **argv)
{
    if (argc < 2 || strcmp(argv[1], HELPER_PROTOCOL) != 0) {
        fputs("blendd-helper is started by blendd " BLENDD_VERSION ", and is of no use alone.\n", stderr);
        return EXIT_FAILURE;
    }
    font_folder = argv[2];
    return zygote_serve((struct service){prepare, perform});
}
