/*
 * Every way into the parser either refuses with a reason or gives a scene in the ranges of core/scene.h.
 * The input is a scene or template; after a form feed come its values, or a query.
 */
#include <glib.h>
#include <math.h>

#include "core/runtime/numbers.h"
#include "server/scene/parse.h"
#include "server/template/template.h"
#include "tests/fuzz/require.h"

static const struct scene_limits limits = {
    .max_scene = 3000, .max_text = 200, .max_layers = 120, .max_depth = 3, .max_blur = 50};

static bool is_fraction(float value)
{
    return value >= 0 && value <= 1;
}

static bool is_colour(struct colour colour)
{
    return is_fraction(colour.r) && is_fraction(colour.g) && is_fraction(colour.b) && is_fraction(colour.a);
}

static bool is_size(struct length length)
{
    return length.unit == UNIT_ABSENT || (length.value >= 0 && length.value <= MAX_COORDINATE);
}

static void check_fill(const struct fill *fill)
{
    REQUIRE(is_colour(fill->colour) && (fill->kind == FILL_COLOUR || fill->stop_count >= 2));
    REQUIRE(fill->kind != FILL_CHECKER || (fill->stop_count == 2 && fill->square >= 1));
    for (int i = 0; i < fill->stop_count; i++)
        REQUIRE(is_colour(fill->stops[i].colour) && is_fraction(fill->stops[i].at) &&
                (i == 0 || fill->stops[i].at >= fill->stops[i - 1].at));
}

static void check_layers(struct layer_list list, int depth)
{
    REQUIRE(list.count <= limits.max_layers && (list.count == 0 || depth <= limits.max_depth));
    for (int i = 0; i < list.count; i++) {
        const struct layer *layer = &list.layers[i];
        REQUIRE(layer->pointer[0] == '/' && layer->kind <= LAYER_QR && layer->blend.mode <= BLEND_EQUATION);
        REQUIRE((layer->kind == LAYER_IMAGE) == (layer->image != NULL));
        REQUIRE(layer->kind != LAYER_TEXT || g_utf8_validate(layer->text.string, -1, NULL));
        REQUIRE(is_fraction(layer->opacity) && is_fraction(layer->occlusion) && is_colour(layer->tint));
        REQUIRE(fabs(layer->x.value) <= MAX_COORDINATE && is_size(layer->sizing.width) &&
                is_size(layer->sizing.height));
        REQUIRE(layer->blur >= 0 && layer->blur <= limits.max_blur && layer->shadow.blur <= limits.max_blur);
        REQUIRE(!layer->corners.present || (layer->rotate == 0 && !layer->tile.present));
        REQUIRE(layer->isolate || (layer->kind == LAYER_GROUP && layer->blend.mode == BLEND_NORMAL));
        check_fill(&layer->fill);
        check_layers(layer->group, depth + 1);
    }
}

static void check(bool done, struct parsed_scene *parsed, struct error *error)
{
    if (done) {
        const struct file_options *file = &parsed->scene.output.file;
        REQUIRE(format_has(file->format, FORMAT_IS_WRITTEN) &&
                (file->depth == 8 || (file->depth == 16 && format_has(file->format, FORMAT_HAS_16_BITS))));
        check_layers(parsed->scene.stack, 0);
        for (const struct reference *listed = parsed->references; listed; listed = listed->next)
            REQUIRE(listed->kind != REFERENCE_INLINE &&
                    ((listed->loaded || listed->address[0]) || listed->fallback) && listed->source->pointer);
    } else {
        REQUIRE(error->status != STATUS_OK && error->status != STATUS_NO_MEMORY && error->detail[0]);
    }
    parsed_scene_free(parsed);
    *error = (struct error){0};
}

static struct body body_of(const uint8_t *data, size_t size)
{
    return (struct body){writable_copy(data, size), size,
                         size > 0 && data[0] == '-' ? "multipart/form-data; boundary=b" : NULL};
}

static void try_query(const uint8_t *template, size_t template_nbytes, const uint8_t *data, size_t size)
{
    g_autofree char *text = g_strndup((const char *)data, size);
    struct parameter query[8];
    int count = 0;
    for (char *rest = text; rest && strchr(rest, '=') && count < COUNT_OF(query); count++) {
        query[count].name = strsep(&rest, "=");
        query[count].value = strsep(&rest, "&");
    }
    struct parsed_scene parsed;
    struct error error = {0};
    check(parse_asset_query("a.png", query, count, &limits, &parsed, &error), &parsed, &error);
    check(parse_preview_query("a.png", query, count, &limits, &parsed, &error), &parsed, &error);
    check(parse_diff_query(query, count, &limits, &parsed, &error), &parsed, &error);
    check(parse_template(template, template_nbytes, query, count, (struct body){0}, &limits, &parsed, &error),
          &parsed, &error);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    scene_parser_start();
    struct parsed_scene parsed;
    struct error error = {0};
    const uint8_t *feed = memchr(data, '\f', size), *rest = feed ? feed + 1 : data;
    struct body body = body_of(rest, size - (size_t)(rest - data));
    if (!feed)
        check(parse_scene_or_template(body, &limits, &parsed, &error), &parsed, &error);
    else if (body.nbytes > 0 && g_ascii_isalpha(*rest))
        try_query(data, (size_t)(feed - data), rest, body.nbytes);
    else
        check(parse_template(data, (size_t)(feed - data), NULL, 0, body, &limits, &parsed, &error), &parsed,
              &error);
    free(body.bytes);
    return 0;
}
