/* Pure functions only: nothing here resolves a name or opens a socket. */
#include <arpa/inet.h>

#include "server/source/address.h"
#include "server/source/freshness.h"
#include "server/source/origins.h"
#include "tests/support/suite.h"

static bool judge(const char *text, bool (*rule)(const struct sockaddr *))
{
    struct sockaddr_in four = {.sin_family = AF_INET};
    struct sockaddr_in6 six = {.sin6_family = AF_INET6};
    if (inet_pton(AF_INET, text, &four.sin_addr) == 1)
        return rule((struct sockaddr *)&four);
    ck_assert_msg(inet_pton(AF_INET6, text, &six.sin6_addr) == 1, "%s", text);
    return rule((struct sockaddr *)&six);
}

static bool is_public(const char *text)
{
    return judge(text, address_is_public);
}

/* Only the table is asked: nothing is connected to. */
START_TEST(link_local_addresses_are_told_from_other_private_ones)
{
    static const char *const refused[] = {"169.254.0.1", "::ffff:169.254.0.1", "fe80::1", "fd00:ec2::1"};
    static const char *const allowed[] = {"10.0.0.1", "127.0.0.1", "100.100.100.1", "fd00::1", "11.0.0.0"};
    for (int i = 0; i < COUNT_OF(refused); i++)
        ck_assert_msg(judge(refused[i], address_is_metadata), "%s", refused[i]);
    for (int i = 0; i < COUNT_OF(allowed); i++)
        ck_assert_msg(!judge(allowed[i], address_is_metadata), "%s", allowed[i]);
}
END_TEST

START_TEST(only_global_unicast_addresses_are_public)
{
    static const char *const private[] = {"0.0.0.0",
                                          "10.255.255.255",
                                          "100.64.0.0",
                                          "100.127.255.255",
                                          "127.0.0.1",
                                          "169.254.0.1",
                                          "172.16.0.0",
                                          "172.31.255.255",
                                          "192.0.0.9",
                                          "192.168.1.1",
                                          "198.19.0.1",
                                          "224.0.0.1",
                                          "255.255.255.255",
                                          "::",
                                          "::1",
                                          "::10.0.0.1",
                                          "::ffff:127.0.0.1",
                                          "64:ff9b::10.0.0.1",
                                          "64:ff9b:1::1",
                                          "2002:c0a8:101::1",
                                          "2001::1",
                                          "2001:db8::1",
                                          "fc00::1",
                                          "fd00::1",
                                          "fe80::1",
                                          "fec0::1",
                                          "ff02::1"};
    static const char *const public[] = {
        "9.255.255.255",     "11.0.0.0",      "100.63.255.255", "100.128.0.0",     "172.15.255.255",
        "172.32.0.0",        "192.0.1.1",     "198.20.0.0",     "223.255.255.255", "::ffff:11.0.0.1",
        "64:ff9b::11.0.0.1", "2002:b00:1::1", "2001:200::1",    "2a00::1"};
    for (int i = 0; i < COUNT_OF(private); i++)
        ck_assert_msg(!is_public(private[i]), "%s", private[i]);
    for (int i = 0; i < COUNT_OF(public); i++)
        ck_assert_msg(is_public(public[i]), "%s", public[i]);
    ck_assert(!address_is_public(&(struct sockaddr){.sa_family = AF_UNIX}));
}
END_TEST

static const struct {
    const char *url;
    enum status status;
    bool is_literal;
} urls[] = {
    {"https://img.example/a.png", STATUS_OK, false},
    {"HTTPS://IMG.Example:443/a b.png?c=d#e", STATUS_OK, false},
    {"http://192.0.2.1:81/a.png", STATUS_OK, true},
    {"http://[2001:db8::1]/a.png", STATUS_OK, true},
    {"http://img.example/a.png", STATUS_FORBIDDEN, false},
    {"https://img.example:444/a.png", STATUS_FORBIDDEN, false},
    {"https://img.example.other.example/", STATUS_FORBIDDEN, false},
    {"https://sub.img.example/", STATUS_FORBIDDEN, false},
    {"https://img.example@other.example/", STATUS_FORBIDDEN, false},
    {"https://other.example#@img.example/", STATUS_FORBIDDEN, false},
    {"https://user:word@img.example/", STATUS_FORBIDDEN, false},
    {"http://192.0.2.1/", STATUS_FORBIDDEN, false},
    {"ftp://img.example:443/", STATUS_FORBIDDEN, false},
    {"file:///a.png", STATUS_FORBIDDEN, false},
    {"img.example/a.png", STATUS_BAD_SCENE, false},
    {"https://img.example/a\r\nX: y", STATUS_BAD_SCENE, false},
    {"", STATUS_BAD_SCENE, false},
};

START_TEST(a_url_must_match_a_listed_scheme_host_and_port)
{
    struct origins origins;
    struct error error = {0};
    ck_assert(
        origins_read(" https://img.example/, http://192.0.2.1:81 http://[2001:db8::1]", &origins, &error));
    CURLU *url = curl_url();
    const struct origin *origin = origins_admit(&origins, url, urls[_i].url, &error);
    ck_assert_msg(error.status == urls[_i].status && !origin == (error.status != STATUS_OK), "%s: %s",
                  urls[_i].url, error.detail);
    ck_assert(!origin || origin->may_be_private == urls[_i].is_literal);
    curl_url_cleanup(url);
    origins_free(&origins);
}
END_TEST

START_TEST(a_setting_that_is_not_an_origin_is_refused_by_name)
{
    static const char *const settings[] = {"img.example",           "*",
                                           "https://*.example",     "https://img.example/only",
                                           "https://a@img.example", "ftp://img.example"};
    for (int i = 0; i < COUNT_OF(settings); i++) {
        struct origins origins;
        struct error error;
        ck_assert_msg(!origins_read(settings[i], &origins, &error), "%s", settings[i]);
        ck_assert_ptr_eq(strstr(error.detail, "allow-origins"), error.detail);
        origins_free(&origins);
    }
}
END_TEST

#define EPOCH_PLUS(seconds) "Thu, 01 Jan 1970 00:00:" #seconds " GMT"

static const struct {
    struct caching_headers headers;
    double lifetime;
    bool forbidden;
    const char *condition;
} responses[] = {
    {{0}, 0, false, ""},
    {{.cache_control = "public,Max-Age=60"}, 60, false, ""},
    {{.cache_control = "max-age=\"60\"", .age = "45"}, 15, false, ""},
    {{.cache_control = "max-age=60", .age = "99999999999999999999"}, 0, false, ""},
    {{.cache_control = "max-age=60, s-maxage=5"}, 5, false, ""},
    {{.cache_control = "x-max-age=60, max-agex=60"}, 0, false, ""},
    {{.cache_control = "max-age=60, no-cache", .etag = "\"a\""}, 0, false, "If-None-Match: \"a\""},
    {{.cache_control = "max-age=60, private"}, 60, true, ""},
    {{.cache_control = "no-store"}, 0, true, ""},
    {{.vary = "Accept, *"}, 0, true, ""},
    {{.expires = EPOCH_PLUS(50), .date = EPOCH_PLUS(20)}, 30, false, ""},
    {{.expires = EPOCH_PLUS(50)}, 40, false, ""},
    {{.cache_control = "max-age=60", .date = EPOCH_PLUS(02)}, 52, false, ""},
    {{.cache_control = "max-age=60", .date = EPOCH_PLUS(02), .age = "20"}, 40, false, ""},
    {{.expires = EPOCH_PLUS(50), .date = EPOCH_PLUS(02)}, 40, false, ""},
    {{.expires = "0"}, 0, false, ""},
    {{.cache_control = "max-age=1", .expires = EPOCH_PLUS(50)}, 1, false, ""},
    {{.last_modified = EPOCH_PLUS(01)}, 0, false, "If-Modified-Since: " EPOCH_PLUS(01)},
};

START_TEST(caching_headers_are_read_as_a_shared_cache_must)
{
    struct freshness freshness = freshness_from_headers(&responses[_i].headers, 10);
    ck_assert_double_eq(freshness.lifetime, responses[_i].lifetime);
    ck_assert_int_eq(freshness.is_private || freshness.no_store, responses[_i].forbidden);
    ck_assert_str_eq(freshness.condition, responses[_i].condition);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, link_local_addresses_are_told_from_other_private_ones);
    tcase_add_test(tests, only_global_unicast_addresses_are_public);
    tcase_add_loop_test(tests, a_url_must_match_a_listed_scheme_host_and_port, 0, COUNT_OF(urls));
    tcase_add_test(tests, a_setting_that_is_not_an_origin_is_refused_by_name);
    tcase_add_loop_test(tests, caching_headers_are_read_as_a_shared_cache_must, 0, COUNT_OF(responses));
}
