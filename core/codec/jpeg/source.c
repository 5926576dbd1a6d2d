#include "core/codec/jpeg/source.h"

#include <string.h>

static const char profile_mark[] = "ICC_PROFILE";

/* After the mark come the piece's number, from 1, and the number of pieces. */
static void note_profile_piece(struct jpeg_source *source, const uint8_t *body, size_t nbytes)
{
    size_t head_nbytes = sizeof profile_mark + 2;
    if (nbytes <= head_nbytes || memcmp(body, profile_mark, sizeof profile_mark) != 0)
        return;
    int number = MAX(body[sizeof profile_mark], 1);
    if (source->profile_pieces[number - 1].iov_base)
        return;
    source->profile_pieces[number - 1] = (struct iovec){(void *)(body + head_nbytes), nbytes - head_nbytes};
    source->profile_piece_count =
        MAX(source->profile_piece_count, MAX(number, body[sizeof profile_mark + 1]));
}

/* Reads metadata in place. jpeg_save_markers would copy it, in time quadratic in the number of markers. */
static boolean on_metadata(j_decompress_ptr decompressor)
{
    struct jpeg_source *source = (struct jpeg_source *)decompressor;
    struct jpeg_source_mgr *input = decompressor->src;
    const uint8_t *segment = input->next_input_byte;
    size_t nbytes = input->bytes_in_buffer < 2 ? 2 : (size_t)MAX(segment[0] << 8 | segment[1], 2);
    if (nbytes > input->bytes_in_buffer) {
        input->bytes_in_buffer = 0;
        return TRUE;
    }
    if (decompressor->unread_marker == JPEG_APP0 + 2)
        note_profile_piece(source, segment + 2, nbytes - 2);
    else if (source->orientation == 0 && nbytes >= 8 && memcmp(segment + 2, "Exif", 5) == 0)
        source->orientation = exif_orientation(segment + 2, nbytes - 2);
    input->next_input_byte += nbytes;
    input->bytes_in_buffer -= nbytes;
    return TRUE;
}

bool source_open_jpeg(struct jpeg_source *source, const struct image_header *header, struct error *error)
{
    *source = (struct jpeg_source){.guard.error = error};
    j_decompress_ptr decompressor = &source->decompressor;
    decompressor->err = guard_errors(&source->guard);
    if (setjmp(source->guard.escape))
        return false;
    jpeg_create_decompress(decompressor);
    jpeg_mem_src(decompressor, header->bytes, header->nbytes);
    jpeg_set_marker_processor(decompressor, JPEG_APP0 + 1, on_metadata);
    jpeg_set_marker_processor(decompressor, JPEG_APP0 + 2, on_metadata);
    jpeg_read_header(decompressor, TRUE);
    return true;
}

void source_close_jpeg(struct jpeg_source *source)
{
    jpeg_destroy_decompress(&source->decompressor);
}

size_t source_profile_nbytes(const struct jpeg_source *source)
{
    size_t nbytes = 0;
    for (int i = 0; i < source->profile_piece_count; i++) {
        if (!source->profile_pieces[i].iov_base)
            return 0;
        nbytes += source->profile_pieces[i].iov_len;
    }
    return nbytes <= MAX_ICC_NBYTES ? nbytes : 0;
}

void source_copy_profile(const struct jpeg_source *source, uint8_t *to, size_t nbytes)
{
    const uint8_t *end = to + nbytes;
    for (const struct iovec *piece = source->profile_pieces; to < end; piece++)
        to = mempcpy(to, piece->iov_base, MIN(piece->iov_len, (size_t)(end - to)));
}
