#include <string.h>

#include "tests/support/drawing.h"
#include "tests/support/made_png.h"
#include "tests/support/suite.h"

static const struct {
    const char *scene, *limit, *pointer;
} refusals[] = {
    {"'canvas':{'width':2001,'height':1},'layers':[{'fill':'red'}]", "max-side", "/canvas"},
    {"'canvas':{'width':1500,'height':1500},'layers':[{'fill':'red'}]", "max-pixels", "/canvas"},
    {"'canvas':{'width':9,'height':9},'layers':[{'layers':[{'fill':'red','x':99,'width':2001}]}]", "max-side",
     "/layers/0/layers/0"},
    {"'layers':[{'fill':'red','width':9,'height':9}],'output':{'width':1999}", "max-pixels", "/output"},
    {"'canvas':{'width':1400,'height':1400},'layers':[{'fill':'red','blur':1},{'fill':'red','blur':1}]",
     "max-total-pixels", "/layers/1"},
    {"'canvas':{'width':1400,'height':1400},'layers':[{'fill':{'checker':2},'width':9,'height':9,'tile':true,"
     "'rotate':1},"
     "{'fill':{'checker':2},'width':9,'height':9,'tile':true,'rotate':2}],'output':{'effort':'small'}",
     "max-work", "/layers"},
    {"'layers':[{'fill':'red','width':'50%','height':9}]", NULL, "/layers/0"},
    {"'layers':[{'fill':'red','visible':false}]", NULL, "/canvas"},
    {"'layers':[{'fill':'red','width':9,'height':9,'corners':[[0,0],[9,9],[9,0],[0,9]]}]", NULL,
     "/layers/0/corners"},
    {"'layers':[{'image':{'ref':'a'},'crop':{'x':2,'width':7}}]", NULL, "/layers/0/crop"},
    {"'layers':[{'image':{'ref':'a'},'crop':{'x':8}}],'output':{'width':4}", NULL, "/layers/0/crop"},
};

START_TEST(a_refusal_names_its_limit_and_place)
{
    test_renderer.limits =
        (struct render_limits){2000, 2000000, 5000000, _i == 5 ? 0.01 : 10, 1000, 64 << 20};
    struct error error = attempt_scene(text_of("{'images':{'a':'%s'},%s}",
                                               png_of(bitmap_filled(8, 8, 0, 0, 0, 0)), refusals[_i].scene))
                             .error;
    ck_assert_int_eq(error.status, refusals[_i].limit ? STATUS_OVER_LIMIT : STATUS_BAD_SCENE);
    ck_assert_pstr_eq(error.limit, refusals[_i].limit);
    ck_assert_str_eq(error.pointer, refusals[_i].pointer);
}
END_TEST

START_TEST(a_tall_picture_streams_through_a_small_part_of_its_size)
{
#ifdef __x86_64__
    const int width = 1000;
#else
    const int width = 3000; /* Elsewhere, a PNG is inflated whole up to 64 MiB. */
#endif
    const char *image = png_of(bitmap_filled(width, 6000, 1, 2, 3, 255));
    struct attempt attempt = attempt_scene(text_of("{'layers':[{'image':'%s','width':100}]}", image));
    expect_alike(attempt.picture, bitmap_filled(100, 100 * 6000 / width, 1, 2, 3, 255), 0, "thumbnail");
    ck_assert_uint_lt(attempt.cost.nbytes, 4 * width * 6000 / 3);
}
END_TEST

static double gradient_seconds(int stop_count)
{
    const char *stops = "'red'";
    for (int i = 1; i < stop_count; i++)
        stops = text_of("%s,'%s'", stops, i % 2 ? "blue" : "red");
    return attempt_scene(text_of("{'canvas':{'width':16,'height':500},"
                                 "'layers':[{'fill':{'linear':90,'stops':[%s]}}]}",
                                 stops))
        .cost.seconds;
}

START_TEST(a_gradient_is_charged_for_its_stops)
{
    ck_assert_double_gt(gradient_seconds(256), 5 * gradient_seconds(2));
}
END_TEST

START_TEST(equal_payloads_are_decoded_and_counted_once)
{
    uint64_t seed = 1;
    const char *image = png_of(bitmap_noise(100, 100, true, &seed)),
               *other = png_of(bitmap_noise(100, 100, true, &seed));
    test_renderer.limits.max_total_pixels = 10000;
    ck_assert_int_eq(
        attempt_scene(text_of("{'layers':[{'image':'%s'},{'image':'%s'}]}", image, image)).error.status,
        STATUS_OK);
    ck_assert_int_eq(
        attempt_scene(text_of("{'layers':[{'image':'%s'},{'image':'%s'}]}", image, other)).error.status,
        STATUS_OVER_LIMIT);
}
END_TEST

START_TEST(a_payload_is_kept_once_it_comes_back_and_then_is_not_decoded)
{
    uint64_t seed = 1;
    const char *scene = text_of("{'layers':[{'image':'%s'}]}", png_of(bitmap_noise(99, 99, true, &seed)));
    test_renderer.cache = cache_create(1 << 20);
    for (int round = 0; round < 3; round++) {
        ck_assert_int_eq(attempt_scene(scene).stage_seconds[STAGE_DECODE] > 0, round < 2);
        ck_assert_uint_eq(cache_usage(test_renderer.cache).entries, round > 0);
    }
    cache_free(test_renderer.cache);
}
END_TEST

START_TEST(damage_below_the_visible_rows_is_an_error_every_time)
{
    /* Its chunks are whole, so only the decoder finds that half of the rows are missing. */
    uint64_t seed = 1;
    struct recipe recipe = {.width = 300, .height = 900, .type = TYPE_RGB, .depth = 8};
    g_autoptr(GByteArray) file = begin_png(recipe, &seed);
    g_autoptr(GByteArray) rows = random_rows(recipe, &seed);
    g_autoptr(GByteArray) stream = zlib_stream_of(rows->data, rows->len / 2, 1, 0);
    end_png(file, stream, 8192);
    struct image_header header;
    ck_assert(image_read_header(file->data, file->len, &header, &(struct error){0}));

    g_autofree char *image = g_base64_encode(file->data, file->len);
    const char *scene =
        text_of("{'canvas':{'width':9,'height':9},'layers':[{'name':'cut','image':'%s'}]}", image);
    test_renderer.cache = cache_create(64 << 20);
    for (int round = 0; round < 3; round++) {
        struct error error = attempt_scene(scene).error;
        ck_assert_int_eq(error.status, STATUS_BAD_IMAGE);
        ck_assert_str_eq(error.pointer, "/layers/0/image");
        ck_assert_ptr_nonnull(strstr(error.detail, "\"cut\""));
        ck_assert_uint_eq(cache_usage(test_renderer.cache).entries, 0);
    }
    ck_assert_uint_gt(cache_usage(test_renderer.cache).misses, 0);
    cache_free(test_renderer.cache);
}
END_TEST

START_TEST(shadows_within_shadows_cost_in_proportion)
{
    const char *layer = "{'fill':'red'}";
    double first_seconds = 0, seconds = 0;
    for (int depth = 1; depth <= 12; depth++) {
        layer = text_of("{'layers':[%s],'shadow':{'x':1,'y':1,'blur':1}}", layer);
        seconds =
            attempt_scene(text_of("{'canvas':{'width':99,'height':99},'layers':[%s]}", layer)).cost.seconds;
        first_seconds = depth == 1 ? seconds : first_seconds;
    }
    ck_assert(seconds > first_seconds && seconds < 12 * first_seconds);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_refusal_names_its_limit_and_place, 0, COUNT_OF(refusals));
    tcase_add_test(tests, a_tall_picture_streams_through_a_small_part_of_its_size);
    tcase_add_test(tests, a_gradient_is_charged_for_its_stops);
    tcase_add_test(tests, equal_payloads_are_decoded_and_counted_once);
    tcase_add_test(tests, a_payload_is_kept_once_it_comes_back_and_then_is_not_decoded);
    tcase_add_test(tests, damage_below_the_visible_rows_is_an_error_every_time);
    tcase_add_test(tests, shadows_within_shadows_cost_in_proportion);
}
