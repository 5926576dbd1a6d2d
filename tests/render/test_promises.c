/* Accuracy, associativity and determinism, and that no shortcut shows. */
#include <glib.h>
#include <math.h>
#include <string.h>

#include "tests/support/drawing.h"
#include "tests/support/image_files.h"
#include "tests/support/pictures.h"
#include "tests/support/suite.h"

/* Noise with long clear and opaque stretches, which the renderer skips. */
static struct bitmap patchy(int width, int height, uint64_t *seed)
{
    struct bitmap bitmap = bitmap_noise(width, height, false, seed);
    for (int i = 0, kind = 0, left = 0; i < width * height; i++, left--) {
        if (left == 0) {
            kind = random_between(seed, 0, 2);
            left = random_between(seed, 1, 400);
        }
        bitmap_at(bitmap, i, 0)[3] = kind < 2 ? 255 * kind : bitmap_at(bitmap, i, 0)[3];
    }
    return bitmap;
}

static void blend_exactly(struct exact *canvas, struct rect all, struct bitmap layer, int left, int top,
                          enum blend_mode mode, double opacity)
{
    struct rect area = rect_overlap(all, rect_at(left, top, layer.width, layer.height));
    for (int y = area.top; y < area.bottom; y++) {
        for (int x = area.left; x < area.right; x++) {
            const uint8_t *t = bitmap_at(layer, x - left, y - top);
            double a = t[3] / 255.0 * opacity;
            struct exact s = {{t[0] / 255.0 * a, t[1] / 255.0 * a, t[2] / 255.0 * a, a}};
            canvas[y * all.right + x] =
                exact_blend(&(struct blend){.mode = mode}, false, s, canvas[y * all.right + x]);
        }
    }
}

START_TEST(skipping_clear_and_hidden_pixels_changes_nothing)
{
    enum { WIDTH = 1100, HEIGHT = 5 };
    static const enum blend_mode modes[] = {BLEND_NORMAL,   BLEND_NORMAL, BLEND_NORMAL, BLEND_MULTIPLY,
                                            BLEND_ADDITIVE, BLEND_XOR,    BLEND_OVERLAY};
    static struct exact want[WIDTH * HEIGHT];
    memset(want, 0, sizeof want);
    uint64_t seed = _i;
    const char *layers = "";
    for (int i = 0; i < 12; i++) {
        struct bitmap layer = patchy(random_between(&seed, 1, 1300), random_between(&seed, 1, 7), &seed);
        int x = random_between(&seed, -200, 500), y = random_between(&seed, -2, 2);
        enum blend_mode mode = modes[random_between(&seed, 0, COUNT_OF(modes) - 1)];
        double opacity = random_between(&seed, 0, 3) ? 1 : 0.5;
        blend_exactly(want, rect_at(0, 0, WIDTH, HEIGHT), layer, x, y, mode, opacity);
        layers = text_of("%s%s{'image':'%s','x':%d,'y':%d,'blend':'%s','opacity':%g}", layers, i ? "," : "",
                         png_of(layer), x, y, blend_modes[mode].names[0], opacity);
    }
    EACH_ISA (isa) {
        struct bitmap got = DRAW_LAYERS(WIDTH, HEIGHT, "%s", layers);
        for (int i = 0; i < WIDTH * HEIGHT; i++)
            EXPECT_PIXEL(got, i % WIDTH, i / WIDTH, 255 * want[i].v[0], 255 * want[i].v[1],
                         255 * want[i].v[2], 255 * want[i].v[3]);
    }
}
END_TEST

START_TEST(a_thousand_faint_layers_stay_exact)
{
    GString *layers = g_string_new("{'fill':'#4080c0','opacity':0.002}");
    for (int i = 1; i < 1000; i++)
        g_string_append(layers, ",{'fill':'#4080c0','opacity':0.002}");
    double cover = 1 - pow(0.998, 1000);
    EXPECT_PIXEL(DRAW_LAYERS(1, 1, "%s", layers->str), 0, 0, 0x40 * cover, 0x80 * cover, 0xc0 * cover,
                 255 * cover);
    g_string_free(layers, true);
}
END_TEST

/* `destination` draws nothing, but keeps the planner from opening the group. */
static const char *nested(const char **layers, int count, uint64_t *seed)
{
    if (count == 1)
        return layers[0];
    int split = random_between(seed, 1, count - 1);
    const char *both =
        text_of("%s,%s", nested(layers, split, seed), nested(layers + split, count - split, seed));
    int choice = random_between(seed, 0, 2);
    return choice == 0 ? both
                       : text_of("{'layers':[%s%s]}", both,
                                 choice == 1 ? "" : ",{'fill':'red','blend':'destination'}");
}

START_TEST(grouping_normal_layers_moves_no_channel_by_more_than_a_code)
{
    uint64_t seed = _i;
    const char *layers[12], *flat = "{'fill':'transparent'}";
    for (int i = 0; i < COUNT_OF(layers); i++) {
        layers[i] = text_of("{'image':'%s','x':%d,'alpha':'%s','opacity':%g}", png_of(patchy(300, 4, &seed)),
                            random_between(&seed, -40, 40), i % 3 ? "straight" : "premultiplied",
                            i % 2 ? 1 : random_unit(&seed));
        flat = text_of("%s,%s", flat, layers[i]);
    }
    struct bitmap want = DRAW_LAYERS(320, 4, "%s", flat);
    for (int round = 0; round < 5; round++)
        expect_alike(DRAW_LAYERS(320, 4, "%s", nested(layers, COUNT_OF(layers), &seed)), want, 1, "grouped");
}
END_TEST

/* Every look, on pictures large enough to pass through rings. */
static const char *busy_scene(int variant)
{
    uint64_t seed = 7;
    static const char *const outputs[] = {"", "'width':333",
                                          "'bloom':{'threshold':0.5,'blur':9},'tonemap':'aces'"};
    return text_of(
        "{'canvas':{'width':420,'height':700,'blending':'%s'},'output':{'alpha':'premultiplied'%s%s},"
        "'images':{'a':'%s','b':'%s','c':'%s'},'layers':["
        "{'image':{'ref':'a'},'y':-50},{'image':{'ref':'b'},'width':380,'y':90,'opacity':0.6,'blend':'screen'"
        "},"
        "{'image':{'ref':'c'},'rotate':20,'radius':9,'x':99,'y':300,'shadow':{'x':4,'y':6,'blur':5}},"
        "{'image':{'ref':'c'},'tile':{'gap':70},'rotate':-30,'opacity':0.3},"
        "{'layers':[{'fill':{'radial':true,'stops':['red','transparent']}}],'blur':4,'mask':{'image':{'ref':'"
        "c'}}}]}",
        variant % 2 ? "linear" : "srgb", variant ? "," : "", outputs[variant],
        png_of(patchy(400, 900, &seed)), png_of(patchy(500, 640, &seed)), png_of(patchy(60, 40, &seed)));
}

START_TEST(pixels_do_not_depend_on_threads_cache_or_earlier_requests)
{
    const char *scene = busy_scene(_i);
    struct bitmap want = draw_scene(scene);
    test_renderer.pool = pool_create(5);
    test_renderer.cache = cache_create(64 << 20);
    for (int round = 0; round < 4; round++)
        expect_alike(draw_scene(scene), want, 0, "with threads and a cache");
    ck_assert_uint_eq(cache_usage(test_renderer.cache).entries, 3);
    ck_assert_uint_eq(cache_usage(test_renderer.cache).hits, 6);

    EACH_ISA (isa)
        expect_alike(draw_scene(scene), want, 1, isa_names[isa]);
    pool_free(test_renderer.pool);
    cache_free(test_renderer.cache);
}
END_TEST

static const char *const effects[] = {
    "'width':150",
    "'width':40,'height':90,'filter':'cubic'",
    "'blur':1.5",
    "'blur':7",
    "'rotate':33",
    "'rotate':90,'flip':'horizontal'",
    "'flip':'both','width':130,'height':60,'fit':'contain','position':'left','blend':'copy'",
    "'shadow':{'x':-30,'y':25,'blur':4},'blur':3,'rotate':-15,'radius':'30%'",
    "'blend':'Blend One Zero','rotate':10,'radius':12",
};

static void expect_windows_alike(const char *layer, int rounds, uint64_t *seed)
{
    static const char SCENE[] = "{'x':%d,'y':%d,'width':220,'height':220,'layers':[{%s,'x':60,'y':60}]}";
    struct bitmap whole = DRAW_LAYERS(220, 220, SCENE, 0, 0, layer);
    for (int round = 0; round < rounds; round++) {
        struct rect part = rect_at(random_between(seed, 0, 170), random_between(seed, 0, 170),
                                   random_between(seed, 1, 50), random_between(seed, 1, 50));
        expect_alike(DRAW_LAYERS(rect_width(part), rect_height(part), SCENE, -part.left, -part.top, layer),
                     bitmap_part(whole, part), 1, layer);
    }
}

START_TEST(clipping_a_layer_does_not_change_what_is_left)
{
    uint64_t seed = _i;
    expect_windows_alike(text_of("%s,'image':'%s'", effects[_i], png_of(bitmap_noise(100, 80, false, &seed))),
                         12, &seed);
}
END_TEST

START_TEST(a_turned_edge_does_not_depend_on_what_is_visible)
{
    static const char *const layers[] = {
        "'width':120,'height':120,'layers':[{'fill':'red','width':9,'height':9},"
        "{'fill':{'checker':1,'stops':['red','transparent']},'x':40,'y':40,'width':40,'height':40},"
        "{'fill':'red','anchor':'bottom-right','width':9,'height':9}]",
        "'fill':{'checker':1},'width':60,'height':50,'shadow':{'x':45,'y':40}",
        "'text':'Wjg overflows','size':60,'width':90,'line_height':0.4,'blend':'Blend One Zero'",
    };
    uint64_t seed = _i;
    expect_windows_alike(text_of("%s,'rotate':%d", layers[_i % 3], 17 + 41 * _i), 60, &seed);
}
END_TEST

START_TEST(copying_what_nothing_covers_changes_nothing)
{
    uint64_t seed = _i;
    struct picture shaded = image_shaded(1100, 30, 60);
    GString *file = jpeg_file(&shaded, (struct jpeg_recipe){0});
    g_autofree char *photo = g_base64_encode((uint8_t *)file->str, file->len);
    const char *layers = text_of("{'image':'%s','x':%d,'y':%d}", photo, _i % 5 * 7 - 21, _i % 3 - 1);
    for (int i = 0; i < _i % 4; i++) {
        int x = (int)(random_bits(&seed) % 1100), width = 1 + (int)(random_bits(&seed) % 300);
        layers = text_of("%s,{'fill':'#20c04080','x':%d,'y':%d,'width':%d,'height':9}", layers, x - 30, 5 * i,
                         width);
    }
    const char *canvas =
        text_of("'canvas':{'width':1090,'height':28,'blending':'%s'}", _i % 2 ? "linear" : "srgb");
    /* Only the lowest layer is ever copied. */
    expect_alike(DRAW("{%s,'layers':[%s]}", canvas, layers),
                 DRAW("{%s,'layers':[{'fill':'red','blend':'destination'},%s]}", canvas, layers), 0,
                 "a photograph");
    file_free(file);
    image_free(&shaded);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, copying_what_nothing_covers_changes_nothing, 0, 20);
    tcase_add_loop_test(tests, skipping_clear_and_hidden_pixels_changes_nothing, 0, 8);
    tcase_add_test(tests, a_thousand_faint_layers_stay_exact);
    tcase_add_loop_test(tests, grouping_normal_layers_moves_no_channel_by_more_than_a_code, 0, 8);
    tcase_add_loop_test(tests, pixels_do_not_depend_on_threads_cache_or_earlier_requests, 0, 3);
    tcase_add_loop_test(tests, a_turned_edge_does_not_depend_on_what_is_visible, 0, 6);
    tcase_add_loop_test(tests, clipping_a_layer_does_not_change_what_is_left, 0, COUNT_OF(effects));
}
