/* The input is an atlas's JSON, from which a scene wants one sprite and two runs of them. */
#include "server/scene/parse.h"
#include "tests/fuzz/require.h"

static const struct scene_limits limits = {
    .max_scene = 1 << 16, .max_text = 100, .max_layers = 8, .max_depth = 1};

static const char scene[] = "{\"layers\": [{\"image\": {\"atlas\": \"ui/a.json\", \"sprite\": \"a1\"}},"
                            "{\"image\": {\"atlas\": \"ui/a.json\", \"sprite\": \"*\"}},"
                            "{\"image\": {\"atlas\": \"ui/a.json\", \"sprite\": \"*a*1\"}}]}";

static void check_sprites(const struct source *source)
{
    for (int i = 0; i < MAX(source->cel_count, 1); i++) {
        const struct sprite *sprite = &source->sprites[i];
        int width = rect_width(sprite->packed), height = rect_height(sprite->packed);
        struct rect part = rect_at(sprite->left, sprite->top, sprite->turned ? height : width,
                                   sprite->turned ? width : height);
        REQUIRE(!rect_is_empty(part) && rect_holds(rect_at(0, 0, sprite->width, sprite->height), part));
        REQUIRE(!source->cel_count || (source->cel_seconds[i] > 0 && source->cel_seconds[i] <= MAX_SECONDS));
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    scene_parser_start();
    struct body body = {writable_copy(scene, sizeof scene - 1), sizeof scene - 1, NULL};
    struct parsed_scene parsed;
    struct error error = {0};
    REQUIRE(parse_scene(body, &limits, &parsed, &error));
    struct reference *text = parsed.references;
    text->source->bytes = data;
    text->source->nbytes = size;
    if (text->loaded(text->context, &error)) {
        REQUIRE(text->next->address);
        for (int i = 0; i < parsed.scene.stack.count; i++)
            check_sprites(parsed.scene.stack.layers[i].image);
    } else {
        REQUIRE(error.status != STATUS_NO_MEMORY && error.pointer[0] == '/');
    }
    parsed_scene_free(&parsed);
    free(body.bytes);
    return 0;
}
