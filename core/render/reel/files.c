#include "core/render/reel/files.h"

#include <math.h>

#include "core/animation/cycle.h"
#include "core/codec/frames/kernels.h"
#include "core/codec/frames/player.h"
#include "core/runtime/buffer.h"
#include "core/runtime/costs.h"

/* Kernels read up to a vector of pixels before a row. */
enum { LEAD_NBYTES = 2 * ROW_SLACK_NBYTES };

static struct played_frame nothing_played(const struct image_facts *facts)
{
    return (struct played_frame){facts, -1,
                                 picture_shaped(PIXELS_RGBA8, facts->header.width, facts->header.height)};
}

/* Without items, it only counts an upper bound. */
static void note_source(const struct probe *probe, const struct source *source, double start,
                        struct playing_files *files)
{
    const struct image_facts *facts = source ? probe_facts(probe, source) : NULL;
    if (!facts || !facts->frames)
        return;
    for (int i = 0; files->items && i < files->count; i++)
        if (files->items[i].facts == facts && files->items[i].start == start)
            return;
    if (files->items)
        files->items[files->count] = (struct playing_file){facts, start, nothing_played(facts), NULL};
    files->count++;
}

static void note_layers(const struct probe *probe, struct layer_list list, double start,
                        struct playing_files *files)
{
    for (const struct layer *layer = list.layers; layer && layer < list.layers + list.count; layer++) {
        if (!layer->visible)
            continue;
        note_source(probe, layer->image, start + layer->delay, files);
        note_source(probe, layer->mask.image, start + layer->delay, files);
        note_layers(probe, layer->group, start + layer->delay, files);
    }
}

bool files_gather(const struct timeline *timeline, struct arena *arena, struct playing_files *files)
{
    struct playing_files counted = {0};
    note_layers(timeline->probe, timeline->scene.stack, 0, &counted);
    *files = (struct playing_files){ARENA_NEW(arena, struct playing_file, counted.count + 1), 0};
    if (files->items)
        note_layers(timeline->probe, timeline->scene.stack, 0, files);
    return files->items;
}

size_t files_nbytes(struct playing_files files, int copies)
{
    size_t nbytes = 0;
    for (const struct playing_file *file = files.items; file && file < files.items + files.count; file++)
        nbytes += player_nbytes(&file->facts->header, file->facts->frames) +
                  (1 + copies) * buffer_footprint(LEAD_NBYTES + picture_nbytes(&file->shown.picture));
    return nbytes;
}

struct played_frame *files_new_copies(struct playing_files files, struct arena *arena)
{
    struct played_frame *copies = ARENA_NEW(arena, struct played_frame, files.count + 1);
    for (int i = 0; copies && i < files.count; i++)
        copies[i] = nothing_played(files.items[i].facts);
    return copies;
}

static int index_at(const struct playing_file *file, double seconds)
{
    return phase_of_file(file->facts, fmax(seconds - file->start, 0)).index;
}

static struct rect outdated_part(const struct played_frame *copy, int index)
{
    return frames_difference(copy->facts->frames, picture_area(&copy->picture), copy->index, index);
}

double files_rehearse(struct playing_files files, double seconds, struct played_frame *copies)
{
    double work = 0;
    for (int i = 0; i < files.count; i++) {
        const struct image_facts *facts = files.items[i].facts;
        int index = index_at(&files.items[i], seconds);
        work += player_seconds(&facts->header, facts->frames, copies[i].index, index) +
                rect_pixels(outdated_part(&copies[i], index)) * COST_COPIED_PIXEL;
        copies[i].index = index;
    }
    return work;
}

static bool give_pixels(struct picture *picture, struct error *error)
{
    if (picture->pixels)
        return true;
    uint8_t *buffer = buffer_acquire(LEAD_NBYTES + picture_nbytes(picture));
    picture->pixels = buffer ? buffer + LEAD_NBYTES : NULL;
    return buffer || fail_memory(error);
}

static void release_pixels(struct picture *picture)
{
    buffer_release(picture->pixels ? picture->pixels - LEAD_NBYTES : NULL);
    picture->pixels = NULL;
}

static bool play(struct playing_file *file, int index, const struct deadline *deadline, struct error *error)
{
    const struct image_facts *facts = file->facts;
    if (!file->player && give_pixels(&file->shown.picture, error))
        file->player = player_open(&facts->header, facts->frames, &file->shown.picture, deadline, error);
    if (file->player && player_seek(file->player, index, error))
        return true;
    return error->status == STATUS_BAD_IMAGE && fail_at(error, facts->source->pointer, facts->layer_name);
}

bool files_play(struct playing_files files, double seconds, struct played_frame *copies,
                const struct deadline *deadline, struct error *error)
{
    for (int i = 0; i < files.count; i++) {
        struct playing_file *file = &files.items[i];
        int index = index_at(file, seconds);
        if (!play(file, index, deadline, error) || !give_pixels(&copies[i].picture, error))
            return false;
        struct rect area = outdated_part(&copies[i], index);
        picture_copy(&copies[i].picture, area, &file->shown.picture, area.left, area.top);
        copies[i].index = index;
    }
    return true;
}

void files_release_copies(struct playing_files files, struct played_frame *copies)
{
    for (int i = 0; copies && i < files.count; i++)
        release_pixels(&copies[i].picture);
}

void files_close(struct playing_files files)
{
    for (int i = 0; i < files.count; i++) {
        player_close(files.items[i].player);
        files.items[i].player = NULL;
        release_pixels(&files.items[i].shown.picture);
    }
}
