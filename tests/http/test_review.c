/* Reviewing assets by link: previews and differences. */
#include <stdlib.h>
#include <string.h>

#include "tests/support/daemon.h"
#include "tests/support/scratch.h"
#include "tests/support/suite.h"

static struct daemon server;

static void set_up(void)
{
    scratch_create();
    scratch_write_png("assets/red.png", SOLID_RED);
    scratch_write_png("assets/blue.png", SOLID_BLUE);
    scratch_write_png("assets/half.png", 0x80808080);
    scratch_write_png("assets/clear.png", 0x00000000);
    scratch_write_png("assets/hidden.png", 0xff00ff00);
    scratch_write_png("assets/faint.png", 0x10101001);
    scratch_write_png("assets/fainter.png", 0x10111001);
    scratch_write_text("assets/wide.svg", "<svg xmlns='http://www.w3.org/2000/svg' width='10' "
                                          "height='2'><rect width='10' height='2' fill='red'/></svg>");
    server = DAEMON_START("--assets", scratch_path("assets"));
}

static void tear_down(void)
{
    daemon_stop(&server);
    scratch_remove();
}

/* How many pixels of the reply are this opaque colour. */
static int count_of(struct response *response, uint32_t rgb)
{
    int width, height, count = 0;
    uint8_t *pixels = response_pixels(response, &width, &height);
    for (const uint8_t *at = pixels; at < pixels + 4 * (size_t)width * height; at += 4)
        count += (uint32_t)(at[0] << 16 | at[1] << 8 | at[2]) == rgb && at[3] == 255;
    free(pixels);
    response_free(response);
    return count;
}

static const struct {
    const char *query, *changed;
    uint32_t rgb;
    int count;
} differences[] = {
    {"a=red.png&b=red.png", "0", 0, 32},
    {"a=red.png&b=blue.png", "32", 0xffffff, 32},
    {"a=half.png&b=red.png&v=1", "32", 0xbfbfbf, 32},
    {"a=clear.png&b=hidden.png", "0", 0, 32},
    {"a=faint.png&b=fainter.png", "32", 0x010101, 32},
    {"a=red.png&b=wide.svg", "20", 0, 20},
    {"a=red.png&b=blue.png&width=4", "32", 0xffffff, 8},
};

START_TEST(a_difference_is_shown_and_counted_each_time)
{
    for (int i = 0; i < 2 * COUNT_OF(differences); i++) {
        g_autofree char *target = g_strconcat("/v1/diff?", differences[i / 2].query, NULL);
        struct response response = daemon_get(&server, target, NULL);
        ck_assert_pstr_eq(response_header(&response, "X-Changed-Pixels"), differences[i / 2].changed);
        ck_assert_msg(count_of(&response, differences[i / 2].rgb) == differences[i / 2].count, "%s", target);
    }
    expect_problem(daemon_get(&server, "/v1/diff?a=red.png", NULL), 422, "\\\"b\\\" is missing");
    expect_problem(daemon_get(&server, "/v1/diff?a=red.png&b=none.png", NULL), 404, "none.png");
    expect_problem(daemon_get(&server, "/v1/diff?a=red.png&b=../x.png", NULL), 403, "outside");
}
END_TEST

static const struct {
    const char *query;
    uint32_t rgb;
    int count;
} previews[] = {
    {"red.png?blends=additive&over=blue.png&zoom=4", 0xff00ff, 32 * 16},
    {"red.png?blends=additive&over=00ff00&zoom=64&crop.width=5&filter=nearest", 0xffff00, 320 * 256},
    {"half.png?blends=alpha&over=black", 0x404040, 160 * 80},
    {"half.png?blends=alpha&over=black&blending=linear", 0x5d5d5d, 160 * 80},
    {"half.png?blends=alpha&over=black&tint=red&intensity=2&range=hdr", 0x810000, 160 * 80},
    {"half.png?blends=Blend+One+One,alpha&over=000010&fragment=premultiplied", 0x808090, 160 * 80},
    {"wide.svg?blends=alpha&over=black&zoom=2&channel=r&tint=lime", 0x00ff00, 20 * 4},
};

START_TEST(a_preview_takes_its_backdrop_zoom_and_looks)
{
    for (int i = 0; i < COUNT_OF(previews); i++) {
        g_autofree char *target = g_strconcat("/v1/preview/", previews[i].query, NULL);
        struct response response = daemon_get(&server, target, NULL);
        int count = count_of(&response, previews[i].rgb);
        /* The edges of letters may have the colour too. */
        ck_assert_msg(count >= previews[i].count && count < previews[i].count + 40, "%s: %d", target, count);
    }
    expect_problem(daemon_get(&server, "/v1/preview/red.png?tint=reed", NULL), 422, "\"/tint\"");
    expect_problem(daemon_get(&server, "/v1/preview/red.png?over=none.png", NULL), 404, "none.png");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, set_up, tear_down);
    tcase_add_test(tests, a_difference_is_shown_and_counted_each_time);
    tcase_add_test(tests, a_preview_takes_its_backdrop_zoom_and_looks);
}
