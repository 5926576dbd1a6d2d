#include <semaphore.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <glib.h>

#include "core/runtime/names.h"
#include "server/cli/commands.h"
#include "server/cli/streams.h"
#include "server/template/template.h"

enum { OPTION_OUTPUT, OPTION_VALUES, OPTION_VAR };
static const struct command_option command_options[] = {[OPTION_OUTPUT] = {"output", .letter = 'o'},
                                                        [OPTION_VALUES] = {.name = "values"},
                                                        [OPTION_VAR] = {"var", .repeats = true},
                                                        {0}};

/* What a request is to the server. */
struct task {
    const struct settings *settings;
    const struct arguments *arguments;
    const char *scene_path, *output_path;
    struct deadline deadline;
    struct scene_file file;
    struct parsed_scene parsed;
    struct sources *sources;
    struct loading *loading;
    struct rendering rendering;
};

/* Any other extension, such as a temporary file's, promises no format. */
static bool names_a_kind_of_file(const char *extension)
{
    static const char *const extensions[] = {
        "ai",  "astc", "avif", "basis", "bmp",  "cur",  "dds", "dib", "dng", "emf",  "eps",
        "exr", "gif",  "hdr",  "heic",  "heif", "icns", "ico", "j2k", "jp2", "jxl",  "jxr",
        "ktx", "ktx2", "mov",  "mp4",   "ora",  "pam",  "pbm", "pcx", "pdf", "pfm",  "pgm",
        "pnm", "ppm",  "ps",   "psb",   "psd",  "pvr",  "qoi", "raw", "rgb", "rgba", "sgi",
        "svg", "svgz", "tga",  "tif",   "tiff", "webm", "wmf", "xbm", "xcf", "xpm"};
    for (int i = 0; i < COUNT_OF(extensions); i++)
        if (strcasecmp(extension, extensions[i]) == 0)
            return true;
    return false;
}

/* PNG, unless the extension names a format. */
static bool format_of_path(const char *path, enum image_format *format, struct error *error)
{
    const char *dot = strrchr(path, '.'), *extension = dot ? dot + 1 : "";
    *format = FORMAT_PNG;
    if (format_named(extension, format) ? format_has(*format, FORMAT_IS_WRITTEN)
                                        : !names_a_kind_of_file(extension))
        return true;
    struct format_list written = format_list(FORMAT_IS_WRITTEN, FORMAT_EXTENSIONS);
    return fail(error, STATUS_UNSUPPORTED_FORMAT,
                "A .%s file cannot be written; end the output's name in %s.", extension, written.text);
}

/* The names are put in the arena. */
static bool split_variables(const struct arguments *arguments, struct arena *arena, struct scene_file *file,
                            struct error *error)
{
    struct parameter *overrides = arena_allocate(arena, (size_t)arguments->repeat_count * sizeof *overrides);
    if (!overrides)
        return fail_memory(error);
    for (int i = 0; i < arguments->repeat_count; i++) {
        const char *text = arguments->repeats[i], *equals = strchr(text, '=');
        if (!equals)
            return fail(error, STATUS_MALFORMED, "--var takes NAME=VALUE, not \"%.60s\".", text);
        overrides[i] = (struct parameter){arena_print(arena, "%.*s", (int)(equals - text), text), equals + 1};
        if (!overrides[i].name)
            return fail_memory(error);
    }
    file->overrides = overrides;
    file->override_count = arguments->repeat_count;
    return true;
}

static bool read_files(struct task *task, struct error *error)
{
    const char *values_path = task->arguments->options[OPTION_VALUES];
    size_t most = task->settings->max_body;
    if (values_path && strcmp(values_path, "-") == 0 && strcmp(task->scene_path, "-") == 0)
        return fail(error, STATUS_MALFORMED,
                    "Standard input can hold the template or its values, but not both.");
    if (!read_input(task->scene_path, most, &task->file.text, error) ||
        (values_path && !read_input(values_path, most, &task->file.values, error)))
        return false;
    return !values_path || task->file.values.nbytes > 0 ||
           fail(error, STATUS_MALFORMED, "The file of values is empty; it must hold a JSON object.");
}

static bool read_scene(struct task *task, struct error *error)
{
    if (!format_of_path(task->output_path, &task->file.format, error) || !read_files(task, error))
        return false;
    task->deadline.at = seconds_now() + task->settings->timeout;
    struct arena names = {0};
    bool parsed = split_variables(task->arguments, &names, &task->file, error) &&
                  parse_scene_file(&task->file, &task->settings->scene_limits, &task->parsed, error);
    arena_free(&names);
    return parsed;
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
    size_t nbytes = plan_cost(plan).nbytes + plan_held_nbytes(plan);
    return nbytes <= memory ||
           fail_limit(error, "memory",
                      "The scene needs %zu bytes of memory; make it smaller or raise memory.", nbytes);
}

static bool finish_plan(struct plan *plan, size_t memory, struct error *error)
{
    while (plan_awaits_survey(plan))
        if (!fits_memory(plan, memory, error) || !plan_survey(plan, memory / 4, error))
            return false;
    return fits_memory(plan, memory, error);
}

static bool draw(struct task *task, struct error *error)
{
    const struct settings *settings = task->settings;
    /* If the threads cannot be had, this one works alone. */
    struct renderer renderer = {.limits = settings->render_limits,
                                .pool = settings->threads > 1 ? pool_create(settings->threads) : NULL};
    struct plan *plan = plan_create(&renderer, &task->parsed.scene, &task->deadline, error);
    bool drawn =
        plan && finish_plan(plan, settings->memory, error) && plan_render(plan, &task->rendering, error);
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
                        .arguments = arguments,
                        .scene_path = arguments->operands[0],
                        .output_path = output_path ? output_path : "-"};

    bool drawn = read_scene(&task, error) && load_references(&task, error) && draw(&task, error);
    loading_free(task.loading);
    sources_free(task.sources);
    parsed_scene_free(&task.parsed);
    free(task.file.text.bytes);
    free(task.file.values.bytes);

    bool written = drawn && write_output(task.output_path, &task.rendering.file, error);
    encoded_free(&task.rendering.file);
    return written;
}

const struct command render_command = {
    .name = "render",
    .usage = "SCENE.json -o OUT.png [--var NAME=VALUE]... [--values FILE.json]",
    .summary = "Render a scene or template without a server; - is a standard stream",
    .options = command_options,
    .operand_count = 1,
    .run = run_render};
