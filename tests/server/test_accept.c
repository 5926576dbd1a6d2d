#include "server/wire/accept.h"
#include "tests/support/suite.h"

static const struct {
    const char *header;
    struct acceptance avif;
} cases[] = {
    {NULL, {1, false}},
    {"", {1, false}},
    {"text/html", {0, false}},
    {"image/avif", {1, true}},
    {"Image/AVIF ; Q=0.25", {0.25, true}},
    {"image/avif;q=.5", {0.5, true}},
    {"image/avif;q=7", {1, true}},
    {"image/avif;q=nan", {1, true}},
    {"image/avif;q=", {1, true}},
    {"image/avif;seq=0;quality=0", {1, true}},
    {"image/avif-sequence, ximage/avif, image/avi", {0, false}},
    {"image/avif, text/html;q=0", {1, true}},
    {"*/*;q=0.1, image/*;q=0.5", {0.5, false}},
    {"image/*;q=0.5, */*", {0.5, false}},
    {"text/*", {0, false}},
    {"*/*, image/avif;q=0", {0, true}},
    {",, ;,image/avif;q=0.5,", {0.5, true}},
    {"text/x;a=\"b\\\",image/avif\", */*;q=0.5", {0.5, false}},
    {"image/avif;a=\";q=0\";q=0.5", {0.5, true}},
    {"image/avif;a=\"\\", {1, true}},
};

START_TEST(a_type_has_the_weight_of_its_most_specific_range)
{
    for (int i = 0; i < COUNT_OF(cases); i++) {
        struct acceptance got = accept_weigh(cases[i].header, "image/avif");
        ck_assert_msg(got.weight == cases[i].avif.weight && got.named == cases[i].avif.named,
                      "case %d: %g, %d", i, got.weight, got.named);
    }
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_type_has_the_weight_of_its_most_specific_range);
}
