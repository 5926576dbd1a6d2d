#include "core/render/reel/reel.h"

#include <math.h>
#include <string.h>

#include "core/render/plan/output.h"
#include "core/render/plan/stack.h"
#include "core/render/reel/common.h"
#include "core/render/reel/damage.h"
#include "core/runtime/costs.h"
#include "core/runtime/parallel.h"

static enum image_format format_of(const struct output *output)
{
    const struct file_options *file = &output->file;
    if (!output->automatic_format)
        return file->format;
    for (int i = 0; i < file->preferred.count; i++)
        if (format_has(file->preferred.formats[i], FORMAT_MOVES))
            return file->preferred.formats[i];
    return file->lossless ? FORMAT_APNG : FORMAT_GIF;
}

static bool list_times(struct reel *reel, enum image_format format)
{
    const struct planner *setup = &reel->setup;
    double shortest = format_traits(format)->frame_writer->shortest_seconds;
    int most = setup->account->limits->max_frames;
    int room = (int)fmin(most, reel->timeline->duration / shortest + 2);
    if (!(reel->shots = ARENA_NEW(&reel->arena, struct shot, room)))
        return fail_memory(setup->error);
    double seconds = 0;
    for (; isfinite(seconds) && reel->shot_count < room; reel->shot_count++) {
        if (!deadline_check(setup->deadline, setup->error))
            return false;
        reel->shots[reel->shot_count].seconds = seconds;
        seconds = timeline_next_frame(reel->timeline, seconds, shortest);
    }
    if (!isfinite(seconds))
        return true;
    fail_limit(
        setup->error, "max-frames",
        "The animation lasts %g seconds, and has had its %d frames after %g; lower its duration or fps.",
        reel->timeline->duration, most, seconds);
    return fail_at(setup->error, "/animation", NULL);
}

static double planning_seconds(struct box_list list)
{
    double seconds = list.count * COST_PLANNED_BOX;
    for (const struct box *box = list.boxes; box && box < list.boxes + list.count; box++) {
        if (box->layer->kind == LAYER_GROUP)
            seconds += planning_seconds(box->group);
        else if (box->layer->kind == LAYER_TEXT)
            seconds += COST_PLANNED_TEXT + (double)strlen(box->layer->text.string) * COST_PLANNED_LETTER;
        else if (box->layer->kind == LAYER_QR)
            seconds += 10 * (COST_PLANNED_TEXT + (double)strlen(box->layer->qr.string) * COST_PLANNED_LETTER);
    }
    return seconds;
}

static bool charge(struct reel *reel, double seconds)
{
    struct account *account = reel->setup.account;
    reel->frames_seconds += seconds;
    if (account_charge(account, 0, seconds, reel->setup.error))
        return true;
    fail_limit(reel->setup.error, "max-work",
               "The frames would together take more than %g seconds of work; use fewer or smaller ones.",
               account->limits->max_work_seconds);
    return fail_at(reel->setup.error, "/animation", NULL);
}

/* Files are charged before any frame is planned, so that a small one that claims much is refused at once. */
static bool charge_in_advance(struct reel *reel)
{
    struct played_frame *copies = files_new_copies(reel->files, &reel->arena);
    if (!copies)
        return fail_memory(reel->setup.error);
    bool ok = charge(reel, 2 * reel->shot_count * planning_seconds(reel->common.moment.layout.stack));
    for (int i = 0; ok && i < reel->shot_count; i++)
        ok = charge(reel, files_rehearse(reel->files, reel->shots[i].seconds, copies));
    return ok;
}

struct held reel_held(struct reel *reel, const struct played_frame *copies)
{
    return (struct held){&reel->common.planner, reel->held_boxes, copies, reel->files.count};
}

struct op plan_shot(struct frame *frame, const struct held *held, struct rect window)
{
    struct planner *planner = &frame->planner;
    planner->held = held;
    struct op op = op_of_output(planner, &frame->moment.layout, window);
    planner->held = NULL;
    struct packing packing = {planner->scene->output.alpha, planner->scene->canvas.linear};
    return !planner->failed && stack_node(planner, op, PIXELS_RGBA8, packing) ? op : (struct op){0};
}

/* Of all frames. The first is often far larger than any other. */
struct peak {
    size_t most, next_most;
};

static void note_peak(struct peak *peak, size_t nbytes)
{
    *peak = (struct peak){MAX(peak->most, nbytes), MAX(peak->next_most, MIN(peak->most, nbytes))};
}

static size_t at_once(struct peak peak, int workers)
{
    return peak.most + (workers - 1) * peak.next_most;
}

/* What is learnt by planning each frame. */
struct rehearsal {
    struct reel *reel;
    struct played_frame *copies;
    int kept_count; /* Of the shots. */
    struct peak drawing, writing;
    size_t file_nbytes;
};

static bool set_canvas(struct reel *reel, struct op first)
{
    struct encoding *encoding = &reel->recording.encoding;
    encoding->width = rect_width(first.area);
    encoding->height = rect_height(first.area);
    return encode_plan(encoding, &(struct encode_plan){0}, reel->setup.error);
}

/* To make a pixel clear, a format without soft alpha may have to repaint far more than changed. */
static bool note_shot(struct rehearsal *survey, struct frame *frame, struct op op)
{
    struct recording *recording = &survey->reel->recording;
    struct encoding *canvas = &recording->encoding;
    canvas->opaque &= op.opaque || frame->moment.scene.output.alpha == OUTPUT_IGNORE;
    struct patch_cost likely = recorder_patch_cost(recording, rect_width(op.area), rect_height(op.area));
    struct patch_cost worst = canvas->opaque || format_has(canvas->options.format, FORMAT_HAS_SOFT_ALPHA)
                                  ? likely
                                  : recorder_patch_cost(recording, canvas->width, canvas->height);
    note_peak(&survey->drawing, frame_finish_plan(frame));
    note_peak(&survey->writing, worst.working_nbytes);
    survey->file_nbytes += worst.file_nbytes;
    survey->reel->writing_seconds += likely.seconds;
    return charge(survey->reel, frame->planner.account->seconds + likely.seconds);
}

/* `before` is NULL for the first. A frame that looks as the last did is dropped. */
static bool survey_shot(struct rehearsal *survey, struct frame *frame, const struct frame *before,
                        double seconds)
{
    struct reel *reel = survey->reel;
    /* Frames take turns with their pixels, but add up their work. */
    struct account account = {reel->setup.account->limits, reel->setup.account->pixels, 0};
    struct planner setup = reel->setup;
    setup.account = &account;
    if (!frame_lay_out(frame, setup, reel->timeline, seconds))
        return false;
    const struct layout *layout = &frame->moment.layout;
    struct rect window = before ? damage_between(&before->moment.layout, layout) : layout->canvas;
    if (rect_is_empty(window))
        return true;
    window = output_keeps_places(&reel->timeline->scene.output) ? window : layout->canvas;
    reel->shots[survey->kept_count++] = (struct shot){seconds, window};

    files_rehearse(reel->files, seconds, survey->copies);
    struct held held = reel_held(reel, survey->copies);
    struct op op = plan_shot(frame, &held, window);
    return !frame->planner.failed && (before || set_canvas(reel, op)) && note_shot(survey, frame, op);
}

static bool survey_shots(struct rehearsal *survey)
{
    struct reel *reel = survey->reel;
    struct frame frames[2] = {0};
    bool ok = true;
    for (int i = 0; ok && i < reel->shot_count; i++) {
        frame_free(&frames[i % 2]);
        ok = survey_shot(survey, &frames[i % 2], i > 0 ? &frames[(i - 1) % 2] : NULL, reel->shots[i].seconds);
    }
    frame_free(&frames[0]);
    frame_free(&frames[1]);
    reel->shot_count = survey->kept_count;
    return ok;
}

static void add_up(struct reel *reel, const struct rehearsal *survey)
{
    const struct pool *pool = reel->setup.renderer->pool;
    reel->workers = pool ? MIN(MIN(pool_threads(pool), MAX_PARALLEL_TURNS), reel->shot_count) : 1;
    reel->recording.most_frames = reel->shot_count;
    reel->recording.most_nbytes = MIN(survey->file_nbytes, reel->setup.account->limits->max_animation_nbytes);
    reel->cost =
        (struct plan_cost){frame_finish_plan(&reel->common) + files_nbytes(reel->files, reel->workers) +
                               recorder_nbytes(&reel->recording) + at_once(survey->drawing, reel->workers) +
                               at_once(survey->writing, reel->workers) + reel->arena.nbytes,
                           reel->setup.account->seconds};
}

bool reel_plan(struct reel *reel, struct planner setup, const struct timeline *timeline)
{
    const struct output *output = &timeline->scene.output;
    *reel = (struct reel){
        timeline, setup,
        .recording = {{output->file, .opaque = true, .pool = setup.renderer->pool}, .loop = timeline->loop}};
    struct file_options *options = &reel->recording.encoding.options;
    options->format = format_of(output);
    options->premultiplied = output->alpha == OUTPUT_PREMULTIPLIED;

    struct rehearsal survey = {.reel = reel};
    if (!files_gather(timeline, &reel->arena, &reel->files) ||
        !(survey.copies = files_new_copies(reel->files, &reel->arena)))
        return fail_memory(setup.error);
    struct planner *common = &reel->common.planner;
    setup.is_common = true;
    if (!list_times(reel, options->format) || !frame_lay_out(&reel->common, setup, timeline, 0) ||
        !charge_in_advance(reel) ||
        !(reel->held_boxes = plan_common_parts(common, &reel->common.moment.layout)) ||
        !survey_shots(&survey) || !keep_held_pictures(common))
        return false;
    add_up(reel, &survey);
    return true;
}

void reel_free(struct reel *reel)
{
    frame_free(&reel->common);
    arena_free(&reel->arena);
}
