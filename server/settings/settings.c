/* Which settings there are. A new one is a member of struct settings and a row here. */
#include "server/settings/table.h"

#include <glib.h>
#include <math.h>
#include <sched.h>
#include <unistd.h>

#include "core/simd/isa.h"
#include "server/settings/cgroup.h"

#define KB 1024.0
#define MB (1024 * KB)
#define GB (1024 * MB)

enum { MAX_THREADS = 1024, QUEUE_PER_THREAD = 64, DAY = 86400, LARGEST_CACHE_SHARE = 4 };

#define AT(member) offsetof(struct settings, member)
#define RANGE(low, high) .least = (low), .most = (high)
#define LIMIT(low, high) RANGE(low, high), .is_limit = true

const struct setting setting_table[] = {
    {"listen", SETTING_ADDRESS, AT(listen), "127.0.0.1:8080", .help = "HOST:PORT; a host alone takes $PORT"},
    {"threads", SETTING_COUNT, AT(threads), NULL, "Workers (default: the usable CPUs)",
     RANGE(1, MAX_THREADS)},
    {"isa", SETTING_CHOICE, AT(isa), NULL, "Instruction set (default: the best)", .choices = isa_names},

    {"max-body", SETTING_SIZE, AT(max_body), "64M", "A request's body", LIMIT(1, 2 * GB)},
    {"max-scene", SETTING_SIZE, AT(scene_limits.max_scene), "1M", "The JSON without its images",
     LIMIT(1, GB)},
    {"max-layers", SETTING_COUNT, AT(scene_limits.max_layers), "2048", "Layers, counted through groups",
     LIMIT(1, 1e6)},
    {"max-depth", SETTING_COUNT, AT(scene_limits.max_depth), "16", "Groups within groups", LIMIT(1, 128)},
    {"max-side", SETTING_COUNT, AT(render_limits.max_side), "65535", "A side of any image, box or canvas",
     LIMIT(1, 65535)},
    {"max-pixels", SETTING_LARGE_COUNT, AT(render_limits.max_pixels), "256M", "One image, box or canvas",
     LIMIT(1, 1e12)},
    {"max-total-pixels", SETTING_LARGE_COUNT, AT(render_limits.max_total_pixels), "400M",
     "All pictures of a request", LIMIT(1, 1e12)},
    {"max-work", SETTING_TIME, AT(render_limits.max_work_seconds), "10s",
     "A request's estimated time on one core", LIMIT(0.001, DAY)},
    {"max-frames", SETTING_COUNT, AT(render_limits.max_frames), "1000", "Frames of an animation, in or out",
     LIMIT(1, 1e6)},
    {"max-animation", SETTING_SIZE, AT(render_limits.max_animation_nbytes), "64M",
     "An animated file that is written", LIMIT(1, 2 * GB)},
    {"max-text", SETTING_SIZE, AT(scene_limits.max_text), "16K", "All text of a request", LIMIT(0, 16 * MB)},
    {"max-blur", SETTING_NUMBER, AT(scene_limits.max_blur), "500", "A blur's sigma", LIMIT(0, 10000)},
    {"max-fetches", SETTING_COUNT, AT(max_fetches), "32", "URLs in a request", LIMIT(0, 4096)},

    {"timeout", SETTING_TIME, AT(timeout), "10s", "From upload to finished image", LIMIT(0.001, DAY)},
    {"upload-timeout", SETTING_TIME, AT(upload_timeout), "30s", "Receiving all of a request",
     LIMIT(0.001, DAY)},
    {"send-timeout", SETTING_TIME, AT(send_timeout), "30s", "Sending all of a reply", LIMIT(0.001, DAY)},
    {"idle-timeout", SETTING_TIME, AT(idle_timeout), "75s", "Between a connection's requests",
     LIMIT(0.001, DAY)},
    {"fetch-timeout", SETTING_TIME, AT(fetch_timeout), "5s", "Fetching one URL", LIMIT(0.001, DAY)},
    {"max-connections", SETTING_COUNT, AT(max_connections), "4096", "Open connections", LIMIT(1, 1e6)},
    {"max-queue", SETTING_COUNT, AT(max_queue), NULL, "Waiting requests (default: 64 a thread)",
     LIMIT(0, 1e6)},
    {"memory", SETTING_SIZE, AT(memory), NULL, "Bodies, pixels and cache (default: half of what there is)",
     LIMIT(8 * MB, 65536 * GB)},
    {"cache", SETTING_SIZE, AT(cache), "256M", "Pictures kept, up to a quarter of memory",
     RANGE(0, 65536 * GB)},
    {"shutdown-delay", SETTING_TIME, AT(shutdown_delay), "0s", "Serving on after SIGTERM", RANGE(0, DAY)},
    {"drain", SETTING_TIME, AT(drain), "8s", "Then, for requests in flight to finish", RANGE(0, DAY)},
    {"max-age", SETTING_TIME, AT(max_age), "3600s", "How long a GET's image may be cached",
     RANGE(0, 3650.0 * DAY)},
    {"auto-formats", SETTING_FORMATS, AT(auto_formats), "webp",
     .help = "What auto may choose besides JPEG and PNG, or none"},

    {"assets", SETTING_FOLDER, AT(assets), .help = "Images that scenes may name"},
    {"mounts", SETTING_TEXT, AT(mounts), .help = "Buckets and HTTP bases as folders of the assets"},
    {"templates", SETTING_FOLDER, AT(templates), .help = "Scenes with variables"},
    {"fonts", SETTING_FOLDER, AT(fonts), .help = "Fonts besides the system's"},
    {"allow-origins", SETTING_TEXT, AT(allow_origins), .help = "Where URL sources may come from"},

    {"api-key", SETTING_KEYS, AT(api_keys), .help = "Bearer keys"},
    {"api-key-file", SETTING_KEY_FILE, AT(api_keys), .help = "The same, one on each line"},
    {"signing-key", SETTING_KEYS, AT(signing_keys), .help = "Keys of signed links; the first signs"},
    {"signing-key-file", SETTING_KEY_FILE, AT(signing_keys), .help = "The same, one on each line"},
    {"allow-anonymous", SETTING_SWITCH, AT(allow_anonymous), "false",
     .help = "Serve anyone when no key is set"},
    {"cors-origins", SETTING_ORIGINS, AT(cors_origins), .help = "Web pages that may call, or *"},

    {"log-format", SETTING_CHOICE, AT(log_format), NULL, "Log lines (default: text on a terminal)",
     .choices = log_format_names},
    {"log-level", SETTING_CHOICE, AT(log_level), "info", "The least that is logged",
     .choices = log_level_names},
};
const int setting_count = COUNT_OF(setting_table);

static void take_defaults_from_machine(struct settings *settings)
{
    struct cgroup_limits limits = cgroup_read_limits("");
    cpu_set_t allowed;
    long cpus = sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : MAX_THREADS;
    double installed_nbytes = (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE);

    settings->threads = (int)fmin((double)cpus, ceil(limits.cpus));
    settings->memory = (size_t)(floor(fmin(installed_nbytes, limits.memory_nbytes) / 2 / MB) * MB);
    settings->isa = isa_chosen();
    settings->log_format = isatty(STDERR_FILENO) ? LOG_AS_TEXT : LOG_AS_JSON;
}

void settings_begin(struct settings *settings)
{
    *settings = (struct settings){.max_queue = -1,
                                  .api_keys = g_new0(char *, 1),
                                  .signing_keys = g_new0(char *, 1),
                                  .cors_origins = g_new0(char *, 1)};
    take_defaults_from_machine(settings);
    struct error impossible;
    for (const struct setting *setting = setting_table; setting < setting_table + setting_count; setting++)
        if (setting->fallback)
            setting_set(setting, setting->fallback, settings, &impossible);
}

void settings_finish(struct settings *settings)
{
    if (settings->max_queue < 0)
        settings->max_queue = QUEUE_PER_THREAD * settings->threads;
    settings->cache = MIN(settings->cache, settings->memory / LARGEST_CACHE_SHARE);
}

void settings_free(struct settings *settings)
{
    for (const struct setting *setting = setting_table; setting < setting_table + setting_count; setting++) {
        if (setting->kind >= SETTING_ORIGINS)
            g_clear_pointer((char ***)setting_member(setting, settings), g_strfreev);
        else if (setting->kind >= SETTING_ADDRESS)
            g_clear_pointer((char **)setting_member(setting, settings), g_free);
    }
}

struct source_options settings_source_options(const struct settings *settings)
{
    return (struct source_options){.assets = settings->assets,
                                   .templates = settings->templates,
                                   .mounts = settings->mounts,
                                   .allow_origins = settings->allow_origins,
                                   .max_nbytes = settings->max_body,
                                   .max_fetches = settings->max_fetches,
                                   .fetch_timeout = settings->fetch_timeout};
}

void settings_print(const struct settings *settings, FILE *stream)
{
    for (const struct setting *setting = setting_table; setting < setting_table + setting_count; setting++) {
        g_autofree char *text = setting_text(setting, settings);
        if (text)
            fprintf(stream, strpbrk(text, "#;") ? "%s = \"%s\"\n" : "%s = %s\n", setting->name, text);
        else if (setting->kind == SETTING_KEYS)
            fprintf(stream, "# %s: %u set\n", setting->name,
                    g_strv_length(*(char ***)setting_member(setting, settings)));
        else if (setting->kind != SETTING_KEY_FILE)
            fprintf(stream, "# %s: none\n", setting->name);
    }
}

void settings_print_help(FILE *stream)
{
    static const char *const operands[] = {
        [SETTING_COUNT] = "N",       [SETTING_LARGE_COUNT] = "N",   [SETTING_NUMBER] = "N",
        [SETTING_SIZE] = "SIZE",     [SETTING_TIME] = "TIME",       [SETTING_SWITCH] = "",
        [SETTING_FORMATS] = "LIST",  [SETTING_ADDRESS] = "ADDRESS", [SETTING_FOLDER] = "FOLDER",
        [SETTING_TEXT] = "LIST",     [SETTING_ORIGINS] = "LIST",    [SETTING_KEYS] = "LIST",
        [SETTING_KEY_FILE] = "FILE",
    };
    for (const struct setting *setting = setting_table; setting < setting_table + setting_count; setting++) {
        g_autofree char *choices = setting->choices ? g_strjoinv("|", (char **)setting->choices) : NULL;
        g_autofree char *flag =
            g_strconcat(setting->name, " ", choices ? choices : operands[setting->kind], NULL);
        fprintf(stream, "  --%-25s  %s", flag, setting->help);
        if (setting->fallback)
            fprintf(stream, " (default: %s)", setting->fallback);
        fputc('\n', stream);
    }
}

void settings_list_limits(const struct settings *settings,
                          void (*visit)(void *context, const char *name, double value), void *context)
{
    for (const struct setting *setting = setting_table; setting < setting_table + setting_count; setting++)
        if (setting->is_limit)
            visit(context, setting->name, setting_quantity(setting, settings));
}
