/* The keys of an image layer. */
#include "server/scene/images.h"
#include "server/scene/topic.h"

const struct name fit_names[] = {
    {"cover", FIT_COVER}, {"contain", FIT_CONTAIN}, {"fill", FIT_FILL}, {"inside", FIT_INSIDE}, {0}};
const struct name filter_names[] = {
    {"lanczos", FILTER_LANCZOS}, {"cubic", FILTER_CUBIC},     {"linear", FILTER_LINEAR},
    {"box", FILTER_BOX},         {"nearest", FILTER_NEAREST}, {"lanczos3", FILTER_LANCZOS},
    {"bicubic", FILTER_CUBIC},   {"bilinear", FILTER_LINEAR}, {NULL, 0}};
const struct name alpha_names[] = {{"straight", false}, {"premultiplied", true}, {0}};

static const struct key crop_keys[] = {
    {"x", &integer_type, FIELD(struct crop, x), PIXELS_FROM(0), .help = "The first column."},
    {"y", &integer_type, FIELD(struct crop, y), PIXELS_FROM(0), .help = "The first row."},
    {"width", &integer_type, FIELD(struct crop, width), PIXELS_FROM(1),
     .help = "By default, to the right edge."},
    {"height", &integer_type, FIELD(struct crop, height), PIXELS_FROM(1),
     .help = "By default, to the bottom edge."},
};
static const struct object crop_object = {"Crop", "a crop", KEYS(crop_keys), .defaults = &default_layer.crop};

static const struct key image_keys[] = {
    {"image", &image_type, .offset = offsetof(struct draft, layer.image), .only = IMAGES,
     .makes = "an image layer", .help = "A picture."},
    {"fit", &name_type, LAYER(sizing.fit), .names = fit_names, .only = IMAGES,
     .help = "How the picture is put in the box."},
    {"position", &name_type, LAYER(sizing.position), .names = anchor_names, .only = IMAGES,
     .help = "What cover keeps, and where contain puts the picture."},
    {"filter", &name_type, LAYER(sizing.filter), .names = filter_names, .only = IMAGES,
     .help = "For resizing."},
    {"crop", &object_type, LAYER(crop), .object = &crop_object, .only = IMAGES,
     .help = "In the upright source's pixels, taken first."},
    {"alpha", &name_type, FIELD(struct draft, alpha), .names = alpha_names, .only = IMAGES,
     .help = "How the file stores its colour."},
};

const struct topic image_topic = {KEYS(image_keys)};
