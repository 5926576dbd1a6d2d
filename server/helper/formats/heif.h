/*
 * The HEIF container (ISO/IEC 23008-12): items, their properties and their references. Debian 12's libheif
 * gives a grid only whole, converted and turned, which takes several times as long as its tiles do.
 */
#pragma once

#include "server/helper/formats/cursor.h"

/* The bodies of boxes, within the file. */
struct heif {
    struct cursor file, locations, inline_data, types, references, properties;
    struct cursor associations; /* Of iprp, which may hold several lists of them. */
    uint32_t primary;
};

struct heif_item {
    uint32_t id, type;
    uint32_t width, height;
    int turns, mirror; /* See orientation_of. */
    uint32_t clap[8];
    struct cursor configuration, profile, nclx, auxiliary_type; /* Empty if there is none. */
};

/* False if there is no primary item. heif->file is then overrun if the file ends early. */
bool heif_open(struct cursor file, struct heif *heif);

/*
 * cavif wrote a list of associations for each item, where libavif accepts only one. Returns a copy of such a
 * file in which two are joined, for the caller to free; NULL for any other.
 */
uint8_t *heif_join_associations(struct cursor file);

/* Its type is 0 if there is no such item. */
struct heif_item heif_item(const struct heif *heif, uint32_t id);

/* The item's extents joined, for the caller to free; or NULL if they do not lie within the file. */
uint8_t *heif_data(const struct heif *heif, uint32_t id, size_t *nbytes);

/* The item at `index` among those that `from` refers to in this way; or 0. */
uint32_t heif_referred(const struct heif *heif, const char *type, uint32_t from, int index);

/* The item that holds the alpha of `id`, and not its depth or gain map; or 0. */
uint32_t heif_alpha_of(const struct heif *heif, uint32_t id);
