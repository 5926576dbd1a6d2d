/*
 * What work costs on one core, in seconds. The planner adds these up to refuse a scene past `max-work`, to
 * tell brief requests from long ones, and to size blocks and teams. They need
 * only be right within about three times. `make bench-estimates` prints each kind of work beside its measured
 * time.
 */
#pragma once

/* Reading. A byte is one of the file, and a sample is one channel of a pixel. */

#define COST_PNG_READ_PIXEL 0.8e-9
#define COST_PNG_READ_BYTE 3e-9
#define COST_LIBPNG_FACTOR 5 /* For the files that only libpng reads. */
#define COST_APNG_READ_RAW_BYTE 2e-9
#define COST_APNG_READ_BYTE 8e-9
#define COST_JPEG_READ_PIXEL 0.5e-9
#define COST_JPEG_READ_SAMPLE 0.15e-9
#define COST_JPEG_READ_BYTE 4e-9
#define COST_JPEG_MULTISCAN_SAMPLE 1.5e-9
#define COST_JPEG_MULTISCAN_BYTE 25e-9
#define COST_JPEG_ARITHMETIC_BYTE 100e-9
#define COST_GIF_READ_PIXEL 2e-9
#define COST_GIF_READ_BYTE 5e-9
#define COST_WEBP_READ_PIXEL 3e-9
#define COST_WEBP_READ_LOSSY_BYTE 40e-9
#define COST_WEBP_READ_BYTE 15e-9

/* Reading in the helper, where each format counts as one of these kinds. */

struct reading_cost {
    double pixel, byte;
};

#define COST_HELPER_READ 3e-3
#define COST_STORED_FORMAT ((struct reading_cost){8e-9, 1e-9})    /* Raw rows, runs or texture blocks. */
#define COST_DEFLATED_FORMAT ((struct reading_cost){12e-9, 7e-9}) /* Or LZW. */
#define COST_FLOAT_FORMAT ((struct reading_cost){40e-9, 7e-9})
#define COST_VIDEO_FORMAT ((struct reading_cost){25e-9, 100e-9})    /* AV1 and HEVC. */
#define COST_MODELLED_FORMAT ((struct reading_cost){40e-9, 150e-9}) /* JPEG XL. */
#define COST_SVG_PIXEL 10e-9
#define COST_SVG_FILTERED_PIXEL 200e-9
#define COST_SVG_TAG 40e-6

/* Colour profiles: building a transform, and converting a pixel. */

#define COST_PROFILE_BYTE 10e-9
#define COST_MATRIX 0.25e-3
#define COST_MATRIX_PIXEL 1.5e-9
#define COST_RGB_GRID 10e-3
#define COST_RGB_GRID_PIXEL 2e-9
#define COST_CMYK_GRID 25e-3
#define COST_CMYK_GRID_PIXEL 3e-9

/* Resampling and blurring. Taps and moved values are counted for each channel. */

#define COST_TAP 0.025e-9
#define COST_MOVED_VALUE 0.12e-9
#define COST_WEIGHT 3e-9

/* Blending */

#define COST_NORMAL_PIXEL 0.15e-9
#define COST_OTHER_MODE_PIXEL 0.6e-9
#define COST_FETCHED_PIXEL 0.3e-9
#define COST_LOOKED_UP_PIXEL 1e-9
#define COST_MIXED_SAMPLE 3e-9
#define COST_ADJUSTED_PIXEL 1e-9
#define COST_SWAPPED_COLOUR 0.3e-9 /* For each pixel. */
#define COST_URP_ACES_PIXEL 4e-9
#define COST_PACKED_PIXEL 0.4e-9
#define COST_RUN 15e-9
#define COST_PASSED_OP 1e-9
#define COST_GRADIENT_STOP 2e-9 /* For each span, which may walk through them all. */

/* Passes over a whole picture */

#define COST_SCANNED_PIXEL 0.3e-9
#define COST_SEARCHED_PIXEL 0.2e-9
#define COST_SCORED_PIXEL 30e-9
#define COST_SHARPENED_PIXEL 2e-9
#define COST_COMPARED_PIXEL 2e-9
#define COST_QR_PIXEL 0.1e-9
#define COST_COPIED_PIXEL 0.4e-9
#define COST_GATHERED_BYTE 0.1e-9

/* Text: making a glyph's sprite, tile by tile, and then using it. */

#define COST_OUTLINE_TILE 10e-6
#define COST_OUTLINE_ROW 0.35e-6
#define COST_STROKE_TILE 45e-6
#define COST_STROKE_ROW 0.7e-6
#define COST_IDEOGRAPH_FACTOR 3   /* For the four above. */
#define COST_OUTLINE_PIXEL 0.5e-9 /* And again for each stroke. */
#define COST_COLOURED_TILE 200e-6
#define COST_COLOURED_PIXEL 2e-9
#define COST_GLYPH 0.15e-6
#define COST_INK_PIXEL 0.5e-9

/* Animation, whose frames are each laid out and planned. */

#define COST_PLANNED_BOX 1e-6
#define COST_PLANNED_TEXT 30e-6
#define COST_PLANNED_LETTER 0.5e-6
#define COST_FRAME_READ 5e-6
#define COST_COMPOSED_PIXEL 1e-9
#define COST_FRAME_WRITE 20e-6
#define COST_RECORDED_PIXEL 1e-9

/* Writing, with the efforts `fast` and `small`. A PNG's bytes are counted before they are compressed. */

#define COST_PNG_FAST_BYTE 0.4e-9
#define COST_PNG_SMALL_BYTE 15e-9
#define COST_PNG_FAST_INDEX 8e-9
#define COST_PNG_SMALL_INDEX 40e-9
#define COST_JPEG_FAST_SAMPLE 0.7e-9
#define COST_JPEG_SMALL_SAMPLE 10e-9
#define COST_GIF_WRITE_PIXEL 6e-9
#define COST_WEBP_LOSSY_FILE 100e-6
#define COST_WEBP_LOSSY_PIXEL 14e-9
#define COST_WEBP_FAST_ALPHA 50e-9
#define COST_WEBP_SMALL_ALPHA 150e-9
#define COST_WEBP_LOSSLESS_FAST_PIXEL 200e-9
#define COST_WEBP_LOSSLESS_SMALL_PIXEL 450e-9
#define COST_HELPER_WRITE 5e-3
#define COST_AVIF_FAST_PIXEL 200e-9
#define COST_AVIF_SMALL_PIXEL 900e-9
#define COST_PALETTE 0.1e-3
#define COST_PALETTE_SAMPLE 100e-9
#define COST_DITHERED_PIXEL 12e-9
