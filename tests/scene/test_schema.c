/* The OpenAPI document and the manual's page on scenes, held to the parser and the routes. */
#include <jansson.h>

#include "server/http/reply.h"
#include "server/routes/routes.h"
#include "server/scene/openapi.h"
#include "tests/scene/scenes.h"

static json_t *document, *schemas;

static void load_document(void)
{
    scene_parser_start();
    char *text = openapi_document();
    document = json_loads(text, JSON_REJECT_DUPLICATES, NULL);
    free(text);
    schemas = json_object_get(json_object_get(document, "components"), "schemas");
    ck_assert_ptr_nonnull(schemas);
}

static json_t *properties_of(const char *title)
{
    return json_object_get(json_object_get(schemas, title), "properties");
}

/* For each object of a scene, the scenes in which its keys can stand in place of the @. */
#define IN_LAYER(keys) "{'layers': [{" keys "}]}"
static const struct home {
    const char *title, *scenes[8];
} homes[] = {
    {"Scene", {"{@}", "{'layers': [], @}"}},
    {"Canvas", {"{'layers': [], 'canvas': {@}}"}},
    {"Output", {"{'layers': [], 'output': {@}}", "{'layers': [], 'output': {'format': 'webp', @}}"}},
    {"Bloom", {"{'layers': [], 'output': {'bloom': {@}}}"}},
    {"Layer",
     {IN_LAYER("'image': 'QUJD', @"), IN_LAYER("'layers': [], 'blend': {}, @"), IN_LAYER("'text': '', @"),
      IN_LAYER("'text': '', 'size': 4096, @"), IN_LAYER("'layers': [], 'layout': 'grid', @"),
      IN_LAYER("'qr': '', @")}},
    {"Animation", {"{'layers': [], 'animation': {@}}"}},
    {"Frames",
     {IN_LAYER("'image': 'QUJD', 'frames': {'columns': 4096, 'rows': 4096, @}"),
      IN_LAYER("'image': 'QUJD', 'frames': {@}")}},
    {"Keyframe",
     {IN_LAYER("'text': '', 'keyframes': [{'at': 0, @}]"), IN_LAYER("'text': '', 'keyframes': [{@}]")}},
    {"Border", {IN_LAYER("'text': '', 'border': {@}")}},
    {"Run", {IN_LAYER("'text': [{'text': '', @}]")}},
    {"Crop", {IN_LAYER("'image': 'QUJD', 'crop': {@}")}},
    {"Adjust", {IN_LAYER("'text': '', 'adjust': {@}")}},
    {"Mask", {IN_LAYER("'text': '', 'mask': {'image': 'QUJD', @}")}},
    {"Shadow", {IN_LAYER("'text': '', 'shadow': {@}")}},
    {"Tile", {IN_LAYER("'text': '', 'tile': {@}")}},
    {"Stroke", {IN_LAYER("'text': '', 'stroke': {@}")}},
    {"Equation", {IN_LAYER("'text': '', 'blend': {@}")}},
    {"Pattern", {IN_LAYER("'fill': {'stops': ['red', 'red'], @}")}},
    {"Stop", {IN_LAYER("'fill': {'linear': 0, 'stops': ['red', {'color': 'red', @}]}")}},
    {"Source", {IN_LAYER("'image': {@}")}},
};

static bool is_accepted(const struct home *home, const char *key, const json_t *value)
{
    char *json = json_dumps(value, JSON_ENCODE_ANY);
    bool accepted = false;
    for (const char *const *scene = home->scenes; *scene && !accepted; scene++) {
        const char *mark = strchr(*scene, '@');
        accepted = parse("%.*s'%s': %s%s", (int)(mark - *scene), *scene, key, json, mark + 1);
    }
    free(json);
    return accepted;
}

static void check_bound(const struct home *home, const char *key, const json_t *bound, double outwards)
{
    if (!bound)
        return;
    json_auto_t *past = json_real(json_number_value(bound) + outwards);
    ck_assert_msg(is_accepted(home, key, bound), "%s.%s: %s", home->title, key, error.detail);
    ck_assert_msg(!is_accepted(home, key, past), "%s.%s passes its bound", home->title, key);
}

static void check_values(const struct home *home, const char *key, const json_t *schema)
{
    size_t i;
    json_t *item;
    json_array_foreach(json_object_get(schema, "anyOf"), i, item) check_values(home, key, item);
    json_array_foreach(json_object_get(schema, "enum"), i, item)
        ck_assert_msg(is_accepted(home, key, item), "%s.%s: %s", home->title, key, error.detail);
    item = json_object_get(schema, "x-default");
    ck_assert_msg(!item || is_accepted(home, key, item), "%s.%s: %s", home->title, key, error.detail);
    check_bound(home, key, json_object_get(schema, "minimum"), -1);
    check_bound(home, key, json_object_get(schema, "maximum"), 1);
}

START_TEST(the_parser_takes_the_schemas_names_defaults_and_bounds_and_no_more)
{
    const char *key;
    json_t *schema, *properties = properties_of(homes[_i].title);
    ck_assert_uint_gt(json_object_size(properties), 0);
    json_object_foreach(properties, key, schema) check_values(&homes[_i], key, schema);
    ck_assert(!is_accepted(&homes[_i], "unheard", json_true()) && strstr(error.detail, "not a key"));
}
END_TEST

START_TEST(every_closed_object_of_the_schema_is_tried)
{
    const char *title;
    json_t *schema;
    int count = 0;
    json_object_foreach(schemas, title, schema) count +=
        json_is_false(json_object_get(schema, "additionalProperties"));
    ck_assert_int_eq(count, COUNT_OF(homes));
}
END_TEST

START_TEST(the_schema_states_the_defaults)
{
    json_t *layer = properties_of("Layer");
    ck_assert_str_eq(json_string_value(json_object_get(json_object_get(layer, "blend"), "x-default")),
                     "normal");
    ck_assert_str_eq(json_string_value(json_object_get(json_object_get(layer, "position"), "x-default")),
                     "center");
    ck_assert_int_eq(json_integer_value(json_object_get(json_object_get(layer, "opacity"), "x-default")), 1);
    ck_assert_int_eq(json_integer_value(json_object_get(json_object_get(layer, "size"), "x-default")), 32);
    ck_assert_ptr_null(json_object_get(json_object_get(layer, "max_lines"), "x-default"));
}
END_TEST

START_TEST(the_codes_of_a_problem_are_the_daemons)
{
    json_t *codes = json_object_get(json_object_get(properties_of("Problem"), "code"), "enum");
    ck_assert_uint_eq(json_array_size(codes), STATUS_CANCELLED);
    for (enum status status = STATUS_OK + 1; status <= STATUS_CANCELLED; status++)
        ck_assert_str_eq(json_string_value(json_array_get(codes, status - 1)), problem_code(status));
}
END_TEST

static void check_references(json_t *value)
{
    const char *key, *reference = json_string_value(json_object_get(value, "$ref"));
    if (reference) {
        g_auto(GStrv) steps = g_strsplit(reference + 2, "/", 0);
        json_t *target = document;
        for (char **step = steps; *step; step++)
            target = json_object_get(target, *step);
        ck_assert_msg(target, "%s leads nowhere", reference);
    }
    size_t i;
    json_t *inner;
    json_array_foreach(value, i, inner) check_references(inner);
    json_object_foreach(value, key, inner) check_references(inner);
}

START_TEST(every_reference_leads_somewhere)
{
    check_references(document);
}
END_TEST

START_TEST(the_document_has_exactly_the_daemons_routes)
{
    const char *path;
    json_t *methods;
    int count = 0;
    json_object_foreach(json_object_get(document, "paths"), path, methods)
    {
        g_autofree char *pattern =
            g_strdup_printf("%.*s%s", (int)strcspn(path, "{"), path, strchr(path, '{') ? "*" : "");
        size_t found = 0;
        for (const struct route *route = routes; route->path; route++)
            found += strcmp(route->path, pattern) == 0 &&
                     json_object_get(methods, route->method == METHOD_GET ? "get" : "post");
        ck_assert_msg(found > 0 && found == json_object_size(methods), "%s", path);
        count += (int)found;
    }
    for (const struct route *route = routes; route->path; route++)
        count--;
    ck_assert_int_eq(count, 0);
}
END_TEST

/* The pages that together specify a scene. */
static char *read_page(void)
{
    static const char *const paths[] = {"docs/scenes.md", "docs/layout.md", "docs/animation.md",
                                        "docs/text.md"};
    GString *pages = g_string_new("");
    for (int i = 0; i < COUNT_OF(paths); i++) {
        g_autofree char *page = NULL;
        ck_assert(g_file_get_contents(paths[i], &page, NULL, NULL));
        g_string_append(pages, page);
    }
    return g_string_free(pages, false);
}

static void expect_named(const char *page, const char *name)
{
    g_autofree char *code = g_strdup_printf("`%s`", name);
    ck_assert_msg(strstr(page, code), "the manual does not name %s", code);
}

START_TEST(the_page_names_every_key_and_usual_value)
{
    g_autofree char *page = read_page();
    const char *key;
    json_t *schema, *name;
    json_object_foreach(properties_of(homes[_i].title), key, schema)
    {
        expect_named(page, key);
        json_t *usual = json_array_get(json_object_get(schema, "anyOf"), 0);
        size_t i;
        json_array_foreach(json_object_get(usual ? usual : schema, "enum"), i, name)
        {
            /* The modes have a page of their own. */
            if (json_is_string(name) && strcmp(key, "blend") != 0)
                expect_named(page, json_string_value(name));
        }
    }
}
END_TEST

START_TEST(the_pages_examples_parse)
{
    g_autofree char *page = read_page();
    g_auto(GStrv) pieces = g_strsplit(page, "```json", 0);
    ck_assert_uint_gt(g_strv_length(pieces), 5);
    for (char **example = pieces + 1; *example; example++)
        EXPECT_PARSED(parse_bytes(*example, (size_t)(strstr(*example, "```") - *example), NULL));
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, load_document, NULL);
    ADD_TABLE_TEST(the_parser_takes_the_schemas_names_defaults_and_bounds_and_no_more, homes);
    tcase_add_test(tests, every_closed_object_of_the_schema_is_tried);
    tcase_add_test(tests, the_schema_states_the_defaults);
    tcase_add_test(tests, the_codes_of_a_problem_are_the_daemons);
    tcase_add_test(tests, every_reference_leads_somewhere);
    tcase_add_test(tests, the_document_has_exactly_the_daemons_routes);
    ADD_TABLE_TEST(the_page_names_every_key_and_usual_value, homes);
    tcase_add_test(tests, the_pages_examples_parse);
}
