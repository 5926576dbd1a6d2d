#include "server/helper/formats/heif.h"

#include <endian.h>
#include <stdlib.h>
#include <string.h>

struct heif_box {
    uint32_t type;
    struct cursor body;
};

static struct heif_box take_box(struct cursor *boxes)
{
    uint64_t nbytes = take_big(boxes, 4);
    uint32_t type = (uint32_t)take_big(boxes, 4);
    nbytes = nbytes == 0 ? boxes->left : nbytes == 1 ? take_big(boxes, 8) - 16 : nbytes - 8;
    return (struct heif_box){type, take(boxes, nbytes)};
}

/* Empty if there is none, and overrun if the boxes are. */
static struct cursor find_box(struct cursor boxes, const char *type)
{
    while (boxes.left > 0) {
        struct heif_box box = take_box(&boxes);
        if (box.type == FOURCC(type))
            return box.body;
    }
    return boxes;
}

/* Of a full box, whose flags are passed over. */
static int take_version(struct cursor *body)
{
    return (int)(take_big(body, 4) >> 24);
}

static uint32_t take_id(struct cursor *body, bool wide)
{
    return (uint32_t)take_big(body, wide ? 4 : 2);
}

bool heif_open(struct cursor file, struct heif *heif)
{
    struct cursor meta = find_box(file, "meta");
    file.overrun = meta.overrun;
    take_version(&meta);
    struct cursor properties = find_box(meta, "iprp"), primary = find_box(meta, "pitm");
    int version = take_version(&primary);
    *heif = (struct heif){.file = file,
                          .locations = find_box(meta, "iloc"),
                          .inline_data = find_box(meta, "idat"),
                          .types = find_box(meta, "iinf"),
                          .references = find_box(meta, "iref"),
                          .properties = find_box(properties, "ipco"),
                          .associations = properties,
                          .primary = take_id(&primary, version > 0)};
    return heif->primary;
}

static uint32_t type_of(const struct heif *heif, uint32_t id)
{
    struct cursor entries = heif->types;
    take_id(&entries, take_version(&entries) > 0);
    while (entries.left > 0) {
        struct cursor entry = take_box(&entries).body;
        if (take_id(&entry, take_version(&entry) > 2) == id)
            return (uint32_t)take_big(&entry, 6);
    }
    return 0;
}

static void note_colour(struct heif_item *item, struct cursor body)
{
    uint32_t kind = (uint32_t)take_big(&body, 4);
    if (kind == FOURCC("nclx"))
        item->nclx = body;
    else if (kind == FOURCC("prof") || kind == FOURCC("rICC"))
        item->profile = body;
}

static void note_property(struct heif_item *item, struct heif_box box)
{
    if (box.type == FOURCC("ispe")) {
        item->width = (uint32_t)take_big(&box.body, 8);
        item->height = (uint32_t)take_big(&box.body, 4);
    } else if (box.type == FOURCC("irot")) {
        item->turns = (int)(take_big(&box.body, 1) & 3);
        /* A mirror that came first is the other mirror after a quarter turn. */
        if (item->mirror >= 0)
            item->mirror ^= item->turns & 1;
    } else if (box.type == FOURCC("imir")) {
        item->mirror = (int)(take_big(&box.body, 1) & 1);
    } else if (box.type == FOURCC("clap")) {
        for (int i = 0; i < 8; i++)
            item->clap[i] = (uint32_t)take_big(&box.body, 4);
    } else if (box.type == FOURCC("colr")) {
        note_colour(item, box.body);
    } else if (box.type == FOURCC("hvcC")) {
        item->configuration = box.body;
    } else if (box.type == FOURCC("auxC")) {
        item->auxiliary_type = cursor_from(box.body, 4);
    }
}

/* They are counted from 1. */
static struct heif_box property_at(const struct heif *heif, uint64_t index)
{
    struct cursor properties = heif->properties;
    struct heif_box box = {0};
    for (; index > 0 && properties.left > 0; index--)
        box = take_box(&properties);
    return index ? (struct heif_box){0} : box;
}

static void note_associations(const struct heif *heif, struct heif_item *item, struct cursor entries)
{
    uint64_t head = take_big(&entries, 4);
    int index_nbytes = head & 1 ? 2 : 1;
    take(&entries, 4);
    while (entries.left > 0) {
        uint32_t owner = take_id(&entries, head >> 24 > 0);
        struct cursor indices = take(&entries, take_big(&entries, 1) * index_nbytes);
        /* An index's top bit marks the property as essential. */
        while (owner == item->id && indices.left > 0)
            note_property(item,
                          property_at(heif, take_big(&indices, index_nbytes) & (head & 1 ? 0x7fff : 0x7f)));
    }
}

struct heif_item heif_item(const struct heif *heif, uint32_t id)
{
    struct heif_item item = {.id = id, .type = type_of(heif, id), .mirror = -1};
    for (struct cursor boxes = heif->associations; boxes.left > 0;) {
        struct heif_box box = take_box(&boxes);
        if (box.type == FOURCC("ipma"))
            note_associations(heif, &item, box.body);
    }
    return item;
}

static void put_number(uint8_t *to, uint64_t value)
{
    memcpy(to, &(uint32_t){htobe32((uint32_t)value)}, 4);
}

/* The second list's head becomes a free box after iprp, so that nothing else in the file moves. */
uint8_t *heif_join_associations(struct cursor file)
{
    enum { BOX_HEAD = 8, LIST_HEAD = 8, SAVED = BOX_HEAD + LIST_HEAD };
    struct heif heif;
    heif_open(file, &heif);
    struct cursor all = heif.associations, first = find_box(all, "ipma");
    if (first.left < LIST_HEAD)
        return NULL;
    struct cursor rest = cursor_from(all, (size_t)(first.at - all.at) + first.left),
                  second = find_box(rest, "ipma");
    if (second.left < LIST_HEAD || second.left + BOX_HEAD != rest.left || memcmp(first.at, second.at, 4) != 0)
        return NULL;
    uint8_t *copy = memcpy(malloc(file.left), file.at, file.left), *list = copy + (first.at - file.at);
    put_number(copy + (all.at - file.at) - BOX_HEAD, BOX_HEAD + all.left - SAVED);
    put_number(list - BOX_HEAD, first.left + second.left);
    uint8_t *end = mempcpy(list + first.left, second.at + LIST_HEAD, second.left - LIST_HEAD);
    put_number(list + 4, take_big(&first, LIST_HEAD) + take_big(&second, LIST_HEAD));
    put_number(end, SAVED);
    put_number(end + 4, FOURCC("free"));
    return copy;
}

struct location {
    struct cursor source, extents;
    int index_nbytes, offset_nbytes, length_nbytes;
};

static bool locate(const struct heif *heif, uint32_t id, struct location *location)
{
    struct cursor entries = heif->locations;
    int version = take_version(&entries), sizes = (int)take_big(&entries, 2);
    *location = (struct location){.index_nbytes = version ? sizes & 15 : 0,
                                  .offset_nbytes = sizes >> 12,
                                  .length_nbytes = sizes >> 8 & 15};
    uint64_t extent_nbytes =
        (uint64_t)location->index_nbytes + location->offset_nbytes + location->length_nbytes;
    take_id(&entries, version > 1);
    while (entries.left > 0) {
        uint32_t owner = take_id(&entries, version > 1);
        uint64_t method = version ? take_big(&entries, 2) & 15 : 0, other_file = take_big(&entries, 2);
        location->source =
            cursor_from(method ? heif->inline_data : heif->file, take_big(&entries, sizes >> 4 & 15));
        location->extents = take(&entries, take_big(&entries, 2) * extent_nbytes);
        if (owner == id)
            return method < 2 && !other_file;
    }
    return false;
}

static struct cursor take_extent(struct location *location)
{
    take(&location->extents, (uint64_t)location->index_nbytes);
    struct cursor rest = cursor_from(location->source, take_big(&location->extents, location->offset_nbytes));
    uint64_t nbytes = take_big(&location->extents, location->length_nbytes);
    return nbytes ? take(&rest, nbytes) : rest;
}

uint8_t *heif_data(const struct heif *heif, uint32_t id, size_t *nbytes)
{
    struct location location;
    if (!locate(heif, id, &location))
        return NULL;
    uint8_t *data = NULL;
    for (*nbytes = 0; location.extents.left > 0;) {
        struct cursor extent = take_extent(&location);
        uint8_t *longer = extent.left && extent.left <= heif->file.left - *nbytes
                              ? realloc(data, *nbytes + extent.left)
                              : NULL;
        if (!longer) {
            free(data);
            return NULL;
        }
        data = longer;
        memcpy(data + *nbytes, extent.at, extent.left);
        *nbytes += extent.left;
    }
    return data;
}

uint32_t heif_referred(const struct heif *heif, const char *type, uint32_t from, int index)
{
    struct cursor references = heif->references;
    bool wide = take_version(&references) > 0;
    while (references.left > 0) {
        struct heif_box box = take_box(&references);
        if (box.type == FOURCC(type) && take_id(&box.body, wide) == from) {
            take(&box.body, 2 + (uint64_t)index * (wide ? 4 : 2));
            return take_id(&box.body, wide);
        }
    }
    return 0;
}

static bool is_named(struct cursor text, const char *name)
{
    return text.left > strlen(name) && memcmp(text.at, name, strlen(name) + 1) == 0;
}

uint32_t heif_alpha_of(const struct heif *heif, uint32_t id)
{
    struct cursor references = heif->references;
    bool wide = take_version(&references) > 0;
    while (references.left > 0) {
        struct heif_box box = take_box(&references);
        uint32_t from = take_id(&box.body, wide);
        take(&box.body, 2);
        if (box.type != FOURCC("auxl") || take_id(&box.body, wide) != id)
            continue;
        struct cursor kind = heif_item(heif, from).auxiliary_type;
        if (is_named(kind, "urn:mpeg:hevc:2015:auxid:1") ||
            is_named(kind, "urn:mpeg:mpegB:cicp:systems:auxiliary:alpha"))
            return from;
    }
    return 0;
}
