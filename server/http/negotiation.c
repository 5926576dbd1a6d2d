#include "server/http/negotiation.h"

#include "server/wire/accept.h"

/*
 * Heaviest first, and otherwise in the setting's order. Clients that cannot show a format send wildcards too,
 * so it has to be named.
 */
static struct format_order weigh_formats(const struct format_order *offered, const char *header,
                                         double least_weight)
{
    struct format_order order = {0};
    double weights[FORMAT_COUNT];
    for (int i = 0; i < offered->count; i++) {
        struct acceptance acceptance = accept_weigh(header, format_media_type(offered->formats[i]));
        if (!acceptance.named || acceptance.weight == 0 || acceptance.weight < least_weight)
            continue;
        int place = order.count++;
        for (; place > 0 && weights[place - 1] < acceptance.weight; place--) {
            weights[place] = weights[place - 1];
            order.formats[place] = order.formats[place - 1];
        }
        weights[place] = acceptance.weight;
        order.formats[place] = offered->formats[i];
    }
    return order;
}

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
    if (prefers_png && output->file.preferred.count == 0)
        output->file.preferred = (struct format_order){1, {FORMAT_PNG}};
}
