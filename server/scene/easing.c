#include "server/scene/easing.h"

#include <math.h>
#include <string.h>

#include "core/runtime/numbers.h"

enum { MOST_STEPS = 1000, MOST_OVERSHOOT = 100 };

#define CURVE(...) \
    { \
        EASING_BEZIER, __VA_ARGS__, .steps = 0 \
    }

static const struct {
    const char *name;
    struct easing easing;
} named[] = {
    {"linear", {.kind = EASING_LINEAR}},
    {"ease", CURVE(0.25, 0.1, 0.25, 1)},
    {"ease-in", CURVE(0.42, 0, 1, 1)},
    {"ease-out", CURVE(0, 0, 0.58, 1)},
    {"ease-in-out", CURVE(0.42, 0, 0.58, 1)},
    {"step", {EASING_STEPS, .steps = 1, .jumps_last = true}},
    {"step-end", {EASING_STEPS, .steps = 1, .jumps_last = true}},
    {"step-start", {EASING_STEPS, .steps = 1, .jumps_first = true}},
};

/* The arguments of a call of `function`, without their spaces and with NULL after them; else NULL. */
static char **arguments_of(struct reader *reader, const char *text, const char *function)
{
    enum { MOST_ARGUMENTS = 4 };
    char *rest = g_strstrip(scratch_print(reader, "%s", text)), *name = strsep(&rest, "(");
    if (!rest || !same_name(g_strchomp(name), function) || !g_str_has_suffix(rest, ")"))
        return NULL;
    rest[strlen(rest) - 1] = '\0';
    char **arguments = scratch(reader, (MOST_ARGUMENTS + 1) * sizeof *arguments);
    for (int i = 0; rest && i < MOST_ARGUMENTS; i++) {
        char *argument = strsep(&rest, ",");
        arguments[i] = g_strstrip(argument);
    }
    return rest ? NULL : arguments;
}

static bool scan_between(const char *text, double least, double most, double *number)
{
    const char *rest;
    return text && scan_number(text, number, &rest) && !*rest && *number >= least && *number <= most;
}

static bool scan_curve(char **arguments, struct easing *easing)
{
    easing->kind = EASING_BEZIER;
    return arguments && scan_between(arguments[0], 0, 1, &easing->x1) &&
           scan_between(arguments[1], -MOST_OVERSHOOT, MOST_OVERSHOOT, &easing->y1) &&
           scan_between(arguments[2], 0, 1, &easing->x2) &&
           scan_between(arguments[3], -MOST_OVERSHOOT, MOST_OVERSHOOT, &easing->y2);
}

static bool scan_steps(char **arguments, struct easing *easing)
{
    enum { FIRST = 1, LAST = 2 };
    static const struct name jumps[] = {{"end", LAST},
                                        {"jump-end", LAST},
                                        {"start", FIRST},
                                        {"jump-start", FIRST},
                                        {"jump-both", FIRST | LAST},
                                        {"jump-none", 0},
                                        {0}};
    if (!arguments || arguments[2])
        return false;
    const struct name *jump = arguments[1] ? name_find(jumps, arguments[1]) : jumps;
    double steps;
    if (!jump || !scan_between(arguments[0], jump->value ? 1 : 2, MOST_STEPS, &steps) ||
        steps != floor(steps))
        return false;
    *easing = (struct easing){EASING_STEPS, .steps = (int)steps, jump->value & FIRST, jump->value & LAST};
    return true;
}

static bool read_easing(struct reader *reader, const struct key *key, json_t *value, void *field)
{
    const char *text = json_is_string(value) ? json_string_value(value) : "";
    for (int i = 0; i < COUNT_OF(named); i++) {
        if (same_name(named[i].name, text)) {
            *(struct easing *)field = named[i].easing;
            return true;
        }
    }
    return scan_curve(arguments_of(reader, text, "cubic-bezier"), field) ||
           scan_steps(arguments_of(reader, text, "steps"), field) ||
           refuse_value(reader, key, value,
                        "linear, ease, ease-in, ease-out, ease-in-out, step, steps(N) or "
                        "cubic-bezier(X1, Y1, X2, Y2) with each X from 0 to 1");
}

const struct type easing_type = {
    .read = read_easing,
    .schema = "{'type':'string','examples':['linear','ease','ease-in','ease-out','ease-in-out','step',"
              "'steps(4)','cubic-bezier(0.3, 1.5, 0.6, 1)']}"};
