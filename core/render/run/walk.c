#include "core/render/run/walk.h"

#include <string.h>

enum { BAND_ROWS = 8, WORTHWHILE_HIDDEN_PIXELS = 64 };

/* The ops that touch a band of rows, picked once for all of its spans. */
struct visits {
    const struct visit *items;
    int count;
    int last_hider; /* No later one hides anything. */
};

struct visit {
    struct rect area;
    const struct op *op;
    bool hides; /* Nothing below shows where its pixels are opaque. */
    struct visits inner, coverage;
};

struct kernels {
    const struct blend_kernels *blend;
    const struct transfer_kernels *transfer;
    const struct warp_kernels *warp;
    const struct paint_kernels *paint;
    const struct adjust_kernels *adjust;
};

struct needs {
    int spans, visits;
};

static bool has_inner_ops(const struct op *op)
{
    return op->kind == OP_GROUP || op->kind == OP_FADE;
}

/* Each list has a span to draw on and the next for its sources. A fade's coverage is one further along. */
static struct needs needs_of(struct ops ops)
{
    struct needs needs = {2, ops.count};
    for (int i = 0; i < ops.count; i++) {
        if (!has_inner_ops(&ops.items[i]))
            continue;
        struct needs inner = needs_of(ops.items[i].inner.ops),
                     coverage = needs_of(ops.items[i].inner.coverage);
        needs.spans = MAX(needs.spans, MAX(1 + inner.spans, 2 + coverage.spans));
        needs.visits += inner.visits + coverage.visits;
    }
    return needs;
}

size_t walk_scratch_nbytes(struct ops ops)
{
    struct needs needs = needs_of(ops);
    return ROUND_UP(needs.visits * sizeof(struct visit), 64) + needs.spans * sizeof(struct span);
}

static bool is_stored_rgba8(const struct op *op)
{
    return op->kind == OP_PICTURE && !op->picture.warp && op->picture.node->picture.format == PIXELS_RGBA8;
}

static struct visits pick_visits(struct ops ops, struct rect rows, struct visit **room)
{
    struct visit *visits = *room;
    int count = 0, last_hider = 0;
    for (int i = 0; i < ops.count; i++) {
        const struct op *op = &ops.items[i];
        if (op->area.top >= rows.bottom || op->area.bottom <= rows.top)
            continue;
        bool hides = op->blending.blend.mode == BLEND_NORMAL && op->blending.gain[3] == 1 &&
                     (op->opaque || is_stored_rgba8(op)) && rect_width(op->area) >= WORTHWHILE_HIDDEN_PIXELS;
        last_hider = hides ? count : last_hider;
        visits[count++] = (struct visit){.area = op->area, .op = op, .hides = hides};
    }
    *room += count;
    for (int i = 0; i < count; i++) {
        if (has_inner_ops(visits[i].op)) {
            visits[i].inner = pick_visits(visits[i].op->inner.ops, rows, room);
            visits[i].coverage = pick_visits(visits[i].op->inner.coverage, rows, room);
        }
    }
    return (struct visits){visits, count, last_hider};
}

static inline bool narrow(struct run *run, struct rect area)
{
    run->first = MAX(run->first, area.left - run->x);
    run->end = MIN(run->end, area.right - run->x);
    return run->first < run->end && run->y >= area.top && run->y < area.bottom;
}

static const uint8_t *row_under(const struct op *op, struct run run)
{
    return picture_row(&op->picture.node->picture, run.y - op->picture.top);
}

static void draw_alone(const struct kernels *kernels, struct visits visits, struct span *span,
                       struct run run);
static void draw_over(const struct kernels *kernels, struct visits visits, struct span *span, struct run run);

static void fetch(const struct kernels *kernels, const struct visit *visit, struct span *span, struct run run)
{
    const struct op *op = visit->op;
    if (op->kind == OP_GROUP)
        draw_alone(kernels, visit->inner, span, run);
    else if (op->kind == OP_PAINT)
        kernels->paint->paint(span, run, op->paint);
    else if (op->picture.warp)
        kernels->warp->sample(span, run, op->picture.warp, &op->picture.node->picture, op->picture.texels);
    else
        kernels->transfer->load(span, run, &op->picture.node->picture, run.y - op->picture.top,
                                run.x - op->picture.left, op->picture.texels);
}

static void fade(const struct kernels *kernels, const struct visit *visit, struct span *span, struct run run)
{
    static const struct blending unchanged = {.gain = {1, 1, 1, 1}};
    struct span *result = span + 1, *coverage = visit->op->inner.coverage.count ? span + 2 : NULL;
    kernels->blend->blend[BLEND_COPY](result, run, &unchanged, span);
    draw_over(kernels, visit->inner, result, run);
    if (coverage)
        draw_alone(kernels, visit->coverage, coverage, run);
    kernels->blend->fade(span, run, result, coverage, visit->op->inner.amount);
}

static inline void draw(const struct kernels *kernels, const struct visit *visit, struct span *span,
                        struct run run)
{
    const struct op *op = visit->op;
    enum blend_mode mode = op->blending.blend.mode;
    if (is_stored_rgba8(op) && !(op->picture.texels & TEXELS_LINEARISED) && mode != BLEND_EQUATION) {
        kernels->blend->blend_rgba8[mode](span, run, &op->blending, row_under(op, run),
                                          run.x - op->picture.left, op->picture.texels & TEXELS_TIMES_ALPHA);
    } else if (op->kind == OP_FADE) {
        fade(kernels, visit, span, run);
    } else if (op->kind == OP_ADJUST) {
        if (!op->adjust.unless_translucent || !op->adjust.unless_translucent->translucent)
            kernels->adjust->adjust(span, run, op->adjust.how);
    } else {
        fetch(kernels, visit, span + 1, run);
        kernels->blend->blend[mode](span, run, &op->blending, span + 1);
    }
}

static void draw_over(const struct kernels *kernels, struct visits visits, struct span *span, struct run run)
{
    for (int i = 0; i < visits.count; i++) {
        struct run part = run;
        if (narrow(&part, visits.items[i].area))
            draw(kernels, &visits.items[i], span, part);
    }
}

/* The highest op that hides a worthwhile part of the run, and that part. 0 if only the lowest might. */
static int find_hider(const struct kernels *kernels, struct visits visits, struct run run, struct run *hidden)
{
    for (int i = MIN(visits.count - 1, visits.last_hider); i > 0; i--) {
        const struct op *op = visits.items[i].op;
        *hidden = run;
        if (visits.items[i].hides && narrow(hidden, visits.items[i].area) &&
            hidden->end - hidden->first >= WORTHWHILE_HIDDEN_PIXELS &&
            (op->opaque || kernels->blend->find_opaque(hidden, row_under(op, run), run.x - op->picture.left)))
            return i;
    }
    *hidden = run;
    return 0;
}

/* Drawn on nothing, such an op is just its own pixels. Bytes are quicker to blend than to fetch. */
static bool can_be_fetched_in_place(const struct visit *visit, struct run run)
{
    struct run part = run;
    return op_is_plain(visit->op) && !is_stored_rgba8(visit->op) && narrow(&part, visit->area) &&
           part.first == run.first && part.end == run.end;
}

static void draw_alone(const struct kernels *kernels, struct visits visits, struct span *span, struct run run)
{
    struct run hidden;
    int hider = find_hider(kernels, visits, run, &hidden);
    /* Fetching may write a little past the run. Only left of what is hidden is that sure to be drawn later.
     */
    if (hider == 0 && run.first == 0 && visits.count > 0 && can_be_fetched_in_place(visits.items, run)) {
        fetch(kernels, visits.items, span, run);
        draw_over(kernels, (struct visits){.items = visits.items + 1, .count = visits.count - 1}, span, run);
        return;
    }
    struct visits below = {visits.items, hider, hider};
    if (hidden.first > run.first)
        draw_alone(kernels, below, span, (struct run){run.x, run.y, run.first, hidden.first});
    if (hidden.end < run.end)
        draw_alone(kernels, below, span, (struct run){run.x, run.y, hidden.end, run.end});
    kernels->blend->clear(span, hidden);
    draw_over(kernels, (struct visits){.items = visits.items + hider, .count = visits.count - hider}, span,
              run);
}

/* A block on its way through the ops. Its picture's first pixel lies at the corner of `area`. */
struct walk {
    struct kernels kernels;
    struct rect area;
    struct packing packing;
    struct block *block;
};

/* Whether packing such an op, drawn alone, would give back its own bytes. */
static bool survives_packing(const struct walk *walk, const struct op *op)
{
    return op->opaque && is_stored_rgba8(op) && op_is_plain(op) &&
           walk->block->picture.format == PIXELS_RGBA8 &&
           walk->packing.from_linear == !!(op->picture.texels & TEXELS_LINEARISED);
}

/* The part of the run outside which only the lowest op shows. It may be empty. */
static struct run overdrawn_part(struct visits visits, struct run run)
{
    struct run base = run, all = {run.x, run.y, run.end, run.first};
    if (!narrow(&base, visits.items[0].area) || base.first > run.first || base.end < run.end)
        return run;
    for (int i = 1; i < visits.count && (all.first > run.first || all.end < run.end); i++) {
        struct run part = run;
        if (narrow(&part, visits.items[i].area))
            all = (struct run){run.x, run.y, MIN(all.first, part.first), MAX(all.end, part.end)};
    }
    all.end = MAX(all.end, all.first);
    return all;
}

static void draw_and_pack(const struct walk *walk, struct visits visits, struct span *span, struct run part)
{
    struct run run = {part.x + part.first, part.y, 0, part.end - part.first};
    if (run.end == 0)
        return;
    draw_alone(&walk->kernels, visits, span, run);
    walk->block->translucent |= walk->kernels.transfer->pack(
        span, run.end, &walk->block->picture, run.x - walk->area.left, run.y - walk->area.top, walk->packing);
}

static void copy_stored(const struct walk *walk, const struct op *op, struct run part)
{
    ptrdiff_t x = part.x + part.first;
    if (part.first < part.end)
        memcpy(picture_row(&walk->block->picture, part.y - walk->area.top) + 4 * (x - walk->area.left),
               row_under(op, part) + 4 * (x - op->picture.left), 4 * (size_t)(part.end - part.first));
}

static void walk_band(const struct walk *walk, struct ops ops, struct rect rows)
{
    struct visit *room = walk->block->scratch;
    struct visits visits = pick_visits(ops, rows, &room);
    size_t visits_nbytes = ROUND_UP((size_t)((char *)room - (char *)walk->block->scratch), 64);
    struct span *span = (struct span *)((char *)walk->block->scratch + visits_nbytes);
    /* Much of a watermarked photograph is never touched, and need not become float. */
    bool copies = visits.count > 0 && survives_packing(walk, visits.items[0].op);

    for (int y = rows.top; y < rows.bottom; y++) {
        for (int x = rows.left; x < rows.right; x += SPAN_PIXELS) {
            struct run run = {x, y, 0, MIN(SPAN_PIXELS, rows.right - x)};
            struct run part = copies ? overdrawn_part(visits, run) : run;
            /* First, because packing may write a little past its end. */
            draw_and_pack(walk, visits, span, part);
            if (copies) {
                copy_stored(walk, visits.items[0].op, (struct run){x, y, 0, part.first});
                copy_stored(walk, visits.items[0].op, (struct run){x, y, part.end, run.end});
            }
        }
    }
}

void walk_block(struct ops ops, struct rect area, struct packing packing, struct block *block)
{
    const struct walk walk = {{ISA_CHOSEN(blend_kernels), ISA_CHOSEN(transfer_kernels),
                               ISA_CHOSEN(warp_kernels), ISA_CHOSEN(paint_kernels),
                               ISA_CHOSEN(adjust_kernels)},
                              area,
                              packing,
                              block};
    for (int top = area.top + block->top, bottom = area.top + block->bottom; top < bottom; top += BAND_ROWS)
        walk_band(&walk, ops, (struct rect){area.left, top, area.right, MIN(top + BAND_ROWS, bottom)});
}
