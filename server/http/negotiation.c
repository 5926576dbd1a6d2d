#include "server/http/negotiation.h"

#include "server/wire/accept.h"

void negotiate_format(struct request *request)
{
    struct output *output = &request->parsed.scene.output;
    if (!output->automatic_format)
        return;
    request->varies_by_accept = true;
    const char *header = request_header(request, "Accept");
    struct acceptance jpeg = accept_weigh(header, format_media_type(FORMAT_JPEG)),
                      png = accept_weigh(header, format_media_type(FORMAT_PNG));
    output->file.preferred =
        weigh_formats(&request->service->settings->auto_formats, header, MAX(jpeg.weight, png.weight));

    /* Old browsers name PNG and leave JPEG to a lighter wildcard, yet would not want photographs as PNG. */
    bool prefers_png = png.weight > jpeg.weight && (jpeg.named || jpeg.weight == 0);
    if (prefers_png && output->file.preferred.count == 0) {
        output->automatic_format = false;
        output->file.format = FORMAT_PNG;
    }
}
