/* GET /v1/diff as a scene that compares two image layers. */
#include "server/scene/parse.h"
#include "server/scene/query.h"
#include "server/scene/scene.h"

static const char *const sides[] = {"a", "b"};

/* Paths are taken as they are, since a file may have any name; all else is left in `rest`. */
static bool take_paths(struct reader *reader, const struct asset_query *query, const char *paths[2],
                       struct asset_query *rest)
{
    struct parameter *others = scratch(reader, (size_t)query->count * sizeof *others);
    *rest = (struct asset_query){.parameters = others};
    for (const struct parameter *at = query->parameters; at < query->parameters + query->count; at++) {
        int side = same_name(at->name, sides[0]) ? 0 : same_name(at->name, sides[1]) ? 1 : -1;
        if (side < 0)
            others[rest->count++] = *at;
        else if (paths[side])
            return refuse(reader, "The parameter \"%s\" is given twice; give it once.", sides[side]);
        else
            paths[side] = at->value;
    }
    for (int side = 0; side < 2; side++)
        if (!paths[side] || !*paths[side])
            return refuse(reader,
                          "The parameter \"%s\" is missing; \"a\" and \"b\" are the paths of two assets.",
                          sides[side]);
    return true;
}

static bool read_diff_query(struct reader *reader, const void *job)
{
    const char *paths[2] = {NULL, NULL};
    struct asset_query rest;
    json_t *output = take_paths(reader, job, paths, &rest) ? query_object(reader, &rest) : NULL;
    if (!output)
        return false;
    json_t *layers = json_array();
    for (int side = 0; side < 2; side++)
        json_array_append_new(layers, json_pack("{s:s,s:o}", "name", sides[side], "image",
                                                query_source(&(struct asset_query){.path = paths[side]})));
    if (!read_scene(reader, json_pack("{s:o,s:o}", "layers", layers, "output", output)))
        return false;
    reader->parsed->scene.compares = true;
    reader->parsed->scene.output.animate = false;
    return true;
}

bool parse_diff_query(const struct parameter *query, int query_count, const struct scene_limits *limits,
                      struct parsed_scene *parsed, struct error *error)
{
    return reader_run(read_diff_query, &(struct asset_query){NULL, query, query_count}, limits, parsed,
                      error);
}
