/* The keys that change how a layer of any kind looks. */
#include "server/scene/colour.h"
#include "server/scene/images.h"
#include "server/scene/lengths.h"
#include "server/scene/sizing.h"
#include "server/scene/topic.h"

static const struct name channel_names[] = {{"alpha", MASK_ALPHA}, {"luminance", MASK_LUMINANCE}, {0}};

static const struct key mask_keys[] = {
    {"image", &image_type, .offset = offsetof(struct mask, image), .help = "Stretched over the box."},
    {"channel", &name_type, FIELD(struct mask, channel), .names = channel_names,
     .help = "By default alpha if the mask has any transparency, else luminance."},
    {"invert", &boolean_type, FIELD(struct mask, invert), .help = "Shows what would be hidden."},
};
static const struct object mask_object = {"Mask", "a mask", KEYS(mask_keys), .choice_count = 1,
                                          .defaults = &default_layer.mask};

static const struct key shadow_keys[] = {
    {"x", &number_type, FIELD(struct shadow, x), PIXELS_FROM(-MAX_COORDINATE), .help = "To the right."},
    {"y", &number_type, FIELD(struct shadow, y), PIXELS_FROM(-MAX_COORDINATE), .help = "Downwards."},
    {"blur", &sigma_type, FIELD(struct shadow, blur), .help = "Gaussian sigma in pixels."},
    {"color", &colour_type, FIELD(struct shadow, colour), .alias = "colour", .help = "Black by default."},
};
static const struct shadow default_shadow = {.colour = {0, 0, 0, 1}};
static const struct object shadow_object = {"Shadow", "a shadow", KEYS(shadow_keys),
                                            .defaults = &default_shadow};

static const struct key looks_keys[] = {
    {SHARPEN_KEY(LAYER(finish.sharpen)), .needs_isolation = true},
    {ADJUST_KEY(LAYER(finish.adjust)), .needs_isolation = true},
    {"radius", &sides_type, LAYER(radius), .max = MAX_COORDINATE,
     .help = "Rounds the corners; 50% makes an ellipse. Up to four lengths, clockwise from the top left."},
    {"mask", &object_type, LAYER(mask), .object = &mask_object, .help = "An image as per-pixel opacity."},
    {"blur", &sigma_type, LAYER(blur), .needs_isolation = true, .help = "Gaussian sigma in pixels."},
    {"shadow", &switch_type, LAYER(shadow), .object = &shadow_object, .needs_isolation = true,
     .help = "A drop shadow."},
    {"opacity", &number_type, LAYER(opacity), FRACTION, .help = "Fades colour and alpha alike."},
    {"tint", &colour_type, LAYER(tint), .needs_isolation = true, .help = "Multiplies colour and alpha."},
    {"intensity", &number_type, LAYER(intensity), .max = MAX_LIGHT, .needs_isolation = true,
     .help = "Multiplies colour alone."},
    {"occlusion", &number_type, LAYER(occlusion), FRACTION, .needs_isolation = true,
     .help = "Multiplies alpha alone: 0 is pure added light."},
};

const struct topic looks_topic = {KEYS(looks_keys)};
