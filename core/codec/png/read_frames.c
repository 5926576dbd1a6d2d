/* APNG in. Each frame is cut out as a PNG of its own, and decoded as any still is. */
#include "core/codec/frames/list.h"
#include "core/codec/png/extract.h"
#include "core/runtime/buffer.h"
#include "core/runtime/costs.h"

enum { ACTL_NBYTES = 8, MOST_LOOPS = 65535 };

static bool read_control(const struct contents *contents, struct chunk chunk, struct file_frame *frame,
                         struct error *error)
{
    const uint8_t *fields = chunk.data;
    if (chunk.nbytes != FCTL_NBYTES || !chunk_is_intact(chunk) || fields[24] > DISPOSAL_RESTORE)
        return fail(error, STATUS_BAD_IMAGE, "The PNG is damaged: its fcTL chunk is not intact.");
    uint64_t width = load_big_endian(fields + 4), height = load_big_endian(fields + 8),
             left = load_big_endian(fields + 12), top = load_big_endian(fields + 16);
    if (width == 0 || height == 0 || left + width > (uint64_t)contents->width ||
        top + height > (uint64_t)contents->height)
        return fail(error, STATUS_BAD_IMAGE, "The PNG is damaged: the frame does not lie within the image.");
    uint32_t delay = load_big_endian(fields + 20), denominator = delay & 0xffff;
    struct contents image = *contents;
    image.width = (int)width;
    image.height = (int)height;
    /* The extracted file is held, and may be joined and inflated whole, into a picture of 16 bits. */
    size_t extracted_nbytes = extract_nbytes(&image);
    *frame = (struct file_frame){
        .area = rect_at((int)left, (int)top, image.width, image.height),
        .seconds = (double)(delay >> 16) / (denominator ? denominator : 100),
        .disposal = fields[24],
        .blends = fields[25],
        .opaque = contents->channels % 2 == 1 && !contents->transparency.data,
        .working_nbytes = (contents->depth == 16 ? 7 : 3) * buffer_footprint(extracted_nbytes) + (512 << 10),
        .work_seconds = (double)extracted_nbytes * COST_APNG_READ_RAW_BYTE};
    return true;
}

/* A frame is noted once the chunk after its pixels shows that they are all there. */
struct apng_walk {
    const struct image_header *header;
    struct contents contents;
    uint32_t promised;       /* By acTL; 0 for a still. */
    struct file_frame frame; /* Its offset is that of its fcTL's data, or 0 if its pixels are in IDAT. */
    bool has_frame, past_data;
};

static void end_frame(struct apng_walk *walk, struct frame_list *list)
{
    if (walk->has_frame && (uint32_t)list->count < walk->promised)
        frames_note(walk->header, list, walk->frame);
    walk->has_frame = false;
}

static bool note_chunk(struct apng_walk *walk, struct chunk chunk, struct frame_list *list,
                       struct error *error)
{
    if (chunk_is_named(chunk, "acTL") && !walk->past_data && chunk.nbytes == ACTL_NBYTES) {
        walk->promised = load_big_endian(chunk.data);
        list->loop = (int)MIN(load_big_endian(chunk.data + 4), MOST_LOOPS);
    } else if (chunk_is_named(chunk, "fcTL") && walk->promised) {
        end_frame(walk, list);
        if (!read_control(&walk->contents, chunk, &walk->frame, error))
            return false;
        walk->has_frame = true;
        walk->frame.offset = walk->past_data ? (size_t)(chunk.data - walk->header->bytes) : 0;
        /* The IDAT chunks always hold the whole canvas. */
        if (!walk->past_data && !frame_fills_png(&walk->contents, chunk))
            return fail(error, STATUS_BAD_IMAGE, "The PNG is damaged: its first frame is not its own size.");
    } else {
        walk->past_data |= chunk_is_named(chunk, "IDAT");
        walk->frame.work_seconds += chunk.nbytes * COST_APNG_READ_BYTE;
    }
    return true;
}

static bool walk_frames(const struct image_header *header, struct frame_list *list, struct error *error)
{
    struct apng_walk walk = {.header = header};
    if (!contents_read(header->bytes, header->nbytes, &walk.contents, error))
        return false;
    size_t offset = SIGNATURE_NBYTES;
    bool ended = false, has_pixels = false;
    for (struct chunk chunk; !ended && chunk_take(header->bytes, header->nbytes, &offset, &chunk);) {
        if (!note_chunk(&walk, chunk, list, error))
            return false;
        if (walk.past_data && !walk.promised)
            return true;
        ended = chunk_is_named(chunk, "IEND");
        has_pixels = chunk_is_named(chunk, "fdAT") || chunk_is_named(chunk, "IDAT");
    }
    /* A file may lack its IEND, or part of it, and yet have every pixel. */
    size_t rest = header->nbytes - offset;
    bool in_pixels = rest >= CHUNK_HEAD_NBYTES && memcmp(header->bytes + offset + 6, "AT", 2) == 0;
    if (ended || (has_pixels && !in_pixels))
        end_frame(&walk, list);
    return ended || (uint32_t)list->count == walk.promised || fail_truncated_png(error);
}

static void read_contents(const struct image_header *header, void *context)
{
    contents_read(header->bytes, header->nbytes, context, &(struct error){0});
}

static void narrow(const struct picture *deep, const struct picture *picture)
{
    for (int y = 0; y < picture->height; y++) {
        const uint16_t *from = (const uint16_t *)picture_row(deep, y);
        uint8_t *to = picture_row(picture, y);
        for (int i = 0; i < 4 * picture->width; i++)
            to[i] = (uint8_t)((from[i] + 128) / 257);
    }
}

static bool decode_still(const struct extracted_png *file, const struct picture *picture,
                         const struct deadline *deadline, struct error *error)
{
    struct image_header header;
    if (!image_read_header(file->bytes, file->nbytes, &header, error))
        return false;
    struct decode_plan plan = decode_plan(&header, 1);
    struct picture deep = picture_shaped(plan.format, plan.width, plan.height);
    if (plan.format != PIXELS_RGBA8 && !(deep.pixels = buffer_acquire(picture_nbytes(&deep))))
        return fail_memory(error);
    struct decoder *decoder = decoder_open(&header, &plan, deadline, error);
    bool ok = decoder && decoder_read(decoder, deep.pixels ? &deep : picture, 0, plan.height, error);
    decoder_close(decoder);
    if (ok && deep.pixels)
        narrow(&deep, picture);
    buffer_release(deep.pixels);
    return ok;
}

static bool decode_frame(const struct image_header *header, const void *context,
                         const struct file_frame *frame, const struct picture *picture,
                         const struct deadline *deadline, struct error *error)
{
    struct chunk control = {frame->offset ? header->bytes + frame->offset : NULL, FCTL_NBYTES};
    struct extracted_png file;
    bool ok = extract_png(header, context, control, deadline, &file, error) &&
              decode_still(&file, picture, deadline, error);
    buffer_release(file.bytes);
    return ok;
}

const struct frame_reader frame_reader_for_png = {
    .walk = walk_frames,
    .begin = read_contents,
    .context_nbytes = sizeof(struct contents),
    .decode = decode_frame,
};
