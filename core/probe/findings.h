/*
 * What has been learnt by looking at a file's pixels, which core/render/survey.h does after the probe. It
 * goes by what was asked, not by the layer that asked.
 */
#pragma once

#include "core/probe/probe.h"
#include "core/probe/remembered.h"

struct findings {
    struct finding *answers;
    /* A picture that the survey decoded and the render would decode again, and what it was made from. */
    void *kept_buffer;
    const void *kept_recipe;
};

/* A sheet of cells is left whole, since they must stay in step. */
bool is_trimmed(const struct layer *layer);
bool seeks_attention(const struct layer *layer);

/* A question's arguments from here on are left 0, for how the file was decoded to answer it. */
enum { HOW_DECODED = 14 };

/* Its answer is the struct rect that is left. */
struct question trim_question(const struct layer *layer);

/* Its answer is a struct interest. */
struct question attention_question(const struct layer *layer, struct rect crop);

/* NULL if it has not been answered. */
const void *finding_of(const struct image_facts *facts, struct question question);

/* Keeps a copy for as long as the probe lives. */
bool add_finding(struct probe *probe, const struct image_facts *facts, struct question question,
                 const void *answer, size_t nbytes, struct error *error);
