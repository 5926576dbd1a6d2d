/*
 * A visible layer while it is being sized, in the terms of CSS's box model. Lengths are the scene's own
 * pixels, unscaled and unrounded; NAN is one that is not known, or not given.
 *
 * A parent resolves each child's lengths, asks for the sizes that it needs, and sets the child's size and
 * position. What a child's content measures is remembered, so nesting does not multiply the work.
 *
 * Failure is sticky: the first error stays, and later measurements give 0.
 */
#pragma once

#include <math.h>

#include "core/layout/layout.h"

enum axis_name { ACROSS, DOWN };

/* What is shared while one scene is laid out. */
struct layout_context {
    const struct layout_request *request;
    struct layout *layout;
    double scale;
    struct arena scratch; /* Holds the items. */
    struct error *error;
    bool failed;
};

/* An item's lengths along one axis. Sizes include padding and border. */
struct bounds {
    double wanted;      /* NAN: from its content. */
    double least, most; /* `least` wins. */
    double inset[2];    /* Padding and border, at the start and at the end. */
    double margin[2];   /* 0 for `auto`. */
    bool auto_margin[2];
    double percent_base;
};

/* CSS's min-content and max-content widths. */
struct width_range {
    double least, most;
};

/* An item's content box. */
struct space {
    double size[2];
    bool definite; /* Percentages may be taken of its height. */
};

struct item;

/* How one kind of content is sized. All lengths are of the content box. */
struct sizer {
    bool has_ratio; /* Like an image: one side follows from the other, and it is never stretched. */
    /* Optional. Runs once, before anything is measured. */
    void (*prepare)(struct item *item);
    /* Optional. Adjusts the bounds that were just resolved. */
    void (*constrain)(struct item *item);
    /* `height` may be NAN. */
    struct width_range (*widths)(struct item *item, double height);
    /* The height that the content needs. A group also sizes and positions its flow, in a height that may be
     * NAN. */
    double (*arrange)(struct item *item, struct space space);
    /* From the top. Without this, or if it gives NAN, the baseline is the box's bottom edge. */
    double (*baseline)(struct item *item, struct space space);
    /* Optional. Fills in what the box has for this kind of content. */
    void (*finish)(struct item *item, struct box *box);
};

/* One of the answers so far to a question about an item's content. */
struct answer {
    struct space asked;
    double values[2];
    struct answer *next;
};

struct item {
    const struct layer *layer;
    const struct sizer *sizer;
    struct layout_context *context;
    const struct item *parent; /* NULL on the canvas. */
    bool in_flow;              /* Its parent's row, column or grid places it. */
    bool has_relative_text;    /* It is, or holds, a text whose size is in percent. */
    double border;
    double reference_width; /* The nearest width around it that does not depend on it; or NAN. */

    struct bounds bounds[2];
    double position[2]; /* From the corner of its parent's content box. */
    struct space space; /* Its size, with padding and border. */

    struct answer *widths, *heights, *baselines; /* NULL until first asked. */
    union {
        struct {
            double size[2]; /* Its own. */
            const struct image_facts *facts;
            struct rect crop;
            const struct qr_symbol *symbol;
        } picture;
        struct held_text *text;
        struct {
            struct item *members;       /* From the bottom up. */
            struct item **flow;         /* Those that are in flow. */
            struct flexible *flexibles; /* Room for one for each of those. */
            int member_count, flow_count;
            int first_line_count; /* Of the flow, as it was last arranged. */
        } group;
    };
};

/* Takes the outcome of something that fills the context's error when it fails, and blames the item. */
bool item_check(struct item *item, bool succeeded);

/* Fails as a wrong scene. `key` is the one to blame, or NULL for the whole layer. */
__attribute__((format(printf, 3, 4))) bool item_refuse(struct item *item, const char *key, const char *format,
                                                       ...);

/* Zeroed; NULL on failure. */
void *context_allocate(struct layout_context *context, struct arena *arena, size_t nbytes);

/* Sets the item's bounds. Percentages are of these sizes; those of a NAN count as not given. */
void item_resolve(struct item *item, double base_width, double base_height);

static inline double insets_of(const struct bounds *bounds)
{
    return bounds->inset[0] + bounds->inset[1];
}

static inline double margins_of(const struct bounds *bounds)
{
    return bounds->margin[0] + bounds->margin[1];
}

static inline double clamped(const struct bounds *bounds, double size)
{
    return MAX(bounds->least, MIN(size, bounds->most));
}

/* With its margins. */
static inline double outer_size(const struct item *item, enum axis_name axis)
{
    return item->space.size[axis] + margins_of(&item->bounds[axis]);
}

/* The content box of an item that has its size. */
struct space content_space(const struct item *item);

/*
 * These are of a resolved item, include padding and border, and are not yet clamped. The width is the wanted
 * one, or else CSS's fit-content: as much of `available` as the content can use.
 */
double preferred_width(struct item *item, double available);
double preferred_height(struct item *item, double width);

/* What a resolved item asks of its parent's width, with its margins. */
struct width_range width_contribution(struct item *item);

/* From the top of an item that has its size. */
double item_baseline(struct item *item);
