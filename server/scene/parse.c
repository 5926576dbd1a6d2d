#include "server/scene/parse.h"

#include "server/scene/form.h"
#include "server/scene/layer.h"
#include "server/scene/scene.h"

void scene_parser_start(void)
{
    readers_start();
    layers_start();
}

static bool read_body(struct reader *reader, const void *context)
{
    json_t *root = form_load_scene(reader, *(const struct body *)context);
    return root && read_scene(reader, root);
}

bool parse_scene(struct body body, const struct scene_limits *limits, struct parsed_scene *parsed,
                 struct error *error)
{
    return reader_run(read_body, &body, limits, parsed, error);
}

void parsed_scene_free(struct parsed_scene *parsed)
{
    arena_free(&parsed->arena);
    *parsed = (struct parsed_scene){0};
}
