/* Walks through a GIF's blocks, forgiving what browsers forgive. Everything here points into the file. */
#pragma once

#include "core/codec/frames/list.h"

struct gif_cursor {
    const uint8_t *start, *at, *end;
    bool ran_out;
    int screen_width, screen_height;
    int loop; /* Times played, as far as the blocks passed say. */
};

/* An image's descriptor, and the palette that applies to it. */
struct gif_image {
    struct rect area;
    bool interlaced;
    const uint8_t *colours; /* Triples. */
    int colour_count;
    const uint8_t *data; /* From its code size on. */
};

/* Starts before the first block. */
struct gif_cursor gif_cursor_of(const struct image_header *header);

/*
 * Reads up to the data blocks of the next image, and overwrites *frame with what the blocks before it say.
 * False if there is none; `ran_out` then tells a file that ends within a block.
 */
bool gif_next_image(struct gif_cursor *cursor, struct file_frame *frame);

/* Of a frame that gif_next_image gave. */
struct gif_image gif_image_of(const struct image_header *header, const struct file_frame *frame);

/* Passes data blocks, and the empty one that ends them. */
void gif_skip_data(struct gif_cursor *cursor);
