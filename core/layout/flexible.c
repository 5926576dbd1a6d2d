#include "core/layout/flexible.h"

#include <math.h>

#include "core/runtime/numbers.h"

static double within_bounds(const struct flexible *flexible, double size)
{
    return MAX(flexible->least, MIN(size, flexible->most));
}

static double weight_of(const struct flexible *flexible, bool grows)
{
    return grows ? flexible->grow : flexible->shrink * (flexible->base - flexible->inset);
}

static double free_length(const struct flexible *flexibles, int count, double length)
{
    for (int i = 0; i < count; i++)
        length -= flexibles[i].frozen ? flexibles[i].size : flexibles[i].base;
    return length;
}

/* Gives each one that is not frozen its share, bounds or not. Returns how much their bounds would add. */
static double share_out(struct flexible *flexibles, int count, bool grows, double spare, double first_spare)
{
    double factors = 0, weights = 0, violation = 0;
    for (const struct flexible *each = flexibles; each < flexibles + count; each++) {
        factors += each->frozen ? 0 : grows ? each->grow : each->shrink;
        weights += each->frozen ? 0 : weight_of(each, grows);
    }
    /* Factors that add up to less than 1 ask for only that part of the whole. */
    if (factors < 1 && fabs(first_spare * factors) < fabs(spare))
        spare = first_spare * factors;
    for (struct flexible *each = flexibles; each < flexibles + count; each++) {
        if (each->frozen)
            continue;
        each->size = each->base + (weights > 0 ? spare * weight_of(each, grows) / weights : 0);
        violation += within_bounds(each, each->size) - each->size;
    }
    return violation;
}

void flexibles_resolve(struct flexible *flexibles, int count, double length)
{
    double total = 0;
    for (struct flexible *each = flexibles; each < flexibles + count; each++)
        total += each->size = within_bounds(each, each->base);
    bool grows = total < length;
    for (struct flexible *each = flexibles; each < flexibles + count; each++)
        each->frozen =
            grows ? each->grow == 0 || each->base > each->size : each->shrink == 0 || each->base < each->size;

    /* Each round freezes those that passed their bounds on the side that weighs more. */
    double first_spare = free_length(flexibles, count, length);
    for (bool froze = true; froze;) {
        double violation =
            share_out(flexibles, count, grows, free_length(flexibles, count, length), first_spare);
        froze = false;
        for (struct flexible *each = flexibles; each < flexibles + count; each++) {
            double size = within_bounds(each, each->size);
            bool freezes = (size - each->size) * violation > 0;
            each->size = size;
            each->frozen |= freezes;
            froze |= freezes;
        }
    }
}
