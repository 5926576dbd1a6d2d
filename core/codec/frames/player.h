/* Draws an animated file's frames over each other, as a browser does. One thread at a time. */
#pragma once

#include "core/codec/frames/list.h"

struct player;

/* The most that a player holds, beside its canvas. */
size_t player_nbytes(const struct image_header *header, const struct frame_list *list);

/* A rough estimate of going from one frame, or from -1, to another. */
double player_seconds(const struct image_header *header, const struct frame_list *list, int from, int to);

/*
 * `canvas` is PIXELS_RGBA8 of the file's stored size, with all its rows. It and the other arguments are
 * borrowed until the player is closed. NULL on failure.
 */
struct player *player_open(const struct image_header *header, const struct frame_list *list,
                           const struct picture *canvas, const struct deadline *deadline,
                           struct error *error);

/* Makes the canvas show that frame. After a failure the player can only be closed. */
bool player_seek(struct player *player, int index, struct error *error);

/* Accepts NULL. */
void player_close(struct player *player);
