/* Animations, rendered in this process and played back. test_in_chromium.py has a browser's opinion. */
#include <glib.h>
#include <math.h>

#include "core/codec/frames/kernels.h"
#include "core/codec/frames/player.h"
#include "tests/support/drawing.h"
#include "tests/support/suite.h"

#define ONE_OF(seed, array) (array)[random_between(seed, 0, COUNT_OF(array) - 1)]

enum { MOST_FRAMES = 64 };

struct playback {
    int count, loop;
    long ends[MOST_FRAMES]; /* In milliseconds. */
    struct rect areas[MOST_FRAMES];
    struct bitmap pictures[MOST_FRAMES];
};

static struct attempt rendered(const char *scene)
{
    struct attempt attempt = attempt_scene(scene);
    ck_assert_msg(attempt.error.status == STATUS_OK, "%s: %s", attempt.error.pointer, attempt.error.detail);
    return attempt;
}

static struct playback play(const char *scene)
{
    struct attempt attempt = rendered(scene);
    struct image_header header;
    struct file_frame items[MOST_FRAMES];
    struct frame_list list;
    struct error error;
    ck_assert(image_read_header(attempt.file, attempt.file_nbytes, &header, &error));
    ck_assert(frames_list(&header, NULL, &list, &error) && list.count > 1 && list.count <= MOST_FRAMES);
    ck_assert(frames_list(&header, items, &list, &error));

    struct picture canvas = picture_shaped(PIXELS_RGBA8, header.width, header.height);
    canvas.pixels = aligned_alloc(64, picture_nbytes(&canvas));
    struct deadline never = {0};
    struct player *player = player_open(&header, &list, &canvas, &never, &error);
    struct playback playback = {.count = list.count, .loop = list.loop};
    for (int i = 0; i < list.count; i++) {
        ck_assert_msg(player_seek(player, i, &error), "%s", error.detail);
        playback.ends[i] = lround(1000 * items[i].end);
        playback.areas[i] = items[i].area;
        playback.pictures[i] = bitmap_filled(canvas.width, canvas.height, 0, 0, 0, 0);
        for (int y = 0; y < canvas.height; y++)
            memcpy(bitmap_at(playback.pictures[i], 0, y), picture_row(&canvas, y), 4 * (size_t)canvas.width);
    }
    player_close(player);
    free(canvas.pixels);
    return playback;
}
#define PLAY(...) play(text_of(__VA_ARGS__))

static struct bitmap shown_at(const struct playback *playback, long milliseconds)
{
    int i = 0;
    while (i < playback->count - 1 && playback->ends[i] <= milliseconds)
        i++;
    return playback->pictures[i];
}

static const char *ends_of(struct playback playback)
{
    const char *text = "";
    for (int i = 0; i < playback.count; i++)
        text = text_of("%s%s%ld", text, i ? " " : "", playback.ends[i]);
    return text;
}

static const char *base64_of(const void *bytes, size_t nbytes)
{
    g_autofree char *text = g_base64_encode(bytes, nbytes);
    return text_of("%s", text);
}

static const char *const extensions[] = {"gif", "png", "webp"};

/* Five frames of 40, 0, 120, 70 and 30 ms, with every disposal, that Pillow wrote. */
static const char *moving_file(int kind, double kept_part)
{
    g_autofree char *bytes = NULL;
    size_t nbytes = 0;
    ck_assert(g_file_get_contents(text_of("tests/fuzz/seeds/frames/moving.%s", extensions[kind]), &bytes,
                                  &nbytes, NULL));
    return base64_of(bytes, (size_t)((double)nbytes * kept_part));
}

static const char *random_keyframes(uint64_t *seed)
{
    static const char *const changes[][2] = {{"'x':-9,'y':3", "'x':'55%','y':11.5"},
                                             {"'rotate':0", "'rotate':170,'x':5"},
                                             {"'opacity':0.1", "'opacity':1"},
                                             {"'width':9,'height':20", "'width':31,'height':7"},
                                             {"'blur':0", "'blur':3"},
                                             {"'tint':'red','intensity':2", "'tint':'#00f8','occlusion':0"},
                                             {"'y':-4", "'y':7"}};
    static const char *const easings[] = {"linear", "ease", "steps(2)", "cubic-bezier(0.3,-0.8,0.6,1.8)"};
    const char *const *change = ONE_OF(seed, changes);
    return text_of(",'keyframes':[{'at':0.1,%s,'easing':'%s'},{'at':0.45,%s}]", change[0],
                   ONE_OF(seed, easings), change[1]);
}

static const char *random_layers(uint64_t *seed, int depth, const char *mode);

static const char *random_content(uint64_t *seed, int depth, const char *mode)
{
    static const char *const groups[] = {"",
                                         ",'layout':'row','gap':1.5,'align':'center','background':'#8884'",
                                         ",'layout':'column','padding':2"};
    switch (random_between(seed, 0, depth > 0 ? 6 : 4)) {
    case 0:
        return text_of("'image':'%s','width':17", moving_file(random_between(seed, 0, 2), 1));
    case 1:
        return text_of("'image':'%s','frames':{'columns':3,'fps':7}",
                       png_of(bitmap_noise(36, 14, false, seed)));
    case 2:
        return "'fill':{'linear':30,'stops':['#f008','teal']},'width':25,'height':12";
    case 3:
        return "'text':'Ag f','size':13,'color':'orange'";
    case 4:
        return text_of("'image':'%s'", png_of(bitmap_noise(30, 22, false, seed)));
    default:
        return text_of("'layers':[%s]%s", random_layers(seed, depth - 1, mode), ONE_OF(seed, groups));
    }
}

static const char *random_layers(uint64_t *seed, int depth, const char *mode)
{
    static const char *const looks[] = {"",
                                        "",
                                        "",
                                        ",'shadow':{'x':3,'blur':1.5}",
                                        ",'radius':5",
                                        ",'sharpen':2",
                                        ",'adjust':{'invert':0.8}",
                                        ",'blur':1",
                                        ",'flip':'horizontal'",
                                        ",'rotate':20",
                                        ",'tile':{'gap':3}",
                                        ",'absolute':true,'anchor':'bottom-right'",
                                        ",'delay':0.2",
                                        ",'opacity':0.5"};
    const char *text = "";
    for (int count = random_between(seed, 1, 5); count > 0; count--) {
        const char *content = random_content(seed, depth, mode), *look = ONE_OF(seed, looks);
        const char *keyframes = random_between(seed, 0, 2) ? "" : random_keyframes(seed);
        int x = random_between(seed, -5, 30), y = random_between(seed, -5, 20);
        text = text_of("%s%s{%s,'x':%d,'y':%d,'blend':'%s'%s%s}", text, *text ? "," : "", content, x, y,
                       random_between(seed, 0, 2) ? "normal" : mode, look, keyframes);
    }
    return text;
}

/* A dot that always moves keeps every scene an animation. */
START_TEST(each_frame_is_the_still_of_its_time)
{
    static const char *const canvases[] = {"", ",'background':'#345'", ",'blending':'linear','range':'hdr'"};
    static const char *const outputs[] = {"", "", ",'scale':1.5", ",'width':40", ",'bloom':{'blur':2}"};
    uint64_t seed = 1 + (uint64_t)_i;
    const char *mode = blend_modes[_i % BLEND_EQUATION].names[0];
    const char *canvas = ONE_OF(&seed, canvases), *output = ONE_OF(&seed, outputs);
    const char *scene =
        text_of("{'canvas':{'width':56,'height':40%s},'animation':{'duration':0.6,'fps':10},'layers':[%s,"
                "{'fill':'red','width':1,'height':1,'keyframes':[{'at':0,'x':0},{'at':0.1,'x':2}]}],"
                "'output':{'alpha':'premultiplied'%s",
                canvas, random_layers(&seed, 2, mode), output);
    test_renderer.pool = _i % 2 ? pool_create(3) : NULL;
    struct playback playback =
        PLAY("%s,%s}}", scene, _i % 3 ? "'format':'apng'" : "'format':'webp','lossless':true");
    for (int tenth = 0; tenth < 6; tenth++)
        expect_alike(shown_at(&playback, 100 * tenth + 50), DRAW("%s,'time':%g}}", scene, tenth / 10.0), 1,
                     text_of("%s, frame %d", mode, tenth));
    pool_free(test_renderer.pool);
}
END_TEST

START_TEST(a_file_keeps_its_timing_and_loop)
{
    static const char *const formats[] = {"'gif'", "'apng'", "'webp','animate':true"};
    struct playback playback =
        PLAY("{'layers':[{'image':'%s'}],'output':{'format':%s}}", moving_file(_i / 3, 1), formats[_i % 3]);
    ck_assert_str_eq(ends_of(playback), "40 140 260 330 360");
    /* A GIF counts the repeats after the first round. */
    ck_assert_int_eq(playback.loop, _i / 3 == 0 ? 3 : 2);
}
END_TEST

START_TEST(a_file_that_is_cut_off_names_its_frame_but_still_has_its_first)
{
    const char *scene = text_of("{'layers':[{'image':'%s'}],'output':{'format':", moving_file(_i, 0.7));
    struct error error = attempt_scene(text_of("%s'apng'}}", scene)).error;
    ck_assert_int_eq(error.status, STATUS_BAD_IMAGE);
    ck_assert_msg(strstr(error.detail, "In frame 4: ") && strstr(error.detail, "truncated"), "%s",
                  error.detail);
    ck_assert_str_eq(error.pointer, "/layers/0/image");
    ck_assert_int_eq(DRAW("%s'webp'}}", scene).width, 24);
}
END_TEST

#define BLINKER(fps) "{'image':'%s','frames':{'columns':2,'fps':" #fps "}"

START_TEST(layers_keep_their_own_clocks)
{
    const char *sheet = png_of(bitmap_noise(8, 4, true, &(uint64_t){1}));
    ck_assert_str_eq(
        ends_of(PLAY("{'canvas':{'width':8,'height':4},'output':{'format':'apng'},'layers':[" BLINKER(
                         5) "}," BLINKER(4) ",'x':4,'delay':0.05}]}",
                     sheet, sheet)),
        "50 200 300 400 550");
    /* Browsers would hold frames of 10 ms for 100. */
    ck_assert_str_eq(
        ends_of(PLAY("{'animation':{'duration':0.1},'output':{'format':'gif'},'layers':[{'image':'%s',"
                     "'frames':{'columns':8,'fps':100}}]}",
                     sheet)),
        "20 40 60 80 100");
}
END_TEST

START_TEST(equal_frames_are_merged_and_the_rest_hold_only_what_changed)
{
    struct playback playback =
        play("{'animation':{'duration':2,'fps':25},'output':{'format':'apng'},'layers':["
             "{'fill':'blue','width':90,'height':60},{'fill':'red','width':4,'height':4,'y':9,"
             "'keyframes':[{'at':0,'x':10,'easing':'step'},{'at':1,'x':20}]}]}");
    ck_assert_str_eq(ends_of(playback), "1000 2000");
    ck_assert(memcmp(&playback.areas[1], &(struct rect){10, 9, 24, 13}, sizeof(struct rect)) == 0);
}
END_TEST

/* The values are those of CSS's curves at a quarter of the time. */
START_TEST(keyframes_ease_as_in_css_and_move_between_pixels)
{
    static const struct {
        const char *easing;
        double progress;
    } cases[] = {{"linear", 0.25},
                 {"ease", 0.4085},
                 {"ease-in", 0.0935},
                 {"ease-out", 0.3781},
                 {"ease-in-out", 0.1292},
                 {"step", 0},
                 {"step-start", 1},
                 {"steps(5)", 0.2},
                 {"steps(3, jump-both)", 0.25},
                 {"cubic-bezier(0, 0, 1, 1)", 0.25}};
    struct bitmap got =
        DRAW("{'canvas':{'width':60,'height':1},'output':{'time':0.5},'layers':[{'fill':'red',"
             "'width':3,'keyframes':[{'at':0,'x':0,'easing':'%s'},{'at':2,'x':50}]}]}",
             cases[_i].easing);
    double moment = 0;
    for (int x = 0; x < got.width; x++)
        moment += x * bitmap_at(got, x, 0)[3] / 255.0;
    ck_assert_double_eq_tol(covered_area(got), 3, 0.01);
    ck_assert_double_eq_tol(moment / 3 - 1, 50 * cases[_i].progress, 0.03);
}
END_TEST

START_TEST(a_growing_first_layer_does_not_resize_the_canvas)
{
    struct bitmap got = draw_scene("{'output':{'time':0.25},'layers':[{'fill':'red','height':2,"
                                   "'keyframes':[{'at':0,'width':0},{'at':1,'width':10}]}]}");
    ck_assert_int_eq(got.width, 10);
    ck_assert_double_eq_tol(covered_area(got), 5, 0.02);
}
END_TEST

/* Noise stands still between two movers, over a canvas that is clear or not. */
START_TEST(what_stands_still_never_flickers_and_movers_leave_no_trails)
{
    static const char *const cases[][2] = {{"gif", "#0000"}, {"gif", "white"}, {"webp", "white"}};
    struct playback playback =
        PLAY("{'canvas':{'width':64,'height':64,'background':'%s'},'animation':{'fps':10},'output':{'format':"
             "'%s'},'layers':["
             "{'image':'%s','y':16},{'fill':'red','width':8,'height':8,'keyframes':[{'at':0,'x':0},{'at':0.5,"
             "'x':50}]},"
             "{'fill':'blue','width':8,'height':8,'y':56,'keyframes':[{'at':0,'x':50},{'at':0.5,'x':0}]}]}",
             cases[_i][1], cases[_i][0], png_of(bitmap_noise(64, 32, true, &(uint64_t){2})));
    struct rect still = rect_at(0, 8, 64, 48);
    ck_assert_int_eq(playback.count, 5);
    for (int i = 1; i < playback.count; i++) {
        struct bitmap picture = playback.pictures[i];
        expect_alike(bitmap_part(picture, still), bitmap_part(playback.pictures[0], still), 0, cases[_i][0]);
        ck_assert_int_lt(bitmap_at(picture, 10 * i + 4, 4)[1], 70);
        const uint8_t *behind = bitmap_at(picture, 10 * i - 6, 4);
        ck_assert(_i == 0 ? behind[3] == 0 : behind[1] > 230);
    }
}
END_TEST

/* The movers leave clear pixels behind, so each frame holds the noise again, from another corner. */
START_TEST(what_a_lossy_webp_codes_again_does_not_shimmer)
{
    struct playback playback = PLAY(
        "{'canvas':{'width':125,'height':93},'animation':{'fps':10},'output':{'format':'webp'},'layers':["
        "{'image':'%s','x':42,'y':26},"
        "{'fill':'red','width':8,'height':8,'keyframes':[{'at':0,'x':0,'y':0},{'at':0.5,'x':35,'y':10}]},"
        "{'fill':'blue','width':8,'height':8,'y':85,'keyframes':[{'at':0,'x':117},{'at':0.5,'x':92}]}]}",
        png_of(bitmap_noise(48, 40, true, &(uint64_t){2})));
    struct rect still = rect_at(42, 26, 48, 40);
    ck_assert_int_eq(playback.count, 5);
    for (int i = 1; i < playback.count; i++) {
        struct bitmap picture = playback.pictures[i];
        ck_assert(rect_holds(playback.areas[i], still));
        expect_alike(bitmap_part(picture, still), bitmap_part(playback.pictures[0], still), 8, "noise");
        ck_assert_double_eq_tol(covered_area(picture), 48 * 40 + 2 * 8 * 8, 0.01);
    }
}
END_TEST

/* A few colours are only repainted, all over the canvas; noise is also drawn a second time. */
START_TEST(what_a_transparent_gif_repaints_or_draws_again_counts_as_work)
{
    static const struct {
        const char *background;
        bool noisy, is_refused;
    } cases[] = {{"#0000", false, true}, {"#0000", true, true}, {"white", true, false}};
    const char *still = cases[_i].noisy
                            ? text_of("'image':'%s'", png_of(bitmap_noise(64, 32, true, &(uint64_t){2})))
                            : "'fill':'blue','width':300,'height':300";
    g_autofree char *scene = g_strdup_printf(
        "{'canvas':{'background':'%s'},'animation':{'fps':20},'output':{'format':'gif'},'layers':["
        "{'fill':'#0000','width':%d,'height':%d},{%s,'y':16},"
        "{'fill':'red','width':8,'height':8,'keyframes':[{'at':0,'x':0},{'at':0.5,'x':50}]}]}",
        cases[_i].background, cases[_i].noisy ? 64 : 300, cases[_i].noisy ? 48 : 316, still);
    test_renderer.limits.max_work_seconds = 1.2 * rendered(scene).cost.seconds;
    struct error error = attempt_scene(scene).error;
    ck_assert_int_eq(error.status, cases[_i].is_refused ? STATUS_OVER_LIMIT : STATUS_OK);
    if (cases[_i].is_refused)
        ck_assert_str_eq(error.limit, "max-work");
}
END_TEST

START_TEST(a_small_file_that_claims_much_is_refused_before_any_pixel)
{
    static const struct {
        int frames;
        const char *limit;
    } cases[] = {{5000, "max-frames"}, {900, "max-work"}};
    g_autoptr(GString) file = g_string_new_len("GIF89a\x40\x1f\x40\x1f\0\0\0", 13);
    for (int i = 0; i < cases[_i].frames; i++)
        g_string_append_len(file, ",\0\0\0\0\x40\x1f\x40\x1f\0\2\0", 12);
    struct error error =
        attempt_scene(text_of("{'layers':[{'image':'%s','width':9}],'output':{'format':'gif'}}",
                              base64_of(file->str, file->len)))
            .error;
    ck_assert_int_eq(error.status, STATUS_OVER_LIMIT);
    ck_assert_str_eq(error.limit, cases[_i].limit);
}
END_TEST

START_TEST(only_the_file_grows_with_the_frames_and_it_has_a_limit)
{
    const char *scene =
        "{'canvas':{'width':300,'height':200},'output':{'format':'apng'},'layers':[{'text':'A',"
        "'keyframes':[{'at':0,'x':0,'rotate':0},{'at':%d,'x':99,'rotate':99}]}]}";
    g_autoptr(GString) brief = g_string_new(scene), lengthy = g_string_new(scene);
    g_string_replace(brief, "%d", "2", 0);
    g_string_replace(lengthy, "%d", "12", 0);
    test_renderer.limits.max_animation_nbytes = 500000;
    ck_assert_uint_lt(rendered(lengthy->str).cost.nbytes, rendered(brief->str).cost.nbytes + 500000);
    test_renderer.limits.max_animation_nbytes = 5000;
    ck_assert_str_eq(attempt_scene(brief->str).error.limit, "max-animation");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, each_frame_is_the_still_of_its_time, 0, 3 * BLEND_EQUATION);
    tcase_add_loop_test(tests, a_file_keeps_its_timing_and_loop, 0, 9);
    tcase_add_loop_test(tests, a_file_that_is_cut_off_names_its_frame_but_still_has_its_first, 0, 3);
    tcase_add_test(tests, layers_keep_their_own_clocks);
    tcase_add_test(tests, equal_frames_are_merged_and_the_rest_hold_only_what_changed);
    tcase_add_loop_test(tests, keyframes_ease_as_in_css_and_move_between_pixels, 0, 10);
    tcase_add_test(tests, a_growing_first_layer_does_not_resize_the_canvas);
    tcase_add_loop_test(tests, what_stands_still_never_flickers_and_movers_leave_no_trails, 0, 3);
    tcase_add_test(tests, what_a_lossy_webp_codes_again_does_not_shimmer);
    tcase_add_loop_test(tests, what_a_transparent_gif_repaints_or_draws_again_counts_as_work, 0, 3);
    tcase_add_loop_test(tests, a_small_file_that_claims_much_is_refused_before_any_pixel, 0, 2);
    tcase_add_test(tests, only_the_file_grows_with_the_frames_and_it_has_a_limit);
}
