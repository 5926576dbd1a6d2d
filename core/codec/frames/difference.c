#include "core/codec/frames/difference.h"

#include "core/codec/frames/kernels.h"
#include "core/runtime/buffer.h"

struct changes {
    struct rect changed, vanished;
    double count;
    bool translucent;
};

static bool give_pixels(struct patch *patch, struct rect area)
{
    patch->area = area;
    patch->picture = picture_shaped(PIXELS_RGBA8, rect_width(area), rect_height(area));
    return (patch->picture.pixels = buffer_acquire(picture_nbytes(&patch->picture)));
}

/* Fills an area of the canvas in the patch, from a picture whose first pixel lies at (left, top). */
static void copy_into(const struct patch *patch, struct rect area, const struct picture *from, int left,
                      int top)
{
    picture_copy(&patch->picture, rect_moved(area, -patch->area.left, -patch->area.top), from,
                 area.left - left, area.top - top);
}

static void harden_alpha(const struct frame_change *change)
{
    const struct picture *picture = change->picture;
    for (int y = 0; change->coding == CODING_PALETTE && y < picture->height; y++)
        ISA_CHOSEN(frame_kernels)->harden_alpha(pixel_at(picture, 0, y), picture->width);
}

static bool is_opaque(const struct picture *picture)
{
    uint32_t common = FULL_ALPHA_BITS;
    for (int y = 0; y < picture->height && common == FULL_ALPHA_BITS; y++)
        common &= ISA_CHOSEN(frame_kernels)->common_bits(pixel_at(picture, 0, y), picture->width);
    return common == FULL_ALPHA_BITS;
}

bool patch_of_all(const struct frame_change *change, struct patch *patch)
{
    harden_alpha(change);
    picture_copy(change->shown, change->area, change->picture, 0, 0);
    if (!give_pixels(patch, change->area))
        return false;
    copy_into(patch, patch->area, change->picture, 0, 0);
    patch->opaque = is_opaque(&patch->picture);
    patch->steady = change->coding == CODING_LOSSY && !patch->opaque;
    return true;
}

static bool is_block_close(const struct frame_change *change, struct rect block)
{
    for (int y = block.top; y < block.bottom; y++)
        if (!ISA_CHOSEN(frame_kernels)
                 ->are_close(pixel_at(change->shown, block.left, y),
                             pixel_at(change->picture, block.left - change->area.left, y - change->area.top),
                             rect_width(block), change->tolerance))
            return false;
    return true;
}

/* Blocks are held against what was last written of them, so small changes cannot add up unseen. */
static void undo_small_changes(const struct frame_change *change)
{
    enum { SIDE = 8 };
    struct rect area = change->area;
    for (int top = area.top; top < area.bottom; top += SIDE) {
        for (int left = area.left; left < area.right; left += SIDE) {
            struct rect block = rect_overlap(rect_at(left, top, SIDE, SIDE), area);
            if (is_block_close(change, block))
                picture_copy(change->picture, rect_moved(block, -area.left, -area.top), change->shown, left,
                             top);
        }
    }
}

static struct rect with_stretch(struct rect rect, struct stretch stretch, int left, int y)
{
    return rect_around(rect, (struct rect){left + stretch.first, y, left + stretch.end, y + 1});
}

static struct changes find_changes(const struct frame_change *change)
{
    struct rect area = change->area;
    struct changes changes = {0};
    for (int y = area.top; y < area.bottom; y++) {
        struct row_changes row = ISA_CHOSEN(frame_kernels)
                                     ->compare(pixel_at(change->shown, area.left, y),
                                               pixel_at(change->picture, 0, y - area.top), rect_width(area));
        changes.changed = with_stretch(changes.changed, row.changed, area.left, y);
        changes.vanished = with_stretch(changes.vanished, row.vanished, area.left, y);
        changes.count += row.count;
        changes.translucent |= row.translucent;
    }
    return changes;
}

static bool clear_afterwards(struct patch *patch, struct rect vanished)
{
    patch->cleared_after = true;
    if (rect_holds(patch->area, vanished))
        return true;
    struct patch grown = *patch;
    if (!give_pixels(&grown, rect_around(patch->area, vanished)))
        return false;
    picture_clear(&grown.picture, picture_area(&grown.picture));
    copy_into(&grown, patch->area, &patch->picture, patch->area.left, patch->area.top);
    buffer_release(patch->picture.pixels);
    grown.opaque = false;
    *patch = grown;
    return true;
}

/* The part of an area that holds all its visible pixels. */
static struct rect inked_part(const struct picture *picture, struct rect area)
{
    struct rect ink = {0};
    for (int y = area.top; y < area.bottom; y++) {
        const uint32_t *row = pixel_at(picture, area.left, y);
        struct stretch stretch = {0, rect_width(area)};
        while (stretch.first < stretch.end && !row[stretch.first])
            stretch.first++;
        while (stretch.first < stretch.end && !row[stretch.end - 1])
            stretch.end--;
        ink = with_stretch(ink, stretch, area.left, y);
    }
    return ink;
}

/*
 * Coding a pixel again that has not changed would make it flicker, unless that is lossless. Then it pays to
 * leave such pixels clear only if they are many, since scattered holes spoil prediction.
 */
static bool should_blend(const struct frame_change *change, const struct changes *changes)
{
    if (change->coding == CODING_PALETTE)
        return true;
    return !changes->translucent &&
           (change->coding == CODING_LOSSY || changes->count < 0.75 * rect_pixels(changes->changed));
}

/* Amid change, a few pixels keep their value by chance. Leaving them clear costs more than coding them. */
static void close_pinholes(uint32_t *row, const uint32_t *shown, int width)
{
    enum { WIDEST_PINHOLE = 4 };
    for (int x = 0, last_opaque = -WIDEST_PINHOLE - 2; x < width; x++) {
        if (row[x] < FULL_ALPHA_BITS)
            continue;
        for (int hole = last_opaque + 1; x - last_opaque <= WIDEST_PINHOLE + 1 && hole < x; hole++)
            row[hole] = shown[hole] >= FULL_ALPHA_BITS ? shown[hole] : row[hole];
        last_opaque = x;
    }
}

/* A lossy coder is given the colour of what it leaves clear, so that it sees no edge there. */
static void keep_changes(const struct frame_change *change, struct rect changed, const struct patch *patch)
{
    uint32_t kept_bits = change->coding == CODING_LOSSY ? ~FULL_ALPHA_BITS : 0;
    struct rect area = patch->area, given = change->area;
    for (int y = area.top; y < area.bottom; y++) {
        const struct frame_kernels *kernels = ISA_CHOSEN(frame_kernels);
        uint32_t *to = pixel_at(&patch->picture, 0, y - area.top);
        const uint32_t *before = pixel_at(change->shown, area.left, y);
        int skipped = changed.left - area.left;
        kernels->keep_changes(to, before, before, rect_width(area), kept_bits);
        if (y >= changed.top && y < changed.bottom)
            kernels->keep_changes(to + skipped, before + skipped,
                                  pixel_at(change->picture, changed.left - given.left, y - given.top),
                                  rect_width(changed), kept_bits);
        if (change->coding == CODING_LOSSY)
            close_pinholes(to, before, rect_width(area));
    }
}

static void bring_up_to_date(const struct frame_change *change, struct rect area)
{
    picture_copy(change->shown, area, change->picture, area.left - change->area.left,
                 area.top - change->area.top);
}

/*
 * A frame that does not blend codes all of its area again. What stands still there keeps its look only if it
 * falls into the same blocks each time.
 */
static struct rect whole_blocks(struct rect area, const struct picture *canvas)
{
    return rect_overlap((struct rect){area.left - area.left % STEADY_GRID, area.top - area.top % STEADY_GRID,
                                      ROUND_UP(area.right, STEADY_GRID), ROUND_UP(area.bottom, STEADY_GRID)},
                        picture_area(canvas));
}

/* Steady coding takes more bytes, which would be wasted where every visible block changes. */
static bool has_still_block(const struct frame_change *change, struct rect changed)
{
    struct rect area = whole_blocks(changed, change->shown);
    for (int top = area.top; top < area.bottom; top += STEADY_GRID) {
        for (int left = area.left; left < area.right; left += STEADY_GRID) {
            struct rect block = rect_overlap(rect_at(left, top, STEADY_GRID, STEADY_GRID), changed);
            if (is_block_close(change, block) && !rect_is_empty(inked_part(change->shown, block)))
                return true;
        }
    }
    return false;
}

bool patch_of_changes(const struct frame_change *change, struct patch *previous, struct patch *patch)
{
    harden_alpha(change);
    if (change->coding == CODING_LOSSY)
        undo_small_changes(change);
    struct changes changes = find_changes(change);
    struct rect area = changes.changed, repainted = {0};
    if (rect_is_empty(area))
        return true;
    if (change->coding == CODING_PALETTE && !rect_is_empty(changes.vanished)) {
        if (!clear_afterwards(previous, changes.vanished))
            return false;
        repainted = inked_part(change->shown, previous->area);
        area = rect_around(area, repainted);
    }
    patch->blends = should_blend(change, &changes);
    patch->steady = change->coding == CODING_LOSSY && !patch->blends && has_still_block(change, area);
    if (patch->steady)
        area = whole_blocks(area, change->shown);
    area.left -= area.left % change->grid;
    area.top -= area.top % change->grid;
    if (!give_pixels(patch, area))
        return false;
    if (patch->blends)
        keep_changes(change, changes.changed, patch);
    bring_up_to_date(change, changes.changed);
    copy_into(patch, patch->blends ? repainted : area, change->shown, 0, 0);
    patch->opaque = is_opaque(&patch->picture);
    return true;
}
