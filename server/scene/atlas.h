/*
 * Sprite sheets in the JSON of TexturePacker and Aseprite, whose `frames` are a list or an object. The file
 * is read when it has been loaded, after the parse; its image is loaded next, and then the sprites are filled
 * in.
 */
#pragma once

#include "server/scene/reader.h"

struct atlas;

/* The one atlas that the scene has for this path. It lives as long as the scene. */
struct atlas *atlas_at(struct reader *reader, const char *path);

/* Has `source` filled with the sprites that `name` stands for. Returns the new end of the list of references.
 */
struct reference **atlas_request(struct reader *reader, struct atlas *atlas, const char *name,
                                 struct source *source, struct reference **end);
