/* From a body's bytes to JSON and image files. */
#include "core/simd/isa.h"
#include "tests/scene/scenes.h"

static const struct form {
    const char *prefix, *plus, *slash, *padding, *line_end;
    int line_length;
} forms[] = {
    {"", "+", "/", "=", "", 1},
    {"", "-", "_", "", "", 1},
    {"", "+", "\\/", "=", "", 1},
    {"", "\\u002B", "\\u002f", "\\u003d", "", 1},
    {"", "+", "/", "=", "\\r\\n", 76},
    {"\\n", "+", "/", "=", "\\n", 64},
    {"", "+", "/", "=", "\\u000a \\t", 3},
    {"data:image/png;base64,", "+", "/", "=", "", 1},
    {" DATA:image\\/svg\\u002Bxml;charset=utf-8;BASE64\\u002c", "%2B", "%2F", "%3D", "", 1},
};

static GString *scene_with(const struct form *form, const uint8_t *bytes, size_t nbytes)
{
    g_autofree char *plain = g_base64_encode(bytes, nbytes);
    GString *text = g_string_append(g_string_new("{\"layers\":[{\"image\":\""), form->prefix);
    for (int i = 0; plain[i]; i++) {
        char digit[] = {plain[i], '\0'};
        g_string_append(text, *digit == '+'   ? form->plus
                              : *digit == '/' ? form->slash
                              : *digit == '=' ? form->padding
                                              : digit);
        if ((i + 1) % form->line_length == 0)
            g_string_append(text, form->line_end);
    }
    return g_string_append(text, "\"}]}");
}

START_TEST(every_form_decodes_at_every_length_on_every_instruction_set)
{
    static uint8_t bytes[10000];
    uint64_t state = (uint64_t)_i;
    for (size_t i = 0; i < sizeof bytes; i++)
        bytes[i] = (uint8_t)random_bits(&state);
    /* All short lengths, those around the end of the decoder's first batch, and some longer. */
    for (size_t nbytes = 1; nbytes < sizeof bytes; nbytes += nbytes == 200   ? 2850
                                                             : nbytes < 3130 ? 1
                                                                             : 1531) {
        GString *text = scene_with(&forms[_i], bytes, nbytes);
        for (enum isa isa = 0; isa < ISA_COUNT && isa_supported(isa); isa++) {
            isa_choose(isa);
            EXPECT_PARSED(parse_bytes(text->str, text->len, NULL));
            const struct source *image = layer_at(0)->image;
            ck_assert_msg(image->nbytes == nbytes && memcmp(image->bytes, bytes, nbytes) == 0,
                          "%s, %zu bytes", isa_names[isa], nbytes);
        }
        g_string_free(text, true);
    }
}
END_TEST

START_TEST(a_payload_is_decoded_where_it_lies)
{
    const struct source *image = parse_layer("'image': '" LONG_BASE64 "'")->image;
    expect_bytes(image, LONG_DECODED);
    ck_assert_ptr_eq(image->bytes, body_bytes + strlen("{'layers': [{'image': '"));
    ck_assert_str_eq(image->pointer, "/layers/0/image");
}
END_TEST

START_TEST(a_shells_wrapped_base64_is_taken_with_its_bare_line_breaks)
{
    expect_bytes(parse_layer("'image': '" LONG_BASE64 "\nQUJD\r\n'")->image, LONG_DECODED "ABC");
}
END_TEST

static const struct {
    const char *image, *words;
} bad_payloads[] = {
    {LONG_BASE64 "*" LONG_BASE64, "'*' at offset 96"},
    {LONG_BASE64 "\\u0141", "0x141"},
    {LONG_BASE64 "\\q", "'\\'"},
    {LONG_BASE64 "Q", "middle of a byte"},
    {"QQ==" LONG_BASE64, "after its padding"},
    {"", "empty"},
    {"https://example.com/a.png", "{\"url\""},
    {"logo.png", "{\"asset\""},
    {"data:image/png,abcd", "must hold base64"},
};

START_TEST(bad_base64_is_explained)
{
    expect_error(parse("{'layers': [{'image': '%s'}]}", bad_payloads[_i].image), STATUS_BAD_IMAGE,
                 "/layers/0/image", bad_payloads[_i].words);
}
END_TEST

START_TEST(svg_in_a_data_uri_needs_no_base64)
{
    expect_bytes(parse_layer("'image': 'data:image/svg+xml,%3Csvg/>'")->image, "<svg/>");
    expect_bytes(
        parse_layer("'image': 'data:image/svg+xml;utf8," LONG_BASE64 " 5%\\\\%C3%A9\\u00e9\\ud83c\\udfa8'")
            ->image,
        LONG_BASE64 " 5%\\\xc3\xa9\xc3\xa9\xf0\x9f\x8e\xa8");
}
END_TEST

START_TEST(long_strings_that_are_text_arrive_as_text)
{
    const struct layer *layer =
        parse_layer("'text': '" LONG_BASE64 "', 'name': '" LONG_BASE64 "\\'\\u00e9\\ud83d\\ude00\\\\'");
    ck_assert_str_eq(layer->text.string, LONG_BASE64);
    ck_assert_str_eq(layer->name, LONG_BASE64 "\"é😀\\");
    EXPECT_PARSED(
        parse("{'images': {'" LONG_BASE64 "' : 'QUJD'}, 'layers': [{'image': {'ref': '" LONG_BASE64 "'}}]}"));
    expect_bytes(layer_at(0)->image, "ABC");
}
END_TEST

START_TEST(no_string_can_pass_for_a_payload)
{
    expect_error(parse("{'layers': [{'image': '" LONG_BASE64 "'}, {'text': '\\u000000000000'}]}"),
                 STATUS_BAD_SCENE, "/layers/1/text", "\\u0000");
    expect_error(parse("{'layers': [{'text': 'a\\u0000b'}]}"), STATUS_BAD_SCENE, "/layers/0/text", "\\u0000");
}
END_TEST

static const struct {
    const char *text, *words;
} broken[] = {
    {"", "line 1, column 1"},
    {"{'layers': [\n}", "line 2, column 1"},
    {"{'layers': [{'image': '" LONG_BASE64 "' x}]}", "line 1, column 122"},
    {"{'layers': [{'image': '" LONG_BASE64 "\n" LONG_BASE64 "',\n  'x': ?}]}", "line 3, column 8"},
    {"{'layers': [{'image': '" LONG_BASE64 "'},\n{'text': 'é" LONG_BASE64 "\\q'}]}", "line 2, column 109"},
    {"{'layers': [{'text': '" LONG_BASE64 ",\n'x': 1}]}", "line 1, column 119: unexpected newline"},
    {"{'layers': [{'image': '" LONG_BASE64, "line 1, column 119"},
    {"{'layers': [],}", "no comma may follow"},
    {"{'layers': [{},]}", "no comma may follow"},
    {"{'layers': [\n{'fill': 'red'}\n\n{}]}", "line 2, column 15: a comma is missing"},
    {"{'a': 'b'\r\n'c': 1}", "line 1, column 9: a comma is missing"},
    {"{'a': [1 2]}", "line 1, column 8: a comma is missing"},
    {"{'a': 1,\n\n}", "line 1, column 8: no comma may follow"},
    {"{'a': 1,, 'b': 2}", "a comma too many"},
    {"{'a'\n1}", "line 1, column 4: a colon is missing"},
    {"{'a' = 1}", "a colon is missing"},
    {"{a: 1}", "keys go inside double quotes"},
    {"{'a': True}", "true, false and null"},
    {"{'a': #fff}", "inside quotes"},
    {"{'a': 10px}", "inside quotes if it has a unit"},
    {"{'a': .5}", "0.5"},
    {"{'a': 'say 'hi''}", "inside a string"},
    {"{'a': 'b\r\n, 'c': 1}", "close the string"},
    {"{'a': [\n{'b': 1}\n}", "the ] for the [ at line 1, column 7"},
    {"{'a': [\n{'b': 1}\n", "the [ at line 1, column 7 is never closed"},
    {"{'a': 1}}", "a bracket too many"},
    {"{“a”: 1}", "straight double quotes"},
    {"```json\n{}\n```", "Markdown fence"},
    {"{// note\n'layers': []}", "no comments"},
    {"{'layers': [{'text': 'caf\xe9'}]}", "UTF-8"},
    {"\xff\xfe{", "UTF-16"},
};

START_TEST(broken_json_has_its_true_line_and_column)
{
    expect_error(parse("%s", broken[_i].text), STATUS_MALFORMED, "", broken[_i].words);
}
END_TEST

START_TEST(utf16_without_a_mark_is_named_and_a_utf8_mark_is_skipped)
{
    expect_error(parse_bytes("{\0}\0", 4, NULL), STATUS_MALFORMED, "", "UTF-16");
    expect_error(parse_bytes("\0{\0}", 4, NULL), STATUS_MALFORMED, "", "UTF-16");
    EXPECT_PARSED(parse("\xef\xbb\xbf{'layers': []}\r\n"));
}
END_TEST

START_TEST(max_scene_counts_text_and_not_payloads)
{
    g_autofree char *digits = g_strnfill(4000, 'A');
    limits.max_scene = 1000;
    EXPECT_PARSED(parse("{'layers': [{'image': '%s'}]}", digits));
    expect_error(parse("{'layers': [{'text': '%s'}]}", digits), STATUS_OVER_LIMIT, "/layers/0/text",
                 "1000 bytes");
    expect_error(parse("{'layers': [%2000s]}", ""), STATUS_OVER_LIMIT, "", "1000 bytes");
    ck_assert_str_eq(error.limit, "max-scene");
    expect_error(parse("{'layers': [{'image': '%s", digits), STATUS_MALFORMED, "", "premature end");
    expect_error(parse("{'layers': [{'name': 'a, 'image': '%s'}]}", digits), STATUS_MALFORMED, "", "line 1");
}
END_TEST

START_TEST(floods_of_brackets_are_refused_as_limits)
{
    GString *flood = g_string_new("");
    while (flood->len < 1000000)
        g_string_append(flood, "{},");
    expect_error(parse("[%s{}]", flood->str), STATUS_OVER_LIMIT, "", "more values");
    memset(flood->str, '[', flood->len);
    expect_error(parse("%s", flood->str), STATUS_OVER_LIMIT, "", "too deeply");
    g_string_free(flood, true);
}
END_TEST

#define SCENE "{\"layers\": [{\"image\": {\"ref\": \"a\"}}]}"
#define PART(name) "--b\r\nContent-Disposition: form-data; name=\"" name "\"\r\n\r\n"
#define FORM_TYPE "multipart/form-data; boundary=b"

static const struct {
    const char *content_type, *body, *file;
} clients[] = {
    {FORM_TYPE, PART("scene") SCENE "\r\n" PART("a") "\r\n--bc\r\n--b-\r\n\r\n--b--\r\n",
     "\r\n--bc\r\n--b-\r\n"},
    {"Multipart/Form-Data;charset=utf-8; Boundary=\"b\"; x=y",
     "preamble\r\n" PART("a") "x\r\n" PART("Scene") SCENE "\r\n--b--", "x"},
    {FORM_TYPE,
     PART("scene") SCENE "\r\n--b\r\nContent-Type: image/png\r\ncontent-disposition: form-data; "
                         "filename*=utf-8''a; name=a\r\n\r\nx\r\n--b--\r\nend",
     "x"},
    {FORM_TYPE,
     PART("scene") SCENE "\r\n--b \r\nContent-Disposition: form-data; filename=\"\\\"; name=z\";\r\n "
                         "name=\"a\"\r\n\r\nx\r\n--b--",
     "x"},
    {FORM_TYPE,
     "--b\nContent-Disposition: form-data; name=scene\n\n" SCENE
     "\n--b\nContent-Disposition: form-data; name=a\n\nx\r\n--b--\n",
     "x\r"},
    {FORM_TYPE, PART("scene") SCENE "\r\n" PART("a") "data:image/png;base64,QUJD\r\n--b--", "ABC"},
    {FORM_TYPE,
     PART("scene") SCENE "\r\n--b\r\nContent-Disposition: form-data; name=a\r\nContent-Transfer-Encoding: "
                         "BASE64\r\n\r\nQU\r\nJD\r\n--b--",
     "ABC"},
};

START_TEST(multipart_is_read_as_clients_send_it_without_a_copy)
{
    size_t nbytes = strlen(clients[_i].body);
    EXPECT_PARSED(parse_bytes(clients[_i].body, nbytes, clients[_i].content_type));
    const struct source *image = layer_at(0)->image;
    expect_bytes(image, clients[_i].file);
    ck_assert(image->bytes > body_bytes && image->bytes < body_bytes + nbytes);
    ck_assert_str_eq(image->pointer, "/images/a");
}
END_TEST

static const struct {
    const char *content_type, *body, *words;
} broken_forms[] = {
    {"multipart/form-data", PART("scene") SCENE "\r\n--b--", "no usable boundary"},
    {FORM_TYPE, SCENE, "no line \"--b\""},
    {FORM_TYPE, PART("scene") SCENE, "cut short"},
    {FORM_TYPE, PART("scene") SCENE "\r\n--b", "cut short"},
    {FORM_TYPE, PART("a") "x\r\n--b--", "named \"scene\""},
    {FORM_TYPE, PART("scene") SCENE "\r\n" PART("scene") SCENE "\r\n--b--", "two parts"},
    {FORM_TYPE, "--b\r\n\r\nx\r\n--b--", "with a name"},
    {FORM_TYPE, "--b\r\nContent-Disposition: form-data; name=a\r\n--b--", "blank line"},
};

START_TEST(broken_multipart_is_explained)
{
    expect_error(
        parse_bytes(broken_forms[_i].body, strlen(broken_forms[_i].body), broken_forms[_i].content_type),
        STATUS_MALFORMED, "", broken_forms[_i].words);
}
END_TEST

START_TEST(an_image_is_named_once)
{
    const char twice[] = PART("a") "x\r\n" PART("a") "y\r\n--b--";
    const char both[] =
        PART("a") "x\r\n" PART("scene") "{\"images\": {\"a\": \"QUJD\"}, \"layers\": []}\r\n--b--";
    expect_error(parse_bytes(twice, strlen(twice), FORM_TYPE), STATUS_BAD_SCENE, "/images/a", "Two images");
    expect_error(parse_bytes(both, strlen(both), FORM_TYPE), STATUS_BAD_SCENE, "/images/a", "Two images");
}
END_TEST

void add_tests(TCase *tests)
{
    ADD_TABLE_TEST(every_form_decodes_at_every_length_on_every_instruction_set, forms);
    tcase_add_test(tests, a_payload_is_decoded_where_it_lies);
    tcase_add_test(tests, a_shells_wrapped_base64_is_taken_with_its_bare_line_breaks);
    ADD_TABLE_TEST(bad_base64_is_explained, bad_payloads);
    tcase_add_test(tests, svg_in_a_data_uri_needs_no_base64);
    tcase_add_test(tests, long_strings_that_are_text_arrive_as_text);
    tcase_add_test(tests, no_string_can_pass_for_a_payload);
    ADD_TABLE_TEST(broken_json_has_its_true_line_and_column, broken);
    tcase_add_test(tests, utf16_without_a_mark_is_named_and_a_utf8_mark_is_skipped);
    tcase_add_test(tests, max_scene_counts_text_and_not_payloads);
    tcase_add_test(tests, floods_of_brackets_are_refused_as_limits);
    ADD_TABLE_TEST(multipart_is_read_as_clients_send_it_without_a_copy, clients);
    ADD_TABLE_TEST(broken_multipart_is_explained, broken_forms);
    tcase_add_test(tests, an_image_is_named_once);
}
