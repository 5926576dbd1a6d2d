/* What a request reserves covers what the daemon then really takes, inside libraries too. */
#include "core/runtime/buffer.h"
#include "core/runtime/error.h"
#include "tests/http/scenes.h"
#include "tests/support/image_files.h"
#include "tests/support/scratch.h"

enum { WIDTH = 1800, HEIGHT = 1200 };

/* Threads' stacks and the allocator's own overhead are outside the budget. */
static const double ALLOWANCE_MIB = 2.5;
/* A reservation is for the worst case, such as a file that does not compress. Far more would keep others
 * waiting. */
static const double MOST_EXCESS = 6;

enum input { NO_INPUT, PNG, JPEG, PROGRESSIVE_JPEG, WEBP, LOSSLESS_WEBP };

#define INPUT "'image': {'asset': 'input'}"
#define CANVAS "'canvas': {'width': 1800, 'height': 1200}"
#define GRADIENT "'fill': {'linear': 30, 'stops': ['#f008', 'blue']}"

/* A new feature is a row. Its scene should need well over the allowance. */
static const struct {
    const char *name;
    enum input input;
    const char *scene; /* With single quotes for double ones. */
} scenes[] = {
    {"a PNG thumbnail", PNG, "{'layers': [{" INPUT ", 'width': 300}]}"},
    {"PNG to a small PNG", PNG, "{'layers': [{" INPUT ", 'height': 800}], 'output': {'effort': 'small'}}"},
    {"a turned PNG", PNG, "{'layers': [{" INPUT ", 'rotate': 30}]}"},
    {"JPEG to JPEG", JPEG, "{'layers': [{" INPUT "}], 'output': {'format': 'jpeg'}}"},
    {"JPEG to a small JPEG", JPEG,
     "{'layers': [{" INPUT "}], 'output': {'format': 'jpeg', 'effort': 'small'}}"},
    {"a progressive JPEG", PROGRESSIVE_JPEG, "{'layers': [{" INPUT ", 'width': 200}]}"},
    {"a WebP", WEBP, "{'layers': [{" INPUT "}], 'output': {'format': 'jpeg'}}"},
    {"a lossless WebP", LOSSLESS_WEBP, "{'layers': [{" INPUT ", 'width': 200}]}"},
    {"to WebP", JPEG, "{'layers': [{" INPUT "}], 'output': {'format': 'webp'}}"},
    {"to WebP with alpha", JPEG,
     "{'layers': [{" INPUT ", 'width': 1200, 'radius': '50%'}], 'output': {'format': 'webp'}}"},
    {"to lossless WebP", JPEG,
     "{'layers': [{" INPUT ", 'width': 900}], 'output': {'format': 'webp', 'lossless': true}}"},
    {"a blur, a shadow and a mask", JPEG,
     "{" CANVAS ", 'layers': [{" INPUT ", 'blur': 3}, {" GRADIENT
     ", 'radius': 200, 'shadow': {'blur': 40}, 'mask': {" INPUT "}}]}"},
    {"a turned group in 16 bits", NO_INPUT,
     "{" CANVAS ", 'layers': [{'layers': [{" GRADIENT
     "}], 'rotate': 10, 'blend': 'multiply'}], 'output': {'depth': 16}}"},
    {"bloom", NO_INPUT,
     "{" CANVAS ", 'layers': [{" GRADIENT "}], 'output': {'bloom': {'threshold': 0.2, 'blur': 8}}}"},
    {"large stroked text", NO_INPUT,
     "{" CANVAS
     ", 'layers': [{'text': 'Wg', 'size': 900, 'rotate': 5, 'stroke': {'width': 30, 'color': 'red'}}]}"},
};

static GString *input_file(enum input input)
{
    struct picture picture = image_shaded(WIDTH, HEIGHT, input == LOSSLESS_WEBP ? 0 : 12);
    GString *file =
        input == JPEG || input == PROGRESSIVE_JPEG
            ? jpeg_file(&picture, (struct jpeg_recipe){.progressive = input == PROGRESSIVE_JPEG})
            : image_encode(&picture,
                           (struct file_options){input == PNG ? FORMAT_PNG : FORMAT_WEBP, .quality = 80,
                                                 .lossless = input == LOSSLESS_WEBP, .depth = 8});
    image_free(&picture);
    return file;
}

/* Code and fonts that are paged in meanwhile are outside the budget too. */
static double mebibytes_without_files(const struct daemon *daemon, const char *name)
{
    return daemon_mebibytes(daemon, name) - daemon_mebibytes(daemon, "RssFile:");
}

static double granted_mebibytes(const struct daemon *daemon)
{
    return daemon_metric(daemon, "blendd_memory_granted_bytes_total") / (1 << 20);
}

START_TEST(the_real_peak_is_within_what_was_reserved)
{
    g_autoptr(GString) input = scenes[_i].input ? input_file(scenes[_i].input) : g_string_new("");
    scratch_write("assets/input", input->str, input->len);
    struct daemon daemon =
        DAEMON_START("--threads", "3", "--cache", "0", "--assets", scratch_path("assets"), PATIENT);
    if (strstr(scenes[_i].scene, "'text'"))
        expect_status(daemon_post(&daemon, COMPOSITE, "{\"layers\": [{\"text\": \"Wg\"}]}"), 200);

    double granted = granted_mebibytes(&daemon), before = mebibytes_without_files(&daemon, "VmRSS:");
    g_autofree char *scene = g_strdelimit(g_strdup(scenes[_i].scene), "'", '"');
    expect_status(daemon_post(&daemon, COMPOSITE, scene), 200);
    double peak = mebibytes_without_files(&daemon, "VmHWM:") - before;
    /* The asset's own bytes are charged to the bodies' share. */
    double planned = granted_mebibytes(&daemon) - granted + (double)buffer_footprint(input->len) / (1 << 20);
    daemon_stop(&daemon);
    ck_assert_msg(peak <= planned + ALLOWANCE_MIB && planned <= MOST_EXCESS * peak,
                  "%s took %.1f MiB, but reserved %.1f", scenes[_i].name, peak, planned);
}
END_TEST

/* A sanitizer's shadow memory and quarantine are several times the program's own. */
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
enum { SCENE_COUNT = 0 };
#else
enum { SCENE_COUNT = COUNT_OF(scenes) };
#endif

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, scratch_create, scratch_remove);
    if (SCENE_COUNT > 0)
        tcase_add_loop_test(tests, the_real_peak_is_within_what_was_reserved, 0, SCENE_COUNT);
}
