#include "server/template/expand.h"

#include <string.h>

#include "core/runtime/numbers.h"
#include "server/scene/document.h"
#include "server/scene/keys.h"
#include "server/template/placeholders.h"

/* What a repeat counts against max-scene for each item and each value in it, besides their text. */
enum { REPEATED_VALUE_NBYTES = 4, REPEATED_ITEM_NBYTES = 16 };
/* How much deeper than its groups a scene's JSON may go. */
enum { SPARE_DEPTH = 16 };

/* What a key means to the expansion. */
enum role {
    ROLE_NONE,
    ROLE_DIRECTIVE,
    ROLE_LAYERS,
    ROLE_TEXT,
    ROLE_IMAGE,
    ROLE_IMAGES,
    ROLE_ASSET,
    ROLE_URL,
    ROLE_PATH,
    ROLE_XML
};

static const struct name roles[] = {{"each", ROLE_DIRECTIVE}, {"as", ROLE_DIRECTIVE},
                                    {"if", ROLE_DIRECTIVE},   {"unless", ROLE_DIRECTIVE},
                                    {"layers", ROLE_LAYERS},  {"text", ROLE_TEXT},
                                    {"image", ROLE_IMAGE},    {"fallback", ROLE_IMAGE},
                                    {"images", ROLE_IMAGES},  {"asset", ROLE_ASSET},
                                    {"url", ROLE_URL},        {"atlas", ROLE_PATH},
                                    {"svg", ROLE_XML},        {NULL, 0}};

static const enum syntax syntaxes[] = {[ROLE_IMAGE] = SYNTAX_IMAGE,
                                       [ROLE_ASSET] = SYNTAX_PATH,
                                       [ROLE_URL] = SYNTAX_URL,
                                       [ROLE_PATH] = SYNTAX_PATH,
                                       [ROLE_XML] = SYNTAX_XML};

/* The reader's pointer follows the template, and `made` the scene. */
struct template_expansion {
    struct reader *reader;
    const struct scope *scope;
    struct pointer made;
    int depth, layer_count;
    size_t text_nbytes;
};

static json_t *expand(struct template_expansion *expansion, json_t *value, enum role role);

/* Enters a directive and gives the name in it, with or without braces; *path is NULL if it is absent. */
static bool enter_directive(struct reader *reader, json_t *object, const char *key, const char **path)
{
    json_t *value = enter_member(reader, object, key);
    *path = NULL;
    if (!value)
        return true;
    if (!json_is_string(value))
        return refuse_value(reader, &(struct key){.name = key}, value, "a name");
    const char *text = json_string_value(plain_value(reader, value));
    if (!text)
        return false;
    text += strspn(text, "{ ");
    size_t length = strlen(text);
    while (length > 0 && strchr("} ", text[length - 1]))
        length--;
    *path = text[length] ? scratch_print(reader, "%.*s", (int)length, text) : text;
    return charge_scene(reader, length);
}

static bool is_true(const json_t *value)
{
    const char *text = json_string_value(value);
    if (is_empty(value) || json_is_false(value))
        return false;
    return text ? strcmp(text, "0") != 0 && strcasecmp(text, "false") != 0
                : !json_is_number(value) || json_number_value(value) != 0;
}

/* Sets *kept by the object's "if" and "unless". */
static bool check_conditions(struct template_expansion *expansion, json_t *object, bool *kept)
{
    static const char *const keys[] = {"if", "unless"};
    struct reader *reader = expansion->reader;
    size_t outer = reader->pointer.length;
    *kept = true;
    for (int i = 0; i < COUNT_OF(keys) && *kept; i++) {
        const char *path;
        if (!enter_directive(reader, object, keys[i], &path))
            return false;
        json_t *value = path ? scope_find(expansion->scope, path) : NULL;
        if (path && !value)
            return false;
        *kept = !path || is_true(value) == (i == 0);
        pointer_leave(reader, outer);
    }
    return true;
}

static json_t *expand_string(struct template_expansion *expansion, json_t *string, enum role role)
{
    struct reader *reader = expansion->reader;
    json_t *filled = fill_placeholders(expansion->scope, string, syntaxes[role]);
    if (role == ROLE_IMAGE && is_upload(expansion->scope->variables, filled))
        return json_pack("{s:O}", "ref", filled);
    if (json_is_null(filled) && (role == ROLE_TEXT || role == ROLE_ASSET || role == ROLE_URL))
        return json_string("");
    if (role == ROLE_TEXT && !long_string_of(filled))
        expansion->text_nbytes += json_string_length(filled);
    return filled && check_text_nbytes(reader, expansion->text_nbytes) ? filled : NULL;
}

/* The members of "images" have names that the author made up, and one that was uploaded is left out. */
static bool expand_member(struct template_expansion *expansion, const char *key, json_t *value, bool is_entry,
                          json_t *made)
{
    struct reader *reader = expansion->reader;
    const struct variables *variables = expansion->scope->variables;
    const struct name *known = is_entry ? NULL : name_find(roles, key);
    enum role role = is_entry ? ROLE_IMAGE : known ? (enum role)known->value : ROLE_NONE;
    if (role == ROLE_DIRECTIVE || (is_entry && json_object_get(variables->uploads, key)))
        return true;
    size_t outer = pointer_enter(reader, key), made_outer = pointer_append(&expansion->made, key);
    bool kept = true, has_directives = json_is_object(value) && role != ROLE_IMAGES;
    if (has_directives && enter_member(reader, value, "each"))
        return refuse(reader, "\"each\" repeats an item of a list, such as a layer, and this is not in one.");
    if ((has_directives && !check_conditions(expansion, value, &kept)) ||
        (expansion->scope->outer && !charge_scene(reader, strlen(key))))
        return false;
    if (kept && !(value = expand(expansion, value, role)))
        return false;
    if (kept)
        json_object_set_nocheck(made, key, value);
    pointer_leave(reader, outer);
    pointer_cut(&expansion->made, made_outer);
    return true;
}

static json_t *expand_object(struct template_expansion *expansion, json_t *object, enum role role)
{
    json_t *made = json_object();
    for (void *member = json_object_iter(object); member; member = json_object_iter_next(object, member))
        if (!expand_member(expansion, json_object_iter_key(member), json_object_iter_value(member),
                           role == ROLE_IMAGES, made))
            return NULL;
    if (role != ROLE_IMAGE)
        return made;
    json_t *address = member_of(made, has_member(made, "asset") ? "asset" : "url");
    return is_upload(expansion->scope->variables, address) ? json_pack("{s:O}", "ref", address) : made;
}

/* Adds an array's item to `made`, unless a condition drops it. `index` is its own in the template. */
static bool add_item(struct template_expansion *expansion, json_t *item, size_t index, enum role role,
                     json_t *made)
{
    struct reader *reader = expansion->reader;
    bool kept = true;
    if (json_is_object(item) && !check_conditions(expansion, item, &kept))
        return false;
    if (!kept)
        return true;
    if (role == ROLE_LAYERS && !check_layer_count(reader, (size_t)++expansion->layer_count))
        return false;
    size_t outer = pointer_append_index(&expansion->made, json_array_size(made));
    if (json_array_size(made) != index || has_member(item, "each"))
        origin_note(reader, &expansion->made, expansion->scope->label);
    if (!(item = expand(expansion, item, role == ROLE_TEXT ? role : ROLE_NONE)))
        return false;
    json_array_append(made, item);
    pointer_cut(&expansion->made, outer);
    return true;
}

static bool repeat_item(struct template_expansion *expansion, json_t *item, size_t index, enum role role,
                        json_t *made)
{
    struct reader *reader = expansion->reader;
    const struct scope *outer = expansion->scope;
    size_t here = reader->pointer.length;
    const char *name, *path, *label;
    if (!enter_directive(reader, item, "as", &name))
        return false;
    pointer_leave(reader, here);
    json_t *list = enter_directive(reader, item, "each", &path) ? scope_find_list(outer, path, &label) : NULL;
    if (!list)
        return false;
    pointer_leave(reader, here);
    for (size_t i = 0; i < json_array_size(list); i++) {
        struct scope scope = {outer->variables,
                              outer,
                              name ? name : "item",
                              json_array_get(list, i),
                              json_integer((json_int_t)i),
                              scratch_print(reader, "%.100s[%zu]", label, i)};
        expansion->scope = &scope;
        reader->layer_name = scope.label;
        bool added = charge_scene(reader, REPEATED_ITEM_NBYTES + json_object_size(item)) &&
                     add_item(expansion, item, index, role, made);
        expansion->scope = outer;
        if (!added)
            return false;
    }
    reader->layer_name = outer->label;
    return true;
}

static json_t *expand_array(struct template_expansion *expansion, json_t *array, enum role role)
{
    struct reader *reader = expansion->reader;
    json_t *made = json_array();
    for (size_t i = 0; i < json_array_size(array); i++) {
        json_t *item = json_array_get(array, i);
        size_t outer = pointer_enter_index(reader, i);
        bool repeats = has_member(item, "each");
        if (!repeats && enter_member(reader, item, "as")) {
            refuse(reader, "\"as\" names the item of an \"each\", and there is none.");
            return NULL;
        }
        if (!charge_scene(reader, expansion->scope->outer ? json_object_size(item) : 0) ||
            !(repeats ? repeat_item : add_item)(expansion, item, i, role, made))
            return NULL;
        pointer_leave(reader, outer);
    }
    return made;
}

static json_t *expand(struct template_expansion *expansion, json_t *value, enum role role)
{
    struct reader *reader = expansion->reader;
    if (expansion->scope->outer && !charge_scene(reader, REPEATED_VALUE_NBYTES + json_string_length(value)))
        return NULL;
    if (json_is_string(value))
        return expand_string(expansion, value, role);
    if (!json_is_object(value) && !json_is_array(value))
        return value;
    if (!check_group_depth(reader, (++expansion->depth - SPARE_DEPTH) / 2))
        return NULL;
    json_t *made = (json_is_object(value) ? expand_object : expand_array)(expansion, value, role);
    expansion->depth--;
    return made;
}

json_t *expand_template(struct variables *variables, json_t *template)
{
    struct template_expansion expansion = {variables->reader,
                                           .scope = &(struct scope){.variables = variables}};
    json_t *scene = expand(&expansion, template, ROLE_NONE);
    variables->reader->is_expanded = scene != NULL;
    return scene;
}
