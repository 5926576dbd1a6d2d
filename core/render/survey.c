#include "core/render/survey.h"

#include <string.h>

#include "core/probe/findings.h"
#include "core/render/frame.h"
#include "core/render/lone_image.h"
#include "core/render/plan/looking.h"
#include "core/render/plan/picture.h"
#include "core/render/plan/texture.h"
#include "core/render/run/storage.h"
#include "core/runtime/buffer.h"

/* One question about one layer's image. */
struct inquiry {
    struct survey *survey;
    const struct layer *layer;
    struct texture texture;
    struct question question, kept_as;
    union {
        struct rect trimmed;
        struct interest interest;
    } answer;
    struct account account;
    struct frame frame;
};

static void begin_look(struct inquiry *look, struct survey *survey, const struct layer *layer,
                       struct question question)
{
    *look = (struct inquiry){
        .survey = survey,
        .layer = layer,
        .texture = {probe_facts(survey->probe, layer->image), .sprite = layer->image->sprites},
        .question = question,
        .kept_as = question,
        .account = *survey->setup.account,
        .frame.planner = survey->setup};
    look->frame.planner.account = &look->account;
}

/* No node if the cache will have the picture anyway, or it is too large. */
static struct decoded_version worth_keeping(const struct inquiry *look)
{
    const struct image_facts *facts = look->texture.facts;
    struct decoded_version decoded = image_last_decoded(&look->frame.planner, facts);
    if (!decoded.node || facts->frames || decoded.node->key.label || facts->findings->kept_buffer ||
        look->survey->probe->kept_nbytes + buffer_footprint(storage_nbytes(decoded.node)) >
            look->survey->max_kept_nbytes)
        decoded.node = NULL;
    return decoded;
}

static bool lend_buffer(struct inquiry *look, struct decoded_version decoded, size_t nbytes)
{
    struct probe *probe = look->survey->probe;
    struct findings *findings = look->texture.facts->findings;
    void *recipe = arena_allocate(&probe->arena, decoded.recipe_nbytes);
    if (!recipe || !(findings->kept_buffer = buffer_acquire(nbytes)))
        return fail_memory(look->survey->setup.error);
    findings->kept_recipe = memcpy(recipe, decoded.recipe, decoded.recipe_nbytes);
    probe->kept_nbytes += buffer_footprint(nbytes);
    decoded.node->lent_buffer = findings->kept_buffer;
    decoded.node->picture.row_mask = ALL_ROWS;
    return true;
}

/* Runs the graph, or else leaves its cost pending. */
static bool run_look(struct inquiry *look)
{
    struct survey *survey = look->survey;
    const struct planner *setup = &survey->setup;
    struct decoded_version decoded = worth_keeping(look);
    size_t kept_nbytes = decoded.node ? storage_nbytes(decoded.node) : 0;
    struct plan_cost cost = {frame_finish_plan(&look->frame) + kept_nbytes,
                             look->account.seconds - setup->account->seconds};
    if (cost.nbytes > survey->allowance_nbytes) {
        survey->pending = cost;
        return true;
    }
    if (decoded.node && !lend_buffer(look, decoded, kept_nbytes))
        return false;
    /* Now that the picture has all its rows, the rest may need less. */
    frame_finish_plan(&look->frame);
    setup->account->seconds = look->account.seconds;
    bool drawn = frame_draw(&look->frame, (double[STAGE_COUNT]){0}, setup->error);
    frame_release_pixels(&look->frame);
    /* The cache may have had what is made from it. */
    if (decoded.node && !decoded.node->needed)
        look->texture.facts->findings->kept_recipe = NULL;
    return drawn;
}

/* Takes a look whose graph is planned. */
static bool end_look(struct inquiry *look, size_t answer_nbytes)
{
    struct survey *survey = look->survey;
    struct cache *cache = survey->setup.renderer->cache;
    const struct source *source = look->layer->image;
    bool known = recall_answer(cache, source, look->kept_as, &look->answer, answer_nbytes);
    bool done = !look->frame.planner.failed && (known || run_look(look));
    frame_free(&look->frame);
    if (!done)
        return fail_at(survey->setup.error, look->layer->pointer, look->layer->name);
    if (survey->pending.nbytes)
        return true;
    if (!known)
        remember_answer(cache, source, look->kept_as, &look->answer, answer_nbytes);
    return add_finding(survey->probe, look->texture.facts, look->question, &look->answer, answer_nbytes,
                       survey->setup.error);
}

static bool find_trim(struct survey *survey, const struct layer *layer)
{
    struct inquiry look;
    begin_look(&look, survey, layer, trim_question(layer));
    const struct image_facts *facts = look.texture.facts;
    if (finding_of(facts, look.question))
        return true;
    struct planner *planner = &look.frame.planner;
    struct rect all = whole_picture(facts, look.texture.sprite);
    planner_admit_size(planner, "An image that is trimmed", all.right, all.bottom);
    struct image_use use = {
        all, {0, 0, all.right, all.bottom}, all, .alpha = IMAGE_UNRELATED, .as_stored = layer->premultiplied};
    struct trim_request request = {layer->trim.threshold, layer->premultiplied || facts->header.premultiplied,
                                   &look.answer.trimmed};
    bool plays = facts->frames && !look.texture.sprite;
    look.kept_as.arguments[HOW_DECODED] = plays;
    if (plays)
        frames_trimming_node(planner, facts, request);
    else
        trimming_node(planner, op_of_texture(planner, &look.texture, use), request);
    return end_look(&look, sizeof look.answer.trimmed);
}

static bool find_subject(struct survey *survey, const struct box *box)
{
    struct inquiry look;
    struct rect crop = box->image.crop;
    begin_look(&look, survey, box->layer, attention_question(box->layer, crop));
    if (finding_of(look.texture.facts, look.question))
        return true;
    /* Planning the layer first makes the small copy share its decoder, and so its scale. */
    struct planner *planner = &look.frame.planner;
    op_of_picture(planner, box, rect_at(box->content.left, box->content.top, 1, 1), false);
    double shrink = fmin((double)ATTENTION_SIDE / MAX(rect_width(crop), rect_height(crop)), 1);
    struct rect small = rect_at(0, 0, (int)whole_side(rect_width(crop) * shrink),
                                (int)whole_side(rect_height(crop) * shrink));
    struct image_use use = {crop,
                            {0, 0, small.right, small.bottom},
                            small,
                            .filter = FILTER_BOX,
                            .alpha = box->layer->premultiplied ? IMAGE_PREMULTIPLIED : IMAGE_STRAIGHT,
                            .as_stored = box->layer->premultiplied};
    attention_node(planner, op_of_texture(planner, &look.texture, use), &look.answer.interest);
    struct decoded_version decoded = image_last_decoded(planner, look.texture.facts);
    look.kept_as.arguments[HOW_DECODED] = (int32_t)(decoded.scale * (1 << 16));
    look.kept_as.arguments[HOW_DECODED + 1] = decoded.node ? (int32_t)decoded.node->picture.format : 0;
    return end_look(&look, sizeof look.answer.interest);
}

static bool find_trims(struct survey *survey, struct layer_list list, bool *seeks_subjects)
{
    for (int i = 0; i < list.count && !survey->pending.nbytes; i++) {
        const struct layer *layer = &list.layers[i];
        if (!layer->visible)
            continue;
        *seeks_subjects |= seeks_attention(layer);
        if ((is_trimmed(layer) && !find_trim(survey, layer)) ||
            !find_trims(survey, layer->group, seeks_subjects))
            return false;
    }
    return true;
}

static bool is_cropped(const struct box *box)
{
    struct region over = box->image.over;
    return over.width > rect_width(box->content) || over.height > rect_height(box->content);
}

/* In a scene that moves, a box may have another shape later. */
static bool find_subjects(struct survey *survey, struct box_list list, bool moves)
{
    for (int i = 0; i < list.count && !survey->pending.nbytes; i++) {
        const struct box *box = &list.boxes[i];
        if ((seeks_attention(box->layer) && (moves || is_cropped(box)) && !find_subject(survey, box)) ||
            (box->layer->kind == LAYER_GROUP && !find_subjects(survey, box->group, moves)))
            return false;
    }
    return true;
}

bool survey_scene(struct survey *survey)
{
    const struct planner *setup = &survey->setup;
    struct lone_image lone;
    const struct scene *scene = resize_lone_image(setup->scene, &lone) ? &lone.scene : setup->scene;
    bool seeks_subjects = false;
    survey->pending = (struct plan_cost){0};
    if (!find_trims(survey, scene->stack, &seeks_subjects))
        return false;
    if (!seeks_subjects || survey->boxes_only || survey->pending.nbytes)
        return true;
    /* Whatever time is drawn, the subject is that of the start. */
    struct timeline timeline = timeline_of(scene, survey->probe);
    struct moment_request request = {&timeline, setup->account->limits, setup->deadline};
    struct moment moment = {0};
    bool done = fix_canvas(&timeline, request.limits, request.deadline, setup->error) &&
                moment_at(&request, 0, &moment, setup->error) &&
                find_subjects(survey, moment.layout.stack, timeline.duration > 0);
    moment_free(&moment);
    return done;
}
