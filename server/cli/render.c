#include <semaphore.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <glib.h>

#include "server/cli/commands.h"
#include "server/cli/streams.h"

enum { OPTION_OUTPUT };
static const struct command_option command_options[] = {[OPTION_OUTPUT] = {"output", 'o'}, {0}};

/* What a request is to the server. */
struct task {
    const struct settings *settings;
    const char *scene_path, *output_path;
    struct deadline deadline;
    struct body body;
    struct parsed_scene parsed;
    struct sources *sources;
    struct loading *loading;
    struct rendering rendering;
};

/* PNG, unless the extension names a format. */
static bool format_of_path(const char *path, enum image_format *format, struct error *error)
{
    static const char *const unwritten[] = {"gif", "avif", "heic", "jxl", "tif", "tiff", "bmp", "svg", "pdf"};
    const char *dot = strrchr(path, '.'), *extension = dot ? dot + 1 : "";
    for (int i = 0; i < COUNT_OF(unwritten); i++)
        if (strcasecmp(extension, unwritten[i]) == 0)
            return fail(error, STATUS_UNSUPPORTED_FORMAT,
                        "A .%s file cannot be written; name the output .png, .jpg or .webp.", extension);
    *format = strcasecmp(extension, "jpg") == 0 ? FORMAT_JPEG : FORMAT_PNG;
    for (enum image_format named = 0; named < FORMAT_COUNT; named++)
        if (strcasecmp(extension, format_name(named)) == 0)
            *format = named;
    return true;
}

static bool read_scene(struct task *task, struct error *error)
{
    enum image_format format = FORMAT_PNG;
    if (!format_of_path(task->output_path, &format, error) ||
        !read_input(task->scene_path, task->settings->max_body, &task->body, error))
        return false;
    task->deadline.at = seconds_now() + task->settings->timeout;
    return parse_scene_for_format(task->body, format, &task->settings->scene_limits, &task->parsed, error);
}

/* A scene that comes through a pipe or a descriptor has no folder of its own. */
static char *folder_of_scene(const char *path)
{
    bool is_stream = strcmp(path, "/dev/stdin") == 0 || g_str_has_prefix(path, "/dev/fd/");
    return g_path_get_dirname(is_stream ? "." : path);
}

static void wake(void *semaphore)
{
    sem_post(semaphore);
}

static bool load_references(struct task *task, struct error *error)
{
    g_autofree char *scene_folder = folder_of_scene(task->scene_path);
    struct source_options options = settings_source_options(task->settings);
    if (!options.assets)
        options.assets = scene_folder;
    if (!(task->sources = sources_create(&options, error)) ||
        !(task->loading = loading_create(task->sources, task->parsed.references, &task->deadline, error)))
        return false;

    sem_t fetched;
    sem_init(&fetched, 0, 0);
    enum loading_state state;
    while ((state = loading_advance(task->loading, error)) == LOADING_NEEDS_FETCH) {
        loading_fetch(task->loading, wake, &fetched);
        TEMP_FAILURE_RETRY(sem_wait(&fetched));
    }
    sem_destroy(&fetched);
    return state == LOADING_DONE;
}

static bool fits_memory(const struct plan *plan, size_t memory, struct error *error)
{
    size_t nbytes = plan_cost(plan).nbytes;
    return nbytes <= memory ||
           fail_limit(error, "memory",
                      "The scene needs %zu bytes of memory; make it smaller or raise memory.", nbytes);
}

static bool draw(struct task *task, struct error *error)
{
    const struct settings *settings = task->settings;
    /* If the threads cannot be had, this one works alone. */
    struct renderer renderer = {.limits = settings->render_limits,
                                .pool = settings->threads > 1 ? pool_create(settings->threads) : NULL};
    struct plan *plan = plan_create(&renderer, &task->parsed.scene, &task->deadline, error);
    bool drawn =
        plan && fits_memory(plan, settings->memory, error) && plan_render(plan, &task->rendering, error);
    plan_free(plan);
    pool_free(renderer.pool);
    return drawn;
}

static bool run_render(const struct settings *settings, const struct arguments *arguments,
                       struct error *error)
{
    const char *output_path = arguments->options[OPTION_OUTPUT];
    if (!output_path && isatty(STDOUT_FILENO))
        return fail(error, STATUS_BAD_SCENE, "Name the output with -o, or send standard output to a file.");
    struct task task = {.settings = settings,
                        .scene_path = arguments->operands[0],
                        .output_path = output_path ? output_path : "-"};

    bool drawn = read_scene(&task, error) && load_references(&task, error) && draw(&task, error);
    loading_free(task.loading);
    sources_free(task.sources);
    parsed_scene_free(&task.parsed);
    free(task.body.bytes);

    bool written = drawn && write_output(task.output_path, &task.rendering.file, error);
    encoded_free(&task.rendering.file);
    return written;
}

const struct command render_command = {.name = "render",
                                       .usage = "SCENE.json -o OUT.png",
                                       .summary = "Render a scene without a server; - is a standard stream",
                                       .options = command_options,
                                       .operand_count = 1,
                                       .run = run_render};
