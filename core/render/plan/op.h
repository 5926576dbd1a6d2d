/*
 * An op is one step of a span's way through the stack, and the planner's word for "something drawn
 * somewhere". Ops are values: those that wrap or move one return another, and never change what it points to.
 * One with an empty area draws nothing. All positions are the canvas's.
 */
#pragma once

#include "core/blend/blend.h"
#include "core/filter/warp.h"
#include "core/paint/paint.h"
#include "core/render/plan/planner.h"

enum op_kind {
    OP_PICTURE,
    OP_PAINT,
    OP_GROUP,  /* Its ops, drawn alone on nothing. */
    OP_FADE,   /* Its ops, drawn on what is there, and kept by `amount` times the alpha of `coverage`. */
    OP_ADJUST, /* Changes what is there. */
};

/* From the bottom up. */
struct ops {
    struct op *items;
    int count, capacity;
};

struct op {
    enum op_kind kind;
    struct rect area;
    struct blending blending; /* Of a picture, paint or group. */
    bool opaque;              /* All over its area, before the gain. */
    union {
        struct {
            struct node *node;
            enum texels texels;
            int left, top;           /* Where the picture's first pixel lies, without a warp. */
            const struct warp *warp; /* Or NULL. */
        } picture;
        const struct paint *paint;
        struct {
            struct ops ops, coverage; /* No coverage: all of the area. */
            float amount;
        } inner;
        struct {
            struct adjustment how;
            struct node *unless_translucent; /* Or NULL. */
        } adjust;
    };
};

/* These blend normally, with no gain. */
struct op op_of_node(struct node *node, int left, int top, enum texels texels, bool opaque);
struct op op_of_paint(struct planner *planner, const struct paint *paint, struct rect area);
struct op op_of_fill(struct planner *planner, const struct fill *fill, struct rect box);
struct op op_of_colour(struct planner *planner, struct colour colour, struct rect area);
struct op op_of_group(struct ops ops);
struct op op_of_pair(struct planner *planner, struct op below, struct op above);

struct op op_of_adjustment(struct adjustment how, struct rect area);

static inline bool op_is_empty(struct op op)
{
    return rect_is_empty(op.area);
}

bool op_blends_normally(const struct op *op);

/* Whether it blends normally, with no gain. */
bool op_is_plain(const struct op *op);

struct op op_clipped(struct op op, struct rect clip);
struct op op_blending_by(struct op op, enum blend_mode mode);

/* A plain op, on an area that holds its own: the rest is clear, which matters to some modes. */
struct op op_padded(struct planner *planner, struct op op, struct rect area);

struct op op_adjusted(struct planner *planner, struct op op, struct adjustment how);

/* Leaves out an empty op, and opens a group where associativity allows. */
void ops_append(struct planner *planner, struct ops *ops, struct op op);

/* Appends `drawn`, kept by `amount` as far as `coverage`, a plain op, is opaque. */
void ops_append_faded(struct planner *planner, struct ops *ops, struct ops drawn, struct op coverage,
                      float amount);

/* A list that, with nothing below it, draws what the op draws. */
struct ops ops_of(struct planner *planner, struct op op);
