#include "core/codec/jpeg/guard.h"

/* Encoders write about ten. Each one is a pass over the whole image, and may take only a few bytes. */
enum { MAX_SCANS = 100 };

bool fail_truncated_jpeg(struct error *error)
{
    return fail(error, STATUS_BAD_IMAGE, "The JPEG is truncated; send the whole file.");
}

static const char remedy[] = "save it as an ordinary 8-bit JPEG";

bool fail_jpeg_precision(struct error *error, int bits)
{
    return fail(error, STATUS_UNSUPPORTED_FORMAT, "A %d-bit JPEG is not supported; %s.", bits, remedy);
}

static bool describe_failure(j_common_ptr codec, const struct guard *guard)
{
    switch (codec->err->msg_code) {
    case JERR_OUT_OF_MEMORY:
        return fail_memory(guard->error);
    case JERR_BAD_PRECISION:
        return fail_jpeg_precision(guard->error, codec->err->msg_parm.i[0]);
    case JERR_SOF_UNSUPPORTED:
        return fail(guard->error, STATUS_UNSUPPORTED_FORMAT,
                    "A lossless or hierarchical JPEG is not supported; %s.", remedy);
    default:
        if (guard->reached_end_of_file)
            return fail_truncated_jpeg(guard->error);
        char message[JMSG_LENGTH_MAX];
        codec->err->format_message(codec, message);
        return fail(guard->error, STATUS_BAD_IMAGE, "The JPEG is damaged (%s); send an intact file.",
                    message);
    }
}

static void on_error(j_common_ptr codec)
{
    struct guard *guard = (struct guard *)codec->err;
    describe_failure(codec, guard);
    longjmp(guard->escape, 1);
}

/* libjpeg-turbo 3 reads these, but neither scales them nor converts their colours, and has no flag for them.
 */
static bool is_at_lossless_frame(j_common_ptr codec)
{
    enum { HUFFMAN_LOSSLESS = 0xc3, ARITHMETIC_LOSSLESS = 0xcb };
    int marker = codec->is_decompressor ? ((j_decompress_ptr)codec)->unread_marker : 0;
    return marker == HUFFMAN_LOSSLESS || marker == ARITHMETIC_LOSSLESS;
}

/* Warnings after which libjpeg would make pixels up are errors. The rest do no harm. */
static void on_message(j_common_ptr codec, int level)
{
    if (level > 0 && is_at_lossless_frame(codec))
        ERREXIT(codec, JERR_SOF_UNSUPPORTED);
    switch (codec->err->msg_code) {
    case JWRN_JPEG_EOF:
        /* Perhaps only the end marker is missing. If data is, JWRN_HIT_MARKER follows. */
        ((struct guard *)codec->err)->reached_end_of_file = true;
        break;
    case JWRN_HIT_MARKER:
    case JWRN_MUST_RESYNC:
    case JWRN_HUFF_BAD_CODE:
    case JWRN_ARITH_BAD_CODE:
        on_error(codec);
        break;
    default:
        break;
    }
}

static void on_progress(j_common_ptr codec)
{
    struct guard *guard = (struct guard *)codec->err;
    if (codec->is_decompressor && ((j_decompress_ptr)codec)->input_scan_number > MAX_SCANS)
        fail(guard->error, STATUS_BAD_IMAGE, "The JPEG has more than %d scans; save it again.", MAX_SCANS);
    else if (deadline_check(guard->deadline, guard->error))
        return;
    longjmp(guard->escape, 1);
}

struct jpeg_error_mgr *guard_errors(struct guard *guard)
{
    jpeg_std_error(&guard->manager);
    guard->manager.error_exit = on_error;
    guard->manager.emit_message = on_message;
    return &guard->manager;
}

struct jpeg_progress_mgr *guard_progress(struct guard *guard, const struct deadline *deadline)
{
    guard->deadline = deadline;
    guard->progress.progress_monitor = on_progress;
    return &guard->progress;
}
