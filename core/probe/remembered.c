#include "core/probe/remembered.h"

#include <string.h>

#include "core/runtime/buffer.h"

struct finding_label {
    char kind[8];
    struct question question;
    uint8_t digest[DIGEST_NBYTES];
};

static struct cache_key key_of(const struct source *source, struct question question,
                               struct finding_label *label)
{
    *label = (struct finding_label){.kind = "probe", .question = question};
    memcpy(label->digest, source->digest, DIGEST_NBYTES);
    return (struct cache_key){.label = label, .content = "", .label_nbytes = sizeof *label};
}

bool recall_answer(struct cache *cache, const struct source *source, struct question question, void *answer,
                   size_t nbytes)
{
    if (!cache || !source->digest)
        return false;
    struct finding_label label;
    struct cache_key key = key_of(source, question, &label);
    struct cache_entry *entry = cache_find(cache, &key);
    if (!entry)
        return false;
    memcpy(answer, cache_value(entry), nbytes);
    cache_let_go(entry, false);
    return true;
}

void remember_answer(struct cache *cache, const struct source *source, struct question question,
                     const void *answer, size_t nbytes)
{
    void *copy = cache && source->digest && cache_would_keep(cache, nbytes) ? buffer_acquire(nbytes) : NULL;
    if (!copy)
        return;
    struct finding_label label;
    struct cache_key key = key_of(source, question, &label);
    cache_let_go(cache_put(cache, &key, memcpy(copy, answer, nbytes), nbytes), false);
}
