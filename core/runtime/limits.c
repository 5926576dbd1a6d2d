#include "core/runtime/limits.h"

bool limits_admit_size(const struct render_limits *limits, const char *what, double width, double height,
                       struct error *error)
{
    if (!(width <= limits->max_side && height <= limits->max_side))
        return fail_limit(error, "max-side", "%s is %.0f by %.0f pixels; no side may pass %d.", what, width,
                          height, limits->max_side);
    return width * height <= (double)limits->max_pixels ||
           fail_limit(error, "max-pixels", "%s is %.0f by %.0f pixels; it may have %.0f in all.", what, width,
                      height, (double)limits->max_pixels);
}

bool account_charge(struct account *account, double pixels, double seconds, struct error *error)
{
    const struct render_limits *limits = account->limits;
    account->pixels += pixels;
    account->seconds += seconds;
    if (account->pixels > (double)limits->max_total_pixels)
        return fail_limit(
            error, "max-total-pixels",
            "The images and intermediate pictures pass %.0f pixels together; use fewer or smaller ones.",
            (double)limits->max_total_pixels);
    return account->seconds <= limits->max_work_seconds ||
           fail_limit(error, "max-work",
                      "The scene would take more than %g seconds of work; use fewer or smaller layers.",
                      limits->max_work_seconds);
}
