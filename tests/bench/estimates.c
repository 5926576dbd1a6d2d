/*
 * Renders each scene file that a line of standard input names, on one thread and with no cache. It answers
 * with the planner's estimate, the CPU time, and the time on the clock, which alone includes the helper's.
 */
#include <glib.h>
#include <stdio.h>
#include <time.h>

#include "core/codec/confined/helper.h"
#include "core/render.h"
#include "core/simd/isa.h"
#include "server/scene/parse.h"
#include "server/settings/settings.h"

static bool time_scene(const struct scene *scene, const struct render_limits *limits, struct error *error)
{
    struct renderer renderer = {.limits = *limits};
    struct deadline never = {0};
    struct plan *plan = plan_create(&renderer, scene, &never, error);
    if (!plan)
        return false;
    struct rendering rendering;
    double estimate = plan_cost(plan).seconds, began = seconds_now();
    clock_t used = clock();
    bool ok = plan_render(plan, &rendering, error);
    if (ok) {
        printf("%g %g %g\n", estimate, (double)(clock() - used) / CLOCKS_PER_SEC, seconds_now() - began);
        encoded_free(&rendering.file);
    }
    plan_free(plan);
    return ok;
}

static bool time_file(const char *path, const struct settings *settings, struct error *error)
{
    g_autofree char *bytes = NULL;
    size_t nbytes;
    if (!g_file_get_contents(path, &bytes, &nbytes, NULL))
        return fail(error, STATUS_MALFORMED, "%s cannot be read.", path);
    struct parsed_scene parsed;
    bool ok =
        parse_scene((struct body){(uint8_t *)bytes, nbytes, NULL}, &settings->scene_limits, &parsed, error) &&
        time_scene(&parsed.scene, &settings->render_limits, error);
    parsed_scene_free(&parsed);
    return ok;
}

/* It takes the daemon's flags, such as --isa. */
int main(int argc, char **argv)
{
    struct settings settings;
    struct error error;
    if (!settings_read(argv + (argc > 0), (struct command_option[]){{0}}, &settings, &(struct arguments){0},
                       &error)) {
        fprintf(stderr, "%s\n", error.detail);
        return 1;
    }
    isa_choose(settings.isa);
    helper_configure((struct helper_options){.program = getenv("HELPER_PROGRAM"), .threads = 1});
    scene_parser_start();
    for (char path[PATH_MAX]; fgets(path, sizeof path, stdin); fflush(stdout)) {
        if (!time_file(g_strchomp(path), &settings, &error))
            printf("refused %s %s\n", error.pointer, error.detail);
    }
    settings_free(&settings);
    return 0;
}
