#include "core/codec/gif/blocks.h"

#include <string.h>

#include "core/codec/endian.h"

enum {
    SCREEN_END = 13, /* The signature and the screen's descriptor. */
    SCREEN_FLAGS = 10,
    DESCRIPTOR_NBYTES = 9,
    DESCRIPTOR_FLAGS = 8,
    HAS_PALETTE = 0x80,
    INTERLACED = 0x40,
    CONTROL_LABEL = 0xf9,
    APPLICATION_LABEL = 0xff,
};

static int colour_count(uint8_t flags)
{
    return flags & HAS_PALETTE ? 2 << (flags & 7) : 0;
}

/* NULL from the file's end on. */
static const uint8_t *take(struct gif_cursor *cursor, int nbytes)
{
    cursor->ran_out |= cursor->end - cursor->at < nbytes;
    if (cursor->ran_out)
        return NULL;
    cursor->at += nbytes;
    return cursor->at - nbytes;
}

/* Returns the length of the next data block: 0 after the last. */
static int take_block(struct gif_cursor *cursor, const uint8_t **block)
{
    const uint8_t *length = take(cursor, 1);
    *block = length ? take(cursor, *length) : NULL;
    return *block ? *length : 0;
}

void gif_skip_data(struct gif_cursor *cursor)
{
    for (const uint8_t *block; take_block(cursor, &block) > 0;)
        continue;
}

struct gif_cursor gif_cursor_of(const struct image_header *header)
{
    struct gif_cursor cursor = {header->bytes, header->bytes, header->bytes + header->nbytes, .loop = 1};
    const uint8_t *screen = take(&cursor, SCREEN_END);
    if (screen) {
        cursor.screen_width = (int)little_endian(screen + 6, 2);
        cursor.screen_height = (int)little_endian(screen + 8, 2);
        take(&cursor, 3 * colour_count(screen[SCREEN_FLAGS]));
    }
    return cursor;
}

/* Some writers count the disposal's bits wrongly, and so mean 3 by 4. */
static void read_control(const uint8_t *fields, struct file_frame *frame)
{
    static const enum disposal disposals[8] = {[2] = DISPOSAL_CLEAR, DISPOSAL_RESTORE, DISPOSAL_RESTORE};
    frame->disposal = disposals[fields[0] >> 2 & 7];
    frame->seconds = (int)little_endian(fields + 1, 2) / 100.0;
    frame->clear_index = fields[0] & 1 ? fields[3] : -1;
}

static bool names_looping(const uint8_t *block, int nbytes)
{
    return nbytes == 11 && (memcmp(block, "NETSCAPE2.0", 11) == 0 || memcmp(block, "ANIMEXTS1.0", 11) == 0);
}

static void read_extension(struct gif_cursor *cursor, struct file_frame *frame)
{
    const uint8_t *label = take(cursor, 1), *block;
    int nbytes = take_block(cursor, &block);
    if (nbytes >= 4 && *label == CONTROL_LABEL)
        read_control(block, frame);
    if (names_looping(block, nbytes) && *label == APPLICATION_LABEL) {
        nbytes = take_block(cursor, &block);
        /* The file counts the repeats after the first round. */
        if (nbytes >= 3 && block[0] == 1)
            cursor->loop = (int)little_endian(block + 1, 2) ? (int)little_endian(block + 1, 2) + 1 : 0;
    }
    if (nbytes > 0)
        gif_skip_data(cursor);
}

static struct rect area_of(const uint8_t *fields)
{
    return rect_at((int)little_endian(fields, 2), (int)little_endian(fields + 2, 2),
                   (int)little_endian(fields + 4, 2), (int)little_endian(fields + 6, 2));
}

static bool read_descriptor(struct gif_cursor *cursor, struct file_frame *frame)
{
    const uint8_t *fields = take(cursor, DESCRIPTOR_NBYTES);
    if (!fields || !take(cursor, 3 * colour_count(fields[DESCRIPTOR_FLAGS]) + 1))
        return false;
    frame->offset = (size_t)(fields - cursor->start);
    frame->area = area_of(fields);
    frame->opaque = frame->clear_index < 0;
    return true;
}

bool gif_next_image(struct gif_cursor *cursor, struct file_frame *frame)
{
    *frame = (struct file_frame){.blends = true, .clear_index = -1};
    /* Stray bytes between blocks are passed over, and the trailer may be missing. */
    for (bool announced = false; !cursor->ran_out && (announced || cursor->at < cursor->end);) {
        const uint8_t *introducer = take(cursor, 1);
        if (!introducer || *introducer == ';')
            break;
        if (*introducer == ',')
            return read_descriptor(cursor, frame);
        if (*introducer == '!') {
            announced |= cursor->at < cursor->end && *cursor->at == CONTROL_LABEL;
            read_extension(cursor, frame);
        }
    }
    return false;
}

struct gif_image gif_image_of(const struct image_header *header, const struct file_frame *frame)
{
    const uint8_t *fields = header->bytes + frame->offset, *colours = fields + DESCRIPTOR_NBYTES;
    int count = colour_count(fields[DESCRIPTOR_FLAGS]);
    return (struct gif_image){.area = frame->area,
                              .interlaced = fields[DESCRIPTOR_FLAGS] & INTERLACED,
                              .colours = count ? colours : header->bytes + SCREEN_END,
                              .colour_count = count ? count : colour_count(header->bytes[SCREEN_FLAGS]),
                              .data = colours + 3 * (size_t)count};
}
