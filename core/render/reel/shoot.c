/*
 * One thread takes a frame all the way: it plays the files, draws, compares and compresses. Playing and
 * comparing go in order of time, and are quick; the rest goes on side by side.
 */
#include "core/render/reel/shoot.h"

#include "core/runtime/buffer.h"
#include "core/runtime/parallel.h"

enum ordered_step { STEP_PLAYING, STEP_COMPARING, ORDERED_STEPS };

/* What one frame has to itself while it is at work. */
struct bench {
    struct played_frame *copies;
    double stage_seconds[STAGE_COUNT];
    bool taken;
};

struct shoot {
    struct reel *reel;
    struct recorder *recorder;
    struct bench benches[MAX_PARALLEL_TURNS];
    double work_seconds; /* As planned, but with only the frames written so far. STEP_COMPARING guards it. */

    pthread_mutex_t lock;
    pthread_cond_t changed;
    int next[ORDERED_STEPS]; /* The frame whose turn it is. */
    bool failed;
};

static struct bench *free_bench(struct shoot *shoot)
{
    for (int i = 0; i < shoot->reel->workers; i++)
        if (!shoot->benches[i].taken)
            return &shoot->benches[i];
    return NULL;
}

/*
 * Frames are begun in order, so those that one waits for are at work already. False if any has failed. A
 * bench is taken only in turn, or a later frame might take the last and wait for one that has none.
 */
static bool await_turn(struct shoot *shoot, enum ordered_step step, int index, struct bench **bench)
{
    pthread_mutex_lock(&shoot->lock);
    while (!shoot->failed && (shoot->next[step] != index || !(*bench || free_bench(shoot))))
        pthread_cond_wait(&shoot->changed, &shoot->lock);
    bool going = !shoot->failed;
    if (going && !*bench)
        (*bench = free_bench(shoot))->taken = true;
    pthread_mutex_unlock(&shoot->lock);
    return going;
}

static void pass_turn(struct shoot *shoot, enum ordered_step step)
{
    pthread_mutex_lock(&shoot->lock);
    shoot->next[step]++;
    pthread_mutex_unlock(&shoot->lock);
    pthread_cond_broadcast(&shoot->changed);
}

/* Returns whether this frame is the first to fail. */
static bool leave(struct shoot *shoot, struct bench *bench, bool succeeded)
{
    pthread_mutex_lock(&shoot->lock);
    bool is_first_failure = !succeeded && !shoot->failed;
    shoot->failed |= !succeeded;
    if (bench)
        bench->taken = false;
    pthread_mutex_unlock(&shoot->lock);
    pthread_cond_broadcast(&shoot->changed);
    return is_first_failure;
}

static bool play_files(struct shoot *shoot, int index, struct bench **bench, struct error *error)
{
    const struct reel *reel = shoot->reel;
    if (!await_turn(shoot, STEP_PLAYING, index, bench))
        return false;
    double since = seconds_now();
    if (index < reel->shot_count &&
        !files_play(reel->files, reel->shots[index].seconds, (*bench)->copies, reel->setup.deadline, error))
        return false;
    (*bench)->stage_seconds[STAGE_DECODE] += seconds_now() - since;
    pass_turn(shoot, STEP_PLAYING);
    return true;
}

/* What a GIF must repaint, or draw a second time, depends on its pixels, so the plan cannot know it. */
static bool charge(struct shoot *shoot, double seconds, struct error *error)
{
    double most = shoot->reel->setup.renderer->limits.max_work_seconds;
    shoot->work_seconds += seconds;
    if (shoot->work_seconds <= most)
        return true;
    fail_limit(error, "max-work",
               "Repainting this transparent GIF would take more than %g seconds of work; use fewer or "
               "smaller frames, a background, or WebP.",
               most);
    return fail_at(error, "/animation", NULL);
}

/* Releases the patch's pixels on failure. */
static bool charge_patch(struct shoot *shoot, const struct patch *patch, struct error *error)
{
    const struct recording *recording = &shoot->reel->recording;
    const struct picture *picture = &patch->picture;
    if (!picture->pixels || !recording_may_repaint(recording) || recorder_wants_retake(shoot->recorder) ||
        charge(shoot, recorder_patch_cost(recording, picture->width, picture->height).seconds, error))
        return true;
    buffer_release(picture->pixels);
    return false;
}

static bool compare(struct shoot *shoot, int index, struct bench *bench, const struct picture *picture,
                    struct rect area, struct patch *finished, struct error *error)
{
    recorder_prepare(shoot->recorder, picture, area);
    if (!await_turn(shoot, STEP_COMPARING, index, &bench) ||
        !recorder_show(shoot->recorder, picture, area, shoot->reel->shots[index].seconds, finished, error) ||
        !charge_patch(shoot, finished, error))
        return false;
    pass_turn(shoot, STEP_COMPARING);
    return true;
}

static bool draw_and_compare(struct shoot *shoot, int index, struct bench *bench, struct patch *finished,
                             struct error *error)
{
    struct reel *reel = shoot->reel;
    const struct shot *shot = &reel->shots[index];
    struct held held = reel_held(reel, bench->copies);
    struct planner setup = reel->setup;
    setup.account = &(struct account){.limits = &setup.renderer->limits};
    setup.error = error;

    struct frame frame;
    struct op op = frame_lay_out(&frame, setup, reel->timeline, shot->seconds)
                       ? plan_shot(&frame, &held, shot->window)
                       : (struct op){0};
    bool ok = !frame.planner.failed;
    if (ok)
        frame_finish_plan(&frame);
    ok = ok && frame_draw(&frame, bench->stage_seconds, error) &&
         compare(shoot, index, bench, &frame.planner.graph.root->picture, op.area, finished, error);
    frame_release_pixels(&frame);
    frame_free(&frame);
    return ok;
}

static bool stop(struct shoot *shoot, int index, struct bench *bench, struct patch *finished,
                 struct error *error)
{
    if (!await_turn(shoot, STEP_COMPARING, index, &bench))
        return false;
    *finished = recorder_stop(shoot->recorder, shoot->reel->timeline->duration);
    return charge_patch(shoot, finished, error);
}

static bool compress(struct shoot *shoot, struct bench *bench, struct patch patch, struct error *error)
{
    double since = seconds_now();
    bool ok = recorder_write(shoot->recorder, patch, error);
    bench->stage_seconds[STAGE_ENCODE] += seconds_now() - since;
    return ok;
}

/* Each turn compresses the frame before its own, so there is one more turn than there are shots. */
static bool take_turn(void *context, int index, struct error *error)
{
    struct shoot *shoot = context;
    struct bench *bench = NULL;
    struct patch finished;
    bool ok = play_files(shoot, index, &bench, error) &&
              (index < shoot->reel->shot_count ? draw_and_compare(shoot, index, bench, &finished, error)
                                               : stop(shoot, index, bench, &finished, error)) &&
              compress(shoot, bench, finished, error);
    /* The others only gave up, and have no error to tell. */
    return !leave(shoot, bench, ok);
}

static bool take_all(struct shoot *shoot, struct error *error)
{
    shoot->next[STEP_PLAYING] = shoot->next[STEP_COMPARING] = 0;
    return parallel_for(shoot->reel->setup.renderer->pool, shoot->reel->shot_count + 1, take_turn, shoot,
                        error);
}

static bool shoot_frames(struct shoot *shoot, struct error *error)
{
    struct reel *reel = shoot->reel;
    for (int i = 0; i < reel->workers; i++)
        if (!(shoot->benches[i].copies = files_new_copies(reel->files, &reel->arena)))
            return fail_memory(error);
    shoot->work_seconds = reel->cost.seconds - reel->writing_seconds;
    shoot->recorder = recorder_open(&reel->recording, reel->setup.deadline, error);
    return shoot->recorder && take_all(shoot, error) &&
           (!recorder_wants_retake(shoot->recorder) ||
            (charge(shoot, reel->frames_seconds - reel->writing_seconds, error) &&
             recorder_rewind(shoot->recorder, error) && take_all(shoot, error)));
}

bool reel_shoot(struct reel *reel, struct rendering *result, struct error *error)
{
    const struct encoding *canvas = &reel->recording.encoding;
    *result = (struct rendering){.width = canvas->width, .height = canvas->height};
    struct shoot shoot = {reel, .lock = PTHREAD_MUTEX_INITIALIZER, .changed = PTHREAD_COND_INITIALIZER};
    bool ok = frame_draw(&reel->common, result->stage_seconds, error) && shoot_frames(&shoot, error);
    if (ok)
        result->file = recorder_finish(shoot.recorder);
    recorder_close(shoot.recorder);
    for (int i = 0; i < reel->workers; i++) {
        files_release_copies(reel->files, shoot.benches[i].copies);
        for (int stage = 0; stage < STAGE_COUNT; stage++)
            result->stage_seconds[stage] += shoot.benches[i].stage_seconds[stage];
    }
    files_close(reel->files);
    frame_release_pixels(&reel->common);
    return ok;
}
