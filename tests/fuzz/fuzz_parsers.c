/* The helper's own parsers, and the daemon's look at the start of a file. Its seeds are tests/helper/files.
 */
#include <stdlib.h>
#include <string.h>

#include "core/codec/confined/markup.h"
#include "core/codec/confined/recognise.h"
#include "core/codec/confined/runs.h"
#include "server/helper/formats/heif.h"
#include "server/helper/formats/reading.h"
#include "tests/fuzz/require.h"

enum { MAX_PIXELS = 1 << 14 };

/* stb_image is not the project's, and is not instrumented. */
bool read_png_within(const struct work *work, const uint8_t *bytes, size_t nbytes)
{
    REQUIRE(bytes >= work->input && bytes + nbytes == work->input + work->job->input_nbytes);
    return damaged(work, NULL);
}

static void read_with(format_handler *reader, const uint8_t *data, size_t size)
{
    struct helper_job job = {.input_nbytes = size};
    struct helper_answer answer = {0};
    struct work work = {&job, data, &answer, NULL};
    bool described = reader(&work);
    REQUIRE(described == (answer.outcome == OUTCOME_NONE));
    if (!described || pixel_count(&work) > MAX_PIXELS)
        return;
    REQUIRE(answer.facts.more.profile_offset + answer.facts.more.profile_nbytes <= size);
    job.plan = (struct decode_plan){1, answer.facts.width, answer.facts.height,
                                    .format = pixel_format_for(answer.facts.depth)};
    job.result_nbytes = (size_t)pixel_count(&work) * pixel_nbytes(&work);
    work.result = calloc(1, job.result_nbytes);
    REQUIRE(reader(&work) == (answer.outcome == OUTCOME_NONE));
    free(work.result);
}

static void walk_heif(struct cursor file)
{
    free(heif_join_associations(file));
    struct heif heif;
    if (!heif_open(file, &heif))
        return;
    uint32_t ids[] = {heif.primary, heif_alpha_of(&heif, heif.primary),
                      heif_referred(&heif, "dimg", heif.primary, 1)};
    for (int i = 0; i < COUNT_OF(ids); i++) {
        struct cursor profile = heif_item(&heif, ids[i]).profile;
        REQUIRE(!profile.left || (profile.at >= file.at && profile.at + profile.left <= file.at + file.left));
        size_t nbytes = 0;
        free(heif_data(&heif, ids[i], &nbytes));
        REQUIRE(nbytes <= file.left);
    }
}

static void unpack_as_runs(const uint8_t *data, size_t size)
{
    uint32_t *words = memcpy(malloc(size + 1), data, size), row[50];
    REQUIRE(unpack_row(words, size / 4, row, COUNT_OF(row)) <= size / 4);
    free(words);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const struct {
        recogniser *recognises;
        format_handler *read;
    } readers[] = {{is_bmp, read_bmp}, {is_ico, read_ico}, {is_dds, read_dds}, {is_psd, read_psd}};
    for (int i = 0; i < COUNT_OF(readers); i++)
        if (readers[i].recognises(data, size))
            read_with(readers[i].read, data, size);
    unpack_as_runs(data, size);
    if (is_heic(data, size) || is_avif(data, size))
        walk_heif((struct cursor){data, size, false});
    if (is_svg(data, size)) {
        struct svg_root root = find_svg_root((const char *)data, size);
        int width, height;
        REQUIRE(!read_plain_svg_size((const char *)data, size, &width, &height) ||
                (width < 100000 && height < 100000));
        REQUIRE(root.name <= root.name_end && root.name_end <= size && root.end <= size);
    }
    return 0;
}
