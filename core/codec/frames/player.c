#include "core/codec/frames/player.h"

#include <stdlib.h>

#include "core/codec/frames/kernels.h"
#include "core/runtime/buffer.h"
#include "core/runtime/costs.h"

struct player {
    const struct image_header *header;
    const struct frame_list *list;
    const struct frame_reader *reader;
    const struct deadline *deadline;
    struct picture canvas;
    struct picture kept; /* What lay under the shown frame, if that is to be restored. */
    uint8_t *decoded;    /* Room for any one frame. */
    int shown;           /* Or -1. */
    max_align_t context[];
};

static size_t room_for(int width, int height)
{
    struct picture picture = picture_shaped(PIXELS_RGBA8, width, height);
    return picture_nbytes(&picture);
}

size_t player_nbytes(const struct image_header *header, const struct frame_list *list)
{
    return buffer_footprint(room_for(list->widest, list->tallest)) + list->working_nbytes +
           (list->restores ? buffer_footprint(room_for(header->width, header->height)) : 0);
}

double player_seconds(const struct image_header *header, const struct frame_list *list, int from, int to)
{
    int first = first_frame_towards(list, from, to);
    double seconds = first == 0 ? COST_COPIED_PIXEL * header->width * header->height : 0;
    for (int i = first; i <= to; i++)
        seconds += list->items[i].work_seconds;
    return seconds;
}

void player_close(struct player *player)
{
    if (!player)
        return;
    buffer_release(player->decoded);
    buffer_release(player->kept.pixels);
    free(player);
}

struct player *player_open(const struct image_header *header, const struct frame_list *list,
                           const struct picture *canvas, const struct deadline *deadline, struct error *error)
{
    const struct frame_reader *reader = format_traits(header->format)->frame_reader;
    struct player *player = malloc(sizeof *player + reader->context_nbytes);
    if (player) {
        *player = (struct player){header, list, reader, deadline, *canvas, *canvas, .shown = -1};
        player->decoded = buffer_acquire(room_for(list->widest, list->tallest));
        player->kept.pixels = list->restores ? buffer_acquire(picture_nbytes(canvas)) : NULL;
        if (reader->begin)
            reader->begin(header, player->context);
        if (player->decoded && (player->kept.pixels || !list->restores))
            return player;
    }
    player_close(player);
    fail_memory(error);
    return NULL;
}

static struct rect visible_area(const struct player *player, const struct file_frame *frame)
{
    return rect_overlap(frame->area, picture_area(&player->canvas));
}

static void dispose_of(const struct player *player, const struct file_frame *frame)
{
    struct rect area = visible_area(player, frame);
    if (frame->disposal == DISPOSAL_CLEAR)
        picture_clear(&player->canvas, area);
    else if (frame->disposal == DISPOSAL_RESTORE)
        picture_copy(&player->canvas, area, &player->kept, area.left, area.top);
}

static bool draw(const struct player *player, const struct file_frame *frame, struct error *error)
{
    struct rect area = visible_area(player, frame);
    if (rect_is_empty(area))
        return true;
    struct picture picture = picture_shaped(PIXELS_RGBA8, rect_width(frame->area), rect_height(frame->area));
    picture.pixels = player->decoded;
    if (!player->reader->decode(player->header, player->context, frame, &picture, player->deadline, error))
        return false;
    if (frame->disposal == DISPOSAL_RESTORE)
        picture_copy(&player->kept, area, &player->canvas, area.left, area.top);
    if (!frame->blends || frame->opaque) {
        picture_copy(&player->canvas, area, &picture, 0, 0);
        return true;
    }
    for (int y = area.top; y < area.bottom; y++)
        ISA_CHOSEN(frame_kernels)
            ->draw_over(pixel_at(&player->canvas, area.left, y), pixel_at(&picture, 0, y - area.top),
                        rect_width(area));
    return true;
}

bool player_seek(struct player *player, int index, struct error *error)
{
    const struct file_frame *frames = player->list->items;
    for (int i = first_frame_towards(player->list, player->shown, index); i <= index; i++) {
        if (i == frames[i].key_frame)
            picture_clear(&player->canvas, picture_area(&player->canvas));
        else
            dispose_of(player, &frames[i - 1]);
        if (!deadline_check(player->deadline, error) || !draw(player, &frames[i], error))
            return fail_in_frame(error, i);
    }
    player->shown = index;
    return true;
}
