/* SVG, by librsvg. A document is given no address, so librsvg follows only its data: links. */
#include <fontconfig/fontconfig.h>
#include <iconv.h>
#include <libdeflate.h>
#include <librsvg/rsvg.h>
#include <math.h>
#include <stb_image.h>
#include <string.h>

#include "core/codec/confined/markup.h"
#include "core/codec/confined/runs.h"
#include "server/helper/formats/drop_shadow.h"
#include "server/helper/formats/reading.h"
#include "server/helper/grants.h"
#include "server/helper/memory.h"

enum {
    DEFAULT_WIDTH = 300, /* As in CSS. */
    DEFAULT_HEIGHT = 150,
    LONGEST_BOX = 100000,    /* Beyond this, a viewBox is in units other than pixels. */
    LONGEST_SURFACE = 32767, /* That cairo draws on. */
    PIXELS_PER_INCH = 96,
    LONG_MARKUP_NBYTES = 8 << 20, /* libxml2 needs to be told to take a value of 10 MB. */
    MAX_MARKUP_NBYTES = 64 << 20,
};

struct markup {
    const char *text;
    size_t nbytes;
};

struct size {
    double width, height;
};

static RsvgHandle *parse(struct markup markup, GError **error)
{
    GInputStream *stream = g_memory_input_stream_new_from_data(markup.text, (gssize)markup.nbytes, NULL);
    RsvgHandleFlags flags =
        markup.nbytes > LONG_MARKUP_NBYTES ? RSVG_HANDLE_FLAG_UNLIMITED : RSVG_HANDLE_FLAGS_NONE;
    RsvgHandle *handle = rsvg_handle_new_from_stream_sync(stream, NULL, flags, NULL, error);
    g_object_unref(stream);
    if (handle)
        rsvg_handle_set_dpi(handle, PIXELS_PER_INCH);
    return handle;
}

/* 0 for a share of a viewport, which an image does not have. */
static double in_pixels(RsvgLength length)
{
    static const double pixels[] = {
        [RSVG_UNIT_PX] = 1,
        [RSVG_UNIT_EM] = 16,
        [RSVG_UNIT_EX] = 8,
        [RSVG_UNIT_IN] = PIXELS_PER_INCH,
        [RSVG_UNIT_CM] = PIXELS_PER_INCH / 2.54,
        [RSVG_UNIT_MM] = PIXELS_PER_INCH / 25.4,
        [RSVG_UNIT_PT] = PIXELS_PER_INCH / 72.0,
        [RSVG_UNIT_PC] = PIXELS_PER_INCH / 6.0,
    };
    return (int)length.unit < COUNT_OF(pixels) ? length.length * pixels[length.unit] : 0;
}

static bool rounding_distorts(struct size size)
{
    return !(fabs(round(size.width) * size.height / (round(size.height) * size.width) - 1) < 0.02);
}

/* A side that the root does not settle is 0. */
static struct size stated_size(RsvgHandle *handle)
{
    gboolean has_width, has_height, has_box;
    RsvgLength width, height;
    RsvgRectangle box;
    rsvg_handle_get_intrinsic_dimensions(handle, &has_width, &width, &has_height, &height, &has_box, &box);
    struct size size = {has_width ? in_pixels(width) : 0, has_height ? in_pixels(height) : 0};
    if (!has_box || box.width <= 0 || box.height <= 0 || (size.width > 0 && size.height > 0))
        return size;
    if (size.height > 0)
        return (struct size){size.height * box.width / box.height, size.height};
    if (size.width <= 0)
        size.width = box.width > LONGEST_BOX || rounding_distorts((struct size){box.width, box.height})
                         ? DEFAULT_WIDTH
                         : box.width;
    return (struct size){size.width, size.width * box.height / box.width};
}

static bool is_settled(struct size size)
{
    return size.width > 0 && size.height > 0;
}

/* A document that states no size reaches as far as its drawing. */
static struct size natural_size(RsvgHandle *handle)
{
    struct size size = stated_size(handle);
    if (is_settled(size))
        return size;
    RsvgRectangle ink = {0}, viewport = {0, 0, size.width > 0 ? size.width : DEFAULT_WIDTH,
                                         size.height > 0 ? size.height : DEFAULT_HEIGHT};
    rsvg_handle_get_geometry_for_layer(handle, NULL, &viewport, &ink, NULL, NULL);
    double right = ceil(ink.x + ink.width), bottom = ceil(ink.y + ink.height);
    return (struct size){size.width > 0 || right < 1 ? viewport.width : right,
                         size.height > 0 || bottom < 1 ? viewport.height : bottom};
}

/* Most documents state their size in their first tag, so the rest need not be parsed to describe them. */
static struct size size_in_root(struct markup markup)
{
    struct svg_root root = find_svg_root(markup.text, markup.nbytes);
    if (!root.end)
        return (struct size){0};
    char *alone = g_strdup_printf("%.*s</%.*s>", (int)root.end, markup.text, (int)(root.name_end - root.name),
                                  markup.text + root.name);
    RsvgHandle *handle = parse((struct markup){alone, strlen(alone)}, NULL);
    struct size size = handle ? stated_size(handle) : (struct size){0};
    g_clear_object(&handle);
    g_free(alone);
    return size;
}

static const char *find(struct markup markup, const char *from, const char *word)
{
    return memmem(from, markup.nbytes - (size_t)(from - markup.text), word, strlen(word));
}

static double embedded_pixels(struct markup markup)
{
    enum { HEAD_NBYTES = 256 << 10 };
    static uint8_t head[HEAD_NBYTES];
    double pixels = 0;
    for (const char *at = markup.text; (at = find(markup, at, ";base64,"));) {
        at += strlen(";base64,");
        const char *next = find(markup, at, ";base64,"), *end = next ? next : markup.text + markup.nbytes;
        int state = 0, width, height, channels;
        size_t nbytes =
            g_base64_decode_step(at, MIN((size_t)(end - at), HEAD_NBYTES), head, &state, &(guint){0});
        if (stbi_info_from_memory(head, (int)nbytes, &width, &height, &channels))
            pixels += (double)width * height;
    }
    return pixels;
}

static bool describe(const struct work *work, struct markup markup, struct size size)
{
    if (!state_size(work, llround(CLAMP(size.width, 1, INT32_MAX)), llround(CLAMP(size.height, 1, INT32_MAX)),
                    8))
        return false;
    facts_of(work)->more = estimate_svg_cost(markup.text, markup.nbytes);
    facts_of(work)->more.heap_nbytes += (uint64_t)(16 * embedded_pixels(markup));
    return true;
}

static bool draw(RsvgHandle *handle, struct size size, const struct helper_job *job, void *pixels,
                 GError **error)
{
    const struct decode_plan *plan = &job->plan;
    cairo_surface_t *surface = cairo_image_surface_create_for_data(pixels, CAIRO_FORMAT_ARGB32, plan->width,
                                                                   plan->height, 4 * plan->width);
    cairo_t *cairo = cairo_create(surface);
    cairo_scale(cairo, 1 / plan->view.x_step, 1 / plan->view.y_step);
    cairo_translate(cairo, -plan->view.left, -plan->view.top);
    /* The daemon knows the size in whole pixels. */
    cairo_scale(cairo, job->width / size.width, job->height / size.height);
    bool drawn =
        rsvg_handle_render_document(handle, cairo, &(RsvgRectangle){0, 0, size.width, size.height}, error);
    cairo_destroy(cairo);
    cairo_surface_destroy(surface);
    return drawn;
}

/* The rows are packed where they were drawn, so only pages that hold runs are shared. */
static bool deliver(RsvgHandle *handle, struct size size, const struct work *work, GError **error)
{
    size_t width = (size_t)work->job->plan.width, height = (size_t)work->job->plan.height;
    size_t lead = DIVIDE_UP((longest_packed_row(width) - width) * height, 16) * 16;
    uint32_t *runs = memory_for_canvas(4 * (lead + width * height)), *end = runs;
    if (!draw(handle, size, work->job, runs + lead, error))
        return false;
    for (size_t y = 0; y < height; y++)
        end = pack_row(end, runs + lead + y * width, width);
    size_t nbytes = work->answer->file_nbytes = 4 * (size_t)(end - runs);
    memory_populate(work->answer, RESULT_OFFSET + nbytes);
    memcpy(work->result, runs, nbytes);
    return true;
}

/* An older librsvg would silently leave out whatever uses these. */
static const bool LACKS_WEBP = !LIBRSVG_CHECK_VERSION(2, 58, 0);

static bool read_markup(const struct work *work, struct markup markup)
{
    struct size size = work->result ? (struct size){0} : size_in_root(markup);
    if (is_settled(size))
        return describe(work, markup, size);
    if (MAX(work->job->plan.width, work->job->plan.height) > LONGEST_SURFACE)
        return unsupported(work, "an SVG that is shown more than 32,767 pixels long");
    if (LACKS_WEBP && find(markup, markup.text, "data:image/webp"))
        return unsupported(work, "an SVG with a WebP in it (for librsvg " LIBRSVG_VERSION ")");
    /* librsvg 2.54 lacks this primitive, and 2.60 draws it wrongly in a longer filter. */
    if (find(markup, markup.text, "feDropShadow")) {
        const GString *expanded = expand_drop_shadows(markup.text, markup.nbytes);
        markup = (struct markup){expanded->str, expanded->len};
    }
    GError *error = NULL;
    RsvgHandle *handle = parse(markup, &error);
    if (handle)
        size = natural_size(handle);
    if (handle && (work->result ? deliver(handle, size, work, &error) : describe(work, markup, size)))
        return true;
    return damaged(work, error ? error->message : NULL);
}

/* librsvg would inflate it too, but the cost must be judged from the markup. */
static bool inflate_markup(const struct work *work, struct markup *markup)
{
    struct libdeflate_decompressor *inflater = libdeflate_alloc_decompressor();
    enum libdeflate_result result = LIBDEFLATE_INSUFFICIENT_SPACE;
    struct markup packed = *markup;
    char *text = NULL;
    for (size_t room = 1 << 20; result == LIBDEFLATE_INSUFFICIENT_SPACE && room <= MAX_MARKUP_NBYTES;
         room *= 2) {
        g_free(text);
        markup->text = text = g_malloc(room);
        result =
            libdeflate_gzip_decompress(inflater, packed.text, packed.nbytes, text, room, &markup->nbytes);
    }
    libdeflate_free_decompressor(inflater);
    if (result == LIBDEFLATE_INSUFFICIENT_SPACE)
        return unsupported(work, "an SVG that inflates to more than 64 MiB");
    return result == LIBDEFLATE_SUCCESS || damaged(work, "its gzip data is broken or cut short");
}

/* The child ends with this, so nothing is freed. */
bool read_svg(const struct work *work)
{
    struct markup markup = {(const char *)work->input, work->job->input_nbytes};
    if (work->input[0] == 0x1f && !inflate_markup(work, &markup))
        return false;
    /* XML allows nothing before its declaration, but templates and editors put blanks there. */
    while (markup.nbytes > 0 && g_ascii_isspace(*markup.text))
        markup = (struct markup){markup.text + 1, markup.nbytes - 1};
    return read_markup(work, markup);
}

static void load_fonts(const char *font_folder)
{
    FcConfigSetRescanInterval(NULL, 0);
    if (font_folder)
        FcConfigAppFontAddDir(NULL, (const FcChar8 *)font_folder);
    for (FcSetName name = FcSetSystem; name <= FcSetApplication; name++) {
        const FcFontSet *fonts = FcConfigGetFonts(NULL, name);
        FcChar8 *path;
        for (int i = 0; fonts && i < fonts->nfont; i++)
            if (FcPatternGetString(fonts->fonts[i], FC_FILE, 0, &path) == FcResultMatch)
                grant_file((const char *)path);
    }
}

static void draw_sample(const char *sample)
{
    enum { SIDE = 16 };
    RsvgHandle *handle = parse((struct markup){sample, strlen(sample)}, NULL);
    uint32_t pixels[SIDE * SIDE] = {0};
    if (handle)
        draw(handle, natural_size(handle),
             &(struct helper_job){.plan = {.width = SIDE, .height = SIDE, .view = {0, 0, 1, 1}},
                                  .width = SIDE,
                                  .height = SIDE},
             pixels, NULL);
    g_clear_object(&handle);
}

void rehearse_svg(void)
{
    draw_sample(
        "<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 4 4'><g transform='scale(.9)' fill='#123'>"
        "<path d='m0 0c1 0 3 1 3 3h-2z'/><rect width='1' height='1' stroke='red'/></g></svg>");
}

/* Does the libraries' lazy set-up once for all children. Text and filters are left out: they start threads.
 */
void prepare_svg(const char *font_folder)
{
    /* Filters would otherwise take a thread, and its stack, for every core. */
    g_setenv("RAYON_NUM_THREADS", "2", true);
    load_fonts(font_folder);
    rehearse_svg();
    draw_sample(
        "<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 4 4'><style>g{fill:red}</style>"
        "<linearGradient id='a'><stop/></linearGradient><clipPath id='b'><path d='m0 0h3v3z'/></clipPath>"
        "<g opacity='.5' clip-path='url(#b)'><circle r='3' stroke='url(#a)'/></g>"
        "<image width='1' height='1' href='data:image/gif;base64,"
        "R0lGODlhAQABAIAAAAAAAP///ywAAAAAAQABAAACAkQBADs='/></svg>");
    /* A child could not load the converter for what Windows programs write. This one stays open. */
    (void)iconv_open("UTF-8", "WINDOWS-1252");
}
