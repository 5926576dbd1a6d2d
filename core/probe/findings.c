#include "core/probe/findings.h"

#include <string.h>

struct finding {
    struct question question;
    struct finding *next;
    uint8_t answer[];
};

bool is_trimmed(const struct layer *layer)
{
    return layer->kind == LAYER_IMAGE && layer->trim.present && !layer_has_cells(layer);
}

bool seeks_attention(const struct layer *layer)
{
    return layer->kind == LAYER_IMAGE && layer->sizing.position == POSITION_ATTENTION &&
           layer->sizing.fit == FIT_COVER && !layer_is_sliced(layer) && !layer_has_cells(layer);
}

static struct question about_sprite(struct question question, const struct layer *layer)
{
    enum { FIRST = 5 };
    _Static_assert(sizeof(struct sprite) <= (HOW_DECODED - FIRST) * sizeof(int32_t), "room");
    if (layer->image->sprites)
        memcpy(&question.arguments[FIRST], layer->image->sprites, sizeof(struct sprite));
    return question;
}

struct question trim_question(const struct layer *layer)
{
    return about_sprite((struct question){"trim", {layer->trim.threshold, layer->premultiplied}}, layer);
}

struct question attention_question(const struct layer *layer, struct rect crop)
{
    return about_sprite(
        (struct question){"attention", {crop.left, crop.top, crop.right, crop.bottom, layer->premultiplied}},
        layer);
}

const void *finding_of(const struct image_facts *facts, struct question question)
{
    for (const struct finding *finding = facts->findings->answers; finding; finding = finding->next)
        if (memcmp(&finding->question, &question, sizeof question) == 0)
            return finding->answer;
    return NULL;
}

bool add_finding(struct probe *probe, const struct image_facts *facts, struct question question,
                 const void *answer, size_t nbytes, struct error *error)
{
    struct finding *finding = arena_allocate(&probe->arena, sizeof *finding + nbytes);
    if (!finding)
        return fail_memory(error);
    finding->question = question;
    finding->next = facts->findings->answers;
    memcpy(finding->answer, answer, nbytes);
    facts->findings->answers = finding;
    return true;
}
