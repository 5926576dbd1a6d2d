#include "core/render/plan/decoding.h"

#include <string.h>

#include "core/codec/colour.h"
#include "core/codec/frames/player.h"
#include "core/render/plan/held.h"
#include "core/runtime/costs.h"

/* Decoders are fastest in whole rows of JPEG blocks and whole bands of PNG rows. */
enum { DECODED_ROWS_STEP = 16 };

struct decoding {
    struct node node;
    const struct image_header *header;
    struct decode_plan plan;
    struct decoder *decoder;
};

static bool open_decoder(struct node *node, const struct deadline *deadline, struct error *error)
{
    struct decoding *decoding = (struct decoding *)node;
    decoding->decoder = decoder_open(decoding->header, &decoding->plan, deadline, error);
    return decoding->decoder;
}

static bool decode_rows(struct node *node, struct block *block, struct error *error)
{
    return decoder_read(((struct decoding *)node)->decoder, &block->picture, block->top, block->bottom,
                        error);
}

static void close_decoder(struct node *node)
{
    struct decoding *decoding = (struct decoding *)node;
    decoder_close(decoding->decoder);
    decoding->decoder = NULL;
}

struct node *decoder_node(struct planner *planner, const struct image_header *header, struct decode_plan plan)
{
    static const struct node_type type = {STAGE_DECODE, true, open_decoder, decode_rows, close_decoder};
    struct picture picture = picture_shaped(plan.format, plan.width, plan.height);
    struct node *node = planner_add_node(planner, sizeof(struct decoding), &type, picture, plan.seconds);
    if (!node)
        return NULL;
    ((struct decoding *)node)->header = header;
    ((struct decoding *)node)->plan = plan;
    node->working_nbytes = plan.working_nbytes;
    /* A small image is decoded in one go, so that thousands of them do not hold a decoder each. */
    if (plan.streams && picture_nbytes(&picture) > 2 * (size_t)BLOCK_NBYTES)
        node->block_rows = block_rows_for(node, DECODED_ROWS_STEP);
    return node;
}

struct playing {
    struct node node;
    const struct image_facts *facts;
    int index;
};

static bool play_to_frame(struct node *node, struct block *block, struct error *error)
{
    const struct playing *playing = (struct playing *)node;
    const struct image_facts *facts = playing->facts;
    struct player *player =
        player_open(&facts->header, facts->frames, &block->picture, block->deadline, error);
    bool played = player && player_seek(player, playing->index, error);
    player_close(player);
    return played;
}

/* It belongs to no graph, and is finished from the start. */
static struct node *finished_node(struct planner *planner, struct picture picture)
{
    struct node *node = PLANNER_NEW(planner, struct node);
    if (node)
        *node = (struct node){.picture = picture, .done_rows = picture.height};
    return node;
}

struct node *played_node(struct planner *planner, const struct image_facts *facts, int index)
{
    static const struct node_type type = {STAGE_DECODE, true, .make = play_to_frame};
    const struct held *held = planner->held;
    for (int i = 0; held && i < held->played_count; i++)
        if (held->played[i].facts == facts && held->played[i].index == index)
            return finished_node(planner, held->played[i].picture);

    const struct image_header *header = &facts->header;
    struct playing *playing = (struct playing *)planner_add_node(
        planner, sizeof *playing, &type, picture_shaped(PIXELS_RGBA8, header->width, header->height),
        player_seconds(header, facts->frames, -1, index));
    if (!playing)
        return NULL;
    playing->facts = facts;
    playing->index = index;
    playing->node.working_nbytes = player_nbytes(header, facts->frames);
    return &playing->node;
}

struct conversion_node {
    struct node node;
    const struct image_header *header;
    struct colour_transform *transform;
};

static bool acquire_transform(struct node *node, const struct deadline *deadline, struct error *error)
{
    struct conversion_node *conversion = (struct conversion_node *)node;
    return deadline_check(deadline, error) &&
           colour_transform_acquire(conversion->header, node->picture.format, &conversion->transform, error);
}

static bool convert_rows(struct node *node, struct block *block, struct error *error)
{
    (void)error;
    const struct colour_transform *transform = ((struct conversion_node *)node)->transform;
    for (int y = block->top; y < block->bottom; y++) {
        const uint8_t *from = picture_row(&node->inputs->from->picture, y);
        /* The profile may turn out to be sRGB, or unusable. */
        if (transform)
            colour_transform_row(transform, from, picture_row(&block->picture, y), block->picture.width);
        else
            memcpy(picture_row(&block->picture, y), from, block->picture.stride);
    }
    return true;
}

static void release_transform(struct node *node)
{
    struct conversion_node *conversion = (struct conversion_node *)node;
    colour_transform_release(conversion->transform);
    conversion->transform = NULL;
}

struct node *converter_node(struct planner *planner, const struct image_facts *facts, struct node *decoded)
{
    static const struct node_type type = {STAGE_DECODE, false, acquire_transform, convert_rows,
                                          release_transform};
    struct colour_plan plan = facts->colour;
    if (!decoded)
        return NULL;
    if (!plan.needed)
        return decoded;

    struct picture picture = decoded->picture;
    struct node *node =
        planner_add_node(planner, sizeof(struct conversion_node), &type, picture,
                         plan.build_seconds + plan.seconds_per_pixel * picture.width * picture.height);
    if (!node)
        return NULL;
    ((struct conversion_node *)node)->header = &facts->header;
    node->working_nbytes = plan.nbytes;
    node->block_rows = block_rows_for(node, 1);
    return planner_connect(planner, node, decoded, sweep_in_step(decoded, 0), 0, picture.height) ? node
                                                                                                 : NULL;
}

static bool has_translucent_floats(const struct picture *picture, int y)
{
    const float *alpha = (const float *)(picture_row(picture, y) + 3 * picture->stride / 4);
    for (int x = 0; x < picture->width; x++)
        if (alpha[x] < 1)
            return true;
    return false;
}

static bool scan_rows(struct node *node, struct block *block, struct error *error)
{
    (void)error;
    const struct picture *picture = &node->inputs->from->picture;
    size_t sample_nbytes = picture->format == PIXELS_RGBA16 ? 2 : 1, end = 4 * sample_nbytes * picture->width;
    for (int y = block->top; y < block->bottom && !block->translucent; y++) {
        if (picture->format == PIXELS_FLOAT) {
            block->translucent = has_translucent_floats(picture, y);
            continue;
        }
        const uint8_t *row = picture_row(picture, y);
        uint8_t common = UINT8_MAX;
        for (size_t alpha = 3 * sample_nbytes; alpha < end; alpha += 4 * sample_nbytes)
            common &= row[alpha] & row[alpha + sample_nbytes - 1];
        block->translucent = common != UINT8_MAX;
    }
    return true;
}

struct node *opacity_scan_node(struct planner *planner, struct node *decoded)
{
    static const struct node_type type = {.stage = STAGE_DECODE, .make = scan_rows};
    if (!decoded)
        return NULL;
    int height = decoded->picture.height;
    struct node *node = planner_add_node(planner, sizeof *node, &type,
                                         (struct picture){.height = height, .row_mask = ALL_ROWS},
                                         COST_SCANNED_PIXEL * decoded->picture.width * height);
    return planner_connect(planner, node, decoded, sweep_in_step(decoded, 0), 0, height) ? node : NULL;
}
