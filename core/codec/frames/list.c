#include "core/codec/frames/list.h"

#include <stdio.h>
#include <string.h>

#include "core/runtime/costs.h"

/* Old programs wrote no delay, and relied on slow computers. Browsers make up for that. */
static const double LONGEST_IGNORED_SECONDS = 0.0105, SUBSTITUTE_SECONDS = 0.1;

void frames_note(const struct image_header *header, struct frame_list *list, struct file_frame frame)
{
    bool fills = rect_holds(frame.area, rect_at(0, 0, header->width, header->height));
    bool hides_all = fills && (frame.opaque || !frame.blends) && frame.disposal != DISPOSAL_RESTORE;
    if (frame.seconds < LONGEST_IGNORED_SECONDS)
        frame.seconds = SUBSTITUTE_SECONDS;
    frame.work_seconds += COST_FRAME_READ + rect_pixels(frame.area) * COST_COMPOSED_PIXEL;
    frame.end = list->duration += frame.seconds;

    if (list->count == 0)
        list->opaque = fills && frame.opaque && frame.disposal != DISPOSAL_RESTORE;
    list->opaque &= (frame.opaque || frame.blends) && frame.disposal != DISPOSAL_CLEAR;
    list->restores |= frame.disposal == DISPOSAL_RESTORE;
    list->widest = MAX(list->widest, rect_width(frame.area));
    list->tallest = MAX(list->tallest, rect_height(frame.area));
    list->working_nbytes = MAX(list->working_nbytes, frame.working_nbytes);
    if (list->items) {
        frame.key_frame =
            hides_all || list->count == 0 ? list->count : list->items[list->count - 1].key_frame;
        list->items[list->count] = frame;
    }
    list->count++;
}

bool fail_in_frame(struct error *error, int index)
{
    if (error->status != STATUS_BAD_IMAGE)
        return false;
    char reason[sizeof error->detail];
    memcpy(reason, error->detail, sizeof reason);
    return fail(error, STATUS_BAD_IMAGE, "In frame %d: %s", index + 1, reason);
}

bool frames_list(const struct image_header *header, struct file_frame *items, struct frame_list *list,
                 struct error *error)
{
    const struct frame_reader *reader = format_traits(header->format)->frame_reader;
    *list = (struct frame_list){.items = items};
    bool whole = !reader || reader->walk(header, list, error);
    /* What is wrong with a first frame is for the still's decoder to say, since that forgives more. */
    if (!whole && list->count > 0)
        return fail_in_frame(error, list->count);
    if (list->count <= 1)
        *list = (struct frame_list){.count = 1};
    return true;
}

int frame_at(const struct frame_list *list, double seconds)
{
    int low = 0, high = list->count - 1;
    while (low < high) {
        int middle = (low + high) / 2;
        if (seconds < list->items[middle].end)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

int first_frame_towards(const struct frame_list *list, int from, int to)
{
    int key_frame = list->items[to].key_frame;
    return from > to ? key_frame : MAX(from + 1, key_frame);
}

struct rect frames_difference(const struct frame_list *list, struct rect canvas, int from, int to)
{
    if (from < 0 || from > to)
        return canvas;
    struct rect changed = {0};
    for (const struct file_frame *frame = list->items + from; frame < list->items + to; frame++) {
        if (frame->disposal != DISPOSAL_KEEP)
            changed = rect_around(changed, frame->area);
        changed = rect_around(changed, frame[1].area);
    }
    return rect_overlap(changed, canvas);
}
