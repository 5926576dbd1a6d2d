/* Lossless WebP, which libwebp compresses in long steps that cannot be interrupted. */
#include <string.h>
#include <webp/encode.h>

#include "server/helper/formats/formats.h"

static int append(const uint8_t *bytes, size_t nbytes, const WebPPicture *picture)
{
    const struct work *work = picture->custom_ptr;
    if (nbytes > work->job->result_nbytes - work->answer->file_nbytes)
        return false;
    memcpy((uint8_t *)work->result + work->answer->file_nbytes, bytes, nbytes);
    work->answer->file_nbytes += nbytes;
    return true;
}

bool write_webp(const struct work *work)
{
    const struct helper_job *job = work->job;
    WebPConfig config;
    WebPPicture picture;
    if (!WebPConfigInit(&config) || !WebPPictureInit(&picture))
        return false;
    config.lossless = config.exact = picture.use_argb = true;
    config.method = job->method;
    config.quality = (float)job->method_effort;
    picture.width = job->encoding.width;
    picture.height = job->encoding.height;
    picture.writer = append;
    picture.custom_ptr = (void *)work;
    bool done =
        WebPPictureImportRGBA(&picture, work->input, 4 * picture.width) && WebPEncode(&config, &picture);
    WebPPictureFree(&picture);
    return done;
}
