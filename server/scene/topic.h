/*
 * A layer's keys, in a table for each topic. A new key is one row in one table, from which the reader, the
 * messages and the schema follow. A new topic is also declared here and listed in layer.c.
 */
#pragma once

#include "server/scene/keys.h"

/* A layer as it is read. Keys come in any order, so what depends on several of them is settled afterwards. */
enum { UNSAID = -1 };
struct draft {
    struct layer layer;
    int alpha, fragment;
    const char *shader, *pass; /* ShaderLab that is still to be read, and its pass; or NULL. */
    json_t *properties;
};

#define LAYER(member) FIELD(struct draft, layer.member)

/* For a key's `only`. Rows may share a name if they share no kind. */
enum {
    IMAGES = 1 << LAYER_IMAGE,
    FILLS = 1 << LAYER_FILL,
    TEXTS = 1 << LAYER_TEXT,
    GROUPS = 1 << LAYER_GROUP,
    QR_CODES = 1 << LAYER_QR,
};

struct topic {
    const struct key *keys;
    int count;
    /* Checks keys against each other and finishes the layer, of any kind, whose JSON is `value`; or NULL. */
    bool (*settle)(struct reader *reader, json_t *value, struct draft *draft);
};

extern const struct topic image_topic, fill_topic, text_topic, qr_topic, box_topic, flow_topic, looks_topic,
    timing_topic, blend_topic;

/* For the schema. */
extern const struct object run_object;
extern const struct type font_size_type; /* The double `size` of a struct text_style */

/* What several tables use. */
extern const struct name anchor_names[], fit_names[], filter_names[], alpha_names[];

#define ANY_COORDINATE .min = -MAX_COORDINATE, .max = MAX_COORDINATE
#define PIXELS_FROM(least) .min = (least), .max = MAX_COORDINATE, .unit = "px"
#define SECONDS_FROM(least) .min = (least), .max = MAX_SECONDS, .unit = "s"
#define FRACTION .max = 1, .unit = "%"
/* Of the output, in pixels or percent. */
#define SIZE_RANGE .min = 0.001, .max = MAX_COORDINATE
