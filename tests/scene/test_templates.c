/* Scenes that come from a template or a query. */
#include "server/template/expand.h"
#include "server/template/template.h"
#include "tests/scene/scenes.h"

static struct parameter query[4];
static int query_count;

/* The query lasts until the next. */
static void split(const char *text)
{
    static char copy[256];
    g_strlcpy(copy, text, sizeof copy);
    query_count = 0;
    for (char *rest = copy; rest && *rest; query_count++) {
        query[query_count].name = strsep(&rest, "=");
        query[query_count].value = strsep(&rest, "&");
    }
}

/* A body that starts with a hyphen is a form. */
static bool fill(const char *template, const char *parameters, const char *values)
{
    g_autofree char *json = double_quoted(template), *body = double_quoted(values);
    split(parameters);
    return parse_template(
        (const uint8_t *)json, strlen(json), query, query_count,
        next_body(body, strlen(body), *body == '-' ? "multipart/form-data; boundary=b" : NULL), &limits,
        &parsed, &error);
}

#define WITH(layer) "{'variables': {'a': null, 'b': 7}, 'layers': [" layer "]}"
#define TITLE WITH("{'text': '{{a}} and {{ b }}{{}} {x}', 'size': '{{b}}'}")
#define FIELD(name, value) "--b\r\nContent-Disposition: form-data; name=" name "\r\n\r\n" value "\r\n"
#define END "--b--\r\n"

START_TEST(values_come_from_a_query_json_or_a_form_and_else_from_defaults)
{
    EXPECT_PARSED(fill(TITLE, "a=x", ""));
    ck_assert_str_eq(layer_at(0)->text.string, "x and 7{{}} {x}");
    ck_assert_double_eq(layer_at(0)->text.style.size, 7);
    EXPECT_PARSED(fill(TITLE, "", "{'a': '" LONG_BASE64 "', 'b': 1.5, 'other': null}"));
    ck_assert_str_eq(layer_at(0)->text.string, LONG_BASE64 " and 1.5{{}} {x}");
    EXPECT_PARSED(fill(TITLE, "b=9", FIELD("a", "é") END));
    ck_assert_str_eq(layer_at(0)->text.string, "é and 9{{}} {x}");
}
END_TEST

START_TEST(a_value_stays_text_and_is_filled_once)
{
    EXPECT_PARSED(fill(WITH("{'text': '{{a}}'}"), "a=\", \"x\": \"{{b}}\\u0041", ""));
    ck_assert_str_eq(layer_at(0)->text.string, "\", \"x\": \"{{b}}\\u0041");
    ck_assert_int_eq(layer_at(0)->x.unit, UNIT_ABSENT);
    ck_assert_str_eq(parse_layer("'text': '{{a}}'")->text.string, "{{a}}");
}
END_TEST

static const struct {
    const char *source, *value, *want;
} addresses[] = {
    {"'asset': 'ui/{{a}}.png'", "rød knap", "ui/rød knap.png"},
    {"'asset': 'ui/{{a}}.png'", "../x", NULL},
    {"'asset': '{{a}}'", "ui/x.png", "ui/x.png"},
    {"'asset': 'ui/{{+a}}.png'", "a/b..c", "ui/a/b..c.png"},
    {"'asset': 'ui/{{+a}}.png'", "a/../../b", NULL},
    {"'asset': '{{+a}}'", "a/..", NULL},
    {"'url': 'https://example.com/{{+a}}'", "a b/%2e?", "https://example.com/a%20b/%252e%3F"},
    {"'url': 'https://example.com/x/{{+a}}'", "../y", NULL},
    {"'asset': 'ui/{{a}}/x.png'", "..", NULL},
    {"'url': '{{a}}'", "https://example.com/a?b#c", "https://example.com/a?b#c"},
    {"'url': 'https://example.com/{{a}}.png'", "ø ?#%@", "https://example.com/%C3%B8%20%3F%23%25%40.png"},
    {"'url': 'https://example.com/{{a}}'", "a\\b", NULL},
    {"'url': 'https://example.com/{{a}}/x'", "..", NULL},
    {"'url': 'https://example.com/?q={{a}}'", "a/b=c", "https://example.com/?q=a%2Fb%3Dc"},
};

START_TEST(in_an_address_a_value_is_one_segment)
{
    g_autofree char *template = g_strdup_printf(WITH("{'image': {%s}}"), addresses[_i].source);
    g_autofree char *parameter = g_strconcat("a=", addresses[_i].value, NULL);
    bool done = fill(template, parameter, "");
    if (addresses[_i].want) {
        EXPECT_PARSED(done);
        ck_assert_str_eq(parsed.references->address, addresses[_i].want);
    } else {
        ck_assert(!done && error.status == STATUS_BAD_SCENE && strstr(error.detail, "part of a path"));
    }
}
END_TEST

START_TEST(a_posted_payload_serves_many_layers_and_is_not_scene)
{
    g_autofree char *digits = g_strnfill(4000, 'A'), *values = g_strdup_printf("{'a': '%s'}", digits);
    limits.max_scene = 1000;
    EXPECT_PARSED(
        fill(WITH("{'image': '{{a}}'}, {'image': '{{a}}'}, {'image': '" LONG_BASE64 "'}"), "", values));
    ck_assert(layer_at(0)->image == layer_at(1)->image && layer_at(0)->image->nbytes == 3000);
    expect_bytes(layer_at(2)->image, LONG_DECODED);
}
END_TEST

START_TEST(an_upload_is_an_entry_of_images_and_replaces_the_templates)
{
    EXPECT_PARSED(fill("{'images': {'p': {'asset': 'p'}}, 'layers': [{'image': {'ref': 'p'}}]}", "",
                       FIELD("p", "\x89PNG") END));
    expect_bytes(layer_at(0)->image, "\x89PNG");
    ck_assert_ptr_null(parsed.references);
    EXPECT_PARSED(fill(WITH("{'image': '{{a}}'}, {'image': {'ref': '{{a}}'}}, {'image': {'url': '{{a}}'}}, "
                            "{'image': {'asset': '{{a}}'}}"),
                       "", FIELD("a; filename=f", "x") FIELD("b; filename=''", "") END));
    for (int i = 0; i < 4; i++)
        expect_bytes(layer_at(i)->image, "x");
}
END_TEST

START_TEST(an_empty_file_is_an_upload_and_does_not_bring_back_the_default)
{
    EXPECT_PARSED(fill(WITH("{'image': {'asset': '{{b}}'}}"), "a=x", FIELD("b; filename='b.jpg'", "") END));
    expect_bytes(layer_at(0)->image, "");
    ck_assert_ptr_null(parsed.references);
}
END_TEST

static const struct {
    const char *template, *query, *values, *pointer, *words;
} wrong[] = {
    {TITLE, "", "", "/variables/a", "needs a value for its variable \"a\""},
    {TITLE, "A=x", "", "/variables/A", "did you mean \"a\""},
    {TITLE, "a=x&a=y", "", "/variables/a", "twice"},
    {TITLE, "a=x", "{'a': 'y'}", "/variables/a", "twice"},
    {TITLE, "a=\xff", "", "/variables/a", "UTF-8"},
    {TITLE, "", "{'a': [1]}", "/layers/0/text", "is a list"},
    {WITH("{'fill': '{{a}}'}"), "", "{'a': {'checker': 2}}", "/layers/0/fill", "never adds keys"},
    {WITH("{'layers': '{{a}}'}"), "", "{'a': [{'fill': 'red'}]}", "/layers/0/layers", "never adds keys"},
    {WITH("{'text': '{{b.c}}'}"), "a=x", "", "/layers/0/text", "\"b\" to be an object"},
    {WITH("{'each': 'b', 'text': ''}"), "a=x", "", "/layers/0/each", "to be a list"},
    {WITH("{'if': 'c', 'text': ''}"), "a=x", "", "/layers/0/if", "not a variable"},
    {WITH("{'as': 'c', 'text': ''}"), "a=x", "", "/layers/0/as", "there is none"},
    {WITH("{'each': 'a', 'text': ''}, {'text': '{{item}}'}"), "a=[1]", "", "/layers/1/text",
     "not a variable"},
    {WITH("{'each': 'a', 'text': ''}"), "a=[\"x\",", "", "/layers/0/each", "premature end"},
    {WITH("{'each': 'a', 'fill': '{{item}}'}"), "", "{'a': ['red', 'red', 'rod']}", "/layers/0/fill",
     "\"a[2]\""},
    {WITH("{'each': 'a', 'fill': '{{item}}'}"), "", "{'a': ['red', {'x': 1}]}", "/layers/0/fill", "\"a[1]\""},
    {WITH("{'each': 'a', 'text': ''}, {'fill': 'rod'}"), "a=[1,2,3]", "", "/layers/1/fill", "\"red\"?"},
    {WITH("{'unless': 'a', 'text': ''}, {'layers': [{'fill': 'rod'}]}"), "a=x", "", "/layers/1/layers/0/fill",
     "red"},
    {WITH("{'fill': '{{a}}'}"), "a=", "", "/layers/0/fill", "empty value"},
    {WITH("{'text': ['x', {'each': 'a', 'text': 'x', 'color': '{{item}}'}]}"), "", "{'a': ['red', 'rod']}",
     "/layers/0/text/1/color", "\"a[1]\""},
    {"{'max_age': 'soon', 'layers': []}", "", "", "/max_age", "seconds"},
    {TITLE, "", "[]", "", "JSON object"},
    {TITLE, "a=x&b=big", "", "/layers/0/size", "not \"big\""},
    {TITLE, "a=x", FIELD("phto", "\x89PNG") END, "/images/phto", "uses no image"},
    {TITLE, "", FIELD("a; filename=f", "x") END, "/images/a", "not as files"},
    {"{'variables': {'size': 9, 'photo': 'p'}, 'images': {'logo': {'asset': 'l'}},"
     "'layers': [{'image': {'asset': '{{photo}}'}, 'width': '{{size}}'}, {'image': {'ref': 'logo'}}]}",
     "", FIELD("file", "\x89PNG") END, "/images/file", "use one of photo, logo."},
    {TITLE, "a=Tom & Jerry=", "", "/variables/ Jerry", "%26"},
    {WITH("{'text': 'a', 'size': {{b}}}"), "", "", "", "inside quotes"},
    {WITH("{'text': '{{title}}'}"), "a=x", "", "/layers/0/text", "\"title\" is not a variable"},
    {"{'layers': [\n}", "", "", "", "template's file is at fault"},
};

START_TEST(wrong_values_are_explained)
{
    expect_error(fill(wrong[_i].template, wrong[_i].query, wrong[_i].values), STATUS_BAD_SCENE,
                 wrong[_i].pointer, wrong[_i].words);
}
END_TEST

START_TEST(a_body_of_another_kind_is_told_the_right_ones)
{
    expect_error(fill(TITLE, "", "a=x&b=9"), STATUS_MALFORMED, "", "or a multipart form");
}
END_TEST

START_TEST(filled_text_counts_against_max_scene)
{
    limits.max_scene = 500;
    expect_error(fill(WITH("{'text': '{{a}}{{a}}{{a}}{{a}}{{a}}'}"), "a=" LONG_BASE64, ""), STATUS_OVER_LIMIT,
                 "/layers/0/text", "500 bytes");
}
END_TEST

static void join_texts(struct layer_list list, GString *text)
{
    for (const struct layer *layer = list.layers; layer < list.layers + list.count; layer++) {
        if (layer->kind == LAYER_TEXT)
            g_string_append_printf(text, "%s|", layer->text.string);
        join_texts(layer->group, text);
    }
}

#define DATA(layers) \
    "{'variables': {'tags': ['z'], 'who': {'name': 'Z'}, 'a.b': 'dot', 'on': ''}, 'layers': [" layers "]}"
#define TAGS DATA("{'each': 'tags', 'text': '{{index}}{{item}}'}")
#define SWITCHED DATA("{'if': 'on', 'text': 'yes'}, {'unless': '{{on}}', 'text': 'no'}")

static const struct {
    const char *template, *query, *values, *want;
} expansions[] = {
    {TAGS, "", "", "0z|"},
    {TAGS, "tags=a&v=2&tags=[WIP]", "", "0a|1[WIP]|"},
    {TAGS, "tags=", "", ""},
    {DATA("{'each': 'tags', 'text': '{{item.id}}'}"), "tags={\"id\": 1}&tags={\"id\": 2}", "", "1|2|"},
    {TAGS, "tags=[\"{{on}}\", 2.5, true, null]", "", "0{{on}}|12.5|2true|3|"},
    {TAGS, "", FIELD("tags", "a") FIELD("tags", "b") END, "0a|1b|"},
    {DATA("{'text': '{{who.name}} {{who.no.such}}{{a.b}} {{tags.0}}{{tags.1}}{{tags.length}}'}"), "", "",
     "Z dot z1|"},
    {DATA("{'text': '{{who.name}}'}"), "who={\"name\": \"Y\"}", "", "Y|"},
    {DATA("{'each': 'tags', 'as': 'row', 'layers': [{'each': 'row.cells', 'if': 'item', 'text': "
          "'{{row.id}}{{index}}{{item}}'}]}"),
     "", "{'tags': [{'id': 'p', 'cells': ['a', '', 'b']}, {'id': 'q'}, {'id': 'r', 'cells': ['c']}]}",
     "p0a|p2b|r0c|"},
    {DATA("{'text': '{{on}}', 'size': '{{on}}', 'shadow': {'if': 'on', 'x': 'wrong'}}"), "", "", "|"},
    {DATA("{'text': ['{{on}}', {'each': 'tags', 'text': '#{{item}} ', 'weight': 700}, {'if': 'on', 'text': "
          "'!'}]}"),
     "tags=a&tags=b", "", "#a #b |"},
    {SWITCHED, "", "", "no|"},
    {SWITCHED, "on=0", "", "no|"},
    {SWITCHED, "on=false", "", "no|"},
    {SWITCHED, "", "{'on': []}", "no|"},
    {SWITCHED, "", "{'on': 0.0}", "no|"},
    {SWITCHED, "", "{'on': false}", "no|"},
    {SWITCHED, "on=00", "", "yes|"},
    {SWITCHED, "", "{'on': [0]}", "yes|"},
    {SWITCHED, "", "{'on': '" LONG_BASE64 "'}", "yes|"},
};

START_TEST(lists_objects_and_conditions_are_expanded)
{
    EXPECT_PARSED(fill(expansions[_i].template, expansions[_i].query, expansions[_i].values));
    GString *text = g_string_new("");
    join_texts(parsed.scene.stack, text);
    ck_assert_str_eq(text->str, expansions[_i].want);
    g_string_free(text, true);
}
END_TEST

START_TEST(a_repeated_layer_and_its_image_remember_where_they_came_from)
{
    EXPECT_PARSED(fill(DATA("{'each': 'tags', 'as': 'row', 'layers': [{'if': 'on', 'text': ''}, {'each': "
                            "'row.p', 'name': 'n', 'image': {'asset': '{{item}}'}}]}"),
                       "", "{'tags': [{}, {'p': ['a', 'b', 'c']}]}"));
    const struct layer *layer = &layer_at(1)->group.layers[2];
    ck_assert_str_eq(layer->pointer, "/layers/0/layers/1");
    ck_assert_str_eq(layer->name, "n, tags[1].p[2]");
    ck_assert_str_eq(layer->image->pointer, "/layers/0/layers/1/image");
}
END_TEST

START_TEST(a_list_may_be_a_colour_or_stops_and_may_be_uploaded)
{
    EXPECT_PARSED(
        fill(DATA("{'fill': {'linear': 0, 'stops': '{{tags}}'}}"), "", "{'tags': ['red', [0, 1, 0]]}"));
    expect_colour(layer_at(0)->fill.stops[1].colour, 0, 1, 0, 1);
    EXPECT_PARSED(fill(DATA("{'each': 'tags', 'image': {'asset': '{{item}}'}}"), "",
                       FIELD("tags; filename=f", "x") FIELD("tags", "tags.0") FIELD("tags; filename=f", "y")
                           END));
    expect_bytes(layer_at(0)->image, "x");
    ck_assert_str_eq(parsed.references->address, "tags.0");
    expect_bytes(layer_at(2)->image, "y");
}
END_TEST

static bool expand_only_member(struct reader *reader, const void *job)
{
    const char *const *texts = job;
    struct variables variables;
    ck_assert(variables_declare(&variables, reader, json_pack("{s:{s:s}}", "variables", "a", texts[1])));
    json_t *made = expand_template(&variables, json_loads(texts[0], 0, NULL));
    g_strlcpy(error.detail, json_string_value(json_object_iter_value(json_object_iter(made))),
              sizeof error.detail);
    return true;
}

/* The one string of an object, with a value for `a`. */
static const char *expanded(const char *object, const char *value)
{
    g_autofree char *json = double_quoted(object);
    next_body("", 0, NULL);
    ck_assert(reader_run(expand_only_member, (const char *[]){json, value}, &limits, &parsed, &error));
    return error.detail;
}

START_TEST(a_value_in_an_svg_is_escaped)
{
    /* "<" is "&#60;" in XML, and that is percent-encoded in a URI. */
    ck_assert_str_eq(expanded("{'svg': '<t>{{a}}</t>'}", "<&'\"\1>"), "<t>&#60;&#38;&#39;&#34;&#62;</t>");
    ck_assert_str_eq(expanded("{'SVG': '{{a}}'}", "<svg/>"), "&#60;svg/&#62;");
    ck_assert_str_eq(expanded("{'image': 'data:image/svg+xml,<t>{{a}}</t>'}", "<"),
                     "data:image/svg+xml,<t>%26%2360%3B</t>");
}
END_TEST

#define THRICE(layer) \
    DATA("{'each': 'tags', 'layers': [{'each': 'tags', 'layers': [{'each': 'tags', " layer "}]}]}")

static const struct {
    const char *template, *limit;
} floods[] = {
    {THRICE("'fill': 'red'"), "max-layers"},
    {THRICE("'text': '{{item}}{{item}}{{item}}'"), "max-text"},
    {THRICE("'if': 'on', 'fill': 'red'"), "max-scene"},
    {DATA("{'each': 'tags', 'fill': {'linear': 0, 'stops': '{{tags}}'}}"), "max-scene"},
};

START_TEST(repeats_are_refused_as_they_pass_a_limit)
{
    GString *values = g_string_new("{'tags': ['white'");
    for (int i = 0; i < 1500; i++)
        g_string_append(values, ",'white'");
    ck_assert(!fill(floods[_i].template, "", g_string_append(values, "]}")->str));
    ck_assert_pstr_eq(error.limit, floods[_i].limit);
    g_string_free(values, true);
}
END_TEST

START_TEST(a_template_may_set_its_max_age)
{
    EXPECT_PARSED(fill("{'maxAge': '10m', 'layers': []}", "", ""));
    ck_assert(parsed.has_max_age && parsed.max_age == 600);
    EXPECT_PARSED(fill("{'max_age': 0, 'layers': []}", "", ""));
    ck_assert(parsed.has_max_age && parsed.max_age == 0);
    EXPECT_PARSED(fill("{'layers': []}", "", ""));
    ck_assert(!parsed.has_max_age);
}
END_TEST

static bool ask(__typeof__(parse_asset_query) *parser, const char *parameters)
{
    next_body("", 0, NULL);
    split(parameters);
    return parser("ui/{{a}}.png", query, query_count, &limits, &parsed, &error);
}

START_TEST(an_assets_query_has_the_keys_of_output)
{
    const struct output *output = &parsed.scene.output;
    EXPECT_PARSED(ask(parse_asset_query, "Width=40&height=&format=jpg&fit=contain"));
    ck_assert_str_eq(parsed.references->address, "ui/{{a}}.png");
    ck_assert(output->sizing.width.value == 40 && output->sizing.fit == FIT_CONTAIN);
    ck_assert(output->file.format == FORMAT_JPEG && output->sizing.height.unit == UNIT_ABSENT);
    EXPECT_PARSED(ask(parse_asset_query, "width=40&bloom.blur=2&bloom.threshold=0.5"));
    ck_assert(output->sizing.width.value == 40 && output->bloom.present && output->bloom.blur == 2 &&
              output->bloom.threshold == 0.5);
    expect_error(ask(parse_asset_query, "widht=4"), STATUS_BAD_SCENE, "/output/widht",
                 "did you mean \"width\"");
    expect_error(ask(parse_asset_query, "width=4&width=5"), STATUS_BAD_SCENE, "", "twice");
}
END_TEST

/* The sheet's labels, and after each the mode of every layer that shows the asset, or P for premultiplied. */
static void describe_sheet(struct layer_list list, GString *text)
{
    for (const struct layer *layer = list.layers; layer < list.layers + list.count; layer++) {
        if (layer->kind == LAYER_TEXT)
            g_string_append_printf(text, "|%s", layer->text.string);
        if (layer->kind == LAYER_IMAGE && layer->image == parsed.references->source)
            g_string_append(text, layer->premultiplied                  ? " P"
                                  : layer->blend.mode == BLEND_EQUATION ? " E"
                                  : layer->blend.mode == BLEND_ADDITIVE ? " A"
                                                                        : " -");
        describe_sheet(layer->group, text);
    }
}

static void expect_sheet(const char *parameters, const char *want)
{
    EXPECT_PARSED(ask(parse_preview_query, parameters));
    GString *text = g_string_new("");
    describe_sheet(parsed.scene.stack, text);
    ck_assert_str_eq(text->str, want);
    g_string_free(text, true);
}

START_TEST(a_preview_shows_each_blend_on_three_backdrops_under_its_label)
{
    expect_sheet("", "|ui/{{a}}.png|alpha - - -|premultiplied P P P|additive A A A|soft-additive - - "
                     "-|modulate - - -|modulate-2x - - -|max - - -");
    expect_sheet("blends=Blend One One, Zero One,add,Blend One One",
                 "|ui/{{a}}.png|Blend One One, Zero One E E E|add A A A|Blend One One E E E");
    expect_sheet("blends=alpha&sourceAlpha=premultiplied&format=webp", "|ui/{{a}}.png|alpha P P P");
    ck_assert_int_eq(parsed.scene.output.file.format, FORMAT_WEBP);
    expect_error(ask(parse_preview_query, "blends=alpha,aditive"), STATUS_BAD_SCENE, "/blends",
                 "did you mean \"additive\"");
    expect_error(ask(parse_preview_query, "source_alpha=strait"), STATUS_BAD_SCENE, "/source_alpha",
                 "\"straight\"");
    expect_error(ask(parse_preview_query, "blend=alpha"), STATUS_BAD_SCENE, "/blend", "\"blends\"");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, values_come_from_a_query_json_or_a_form_and_else_from_defaults);
    tcase_add_test(tests, a_value_stays_text_and_is_filled_once);
    ADD_TABLE_TEST(in_an_address_a_value_is_one_segment, addresses);
    tcase_add_test(tests, a_posted_payload_serves_many_layers_and_is_not_scene);
    tcase_add_test(tests, an_upload_is_an_entry_of_images_and_replaces_the_templates);
    tcase_add_test(tests, an_empty_file_is_an_upload_and_does_not_bring_back_the_default);
    ADD_TABLE_TEST(wrong_values_are_explained, wrong);
    tcase_add_test(tests, a_body_of_another_kind_is_told_the_right_ones);
    ADD_TABLE_TEST(lists_objects_and_conditions_are_expanded, expansions);
    tcase_add_test(tests, a_repeated_layer_and_its_image_remember_where_they_came_from);
    tcase_add_test(tests, a_list_may_be_a_colour_or_stops_and_may_be_uploaded);
    ADD_TABLE_TEST(repeats_are_refused_as_they_pass_a_limit, floods);
    tcase_add_test(tests, a_template_may_set_its_max_age);
    tcase_add_test(tests, a_value_in_an_svg_is_escaped);
    tcase_add_test(tests, filled_text_counts_against_max_scene);
    tcase_add_test(tests, an_assets_query_has_the_keys_of_output);
    tcase_add_test(tests, a_preview_shows_each_blend_on_three_backdrops_under_its_label);
}
