/* The types of value that any object's keys may have. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "core/runtime/numbers.h"
#include "server/scene/keys.h"

bool scan_number(const char *text, double *number, const char **rest)
{
    char *end;
    *number = strtod(text, &end);
    *rest = end;
    /* strtod also takes "inf", "nan" and hexadecimal. */
    for (const char *at = text; at < end; at++)
        if (!strchr("0123456789+-.eE \t", *at))
            return false;
    return end > text && isfinite(*number);
}

static bool is_unit(const char *text, const char *unit)
{
    text += strspn(text, " ");
    size_t length = strlen(unit);
    return strncasecmp(text, unit, length) == 0 && text[length + strspn(text + length, " ")] == '\0';
}

bool scan_angle(const char *text, double *degrees, const char **rest)
{
    static const struct {
        const char *name;
        double per_turn;
    } units[] = {{"deg", 360}, {"\u00b0", 360}, {"grad", 400}, {"rad", 2 * M_PI}, {"turn", 1}};
    if (!scan_number(text, degrees, rest))
        return false;
    const char *unit = *rest + strspn(*rest, " ");
    for (int i = 0; i < COUNT_OF(units); i++) {
        if (strncasecmp(unit, units[i].name, strlen(units[i].name)) != 0)
            continue;
        *degrees = units[i].per_turn == 360 ? *degrees : *degrees * 360 / units[i].per_turn;
        *rest = unit + strlen(units[i].name);
    }
    return isfinite(*degrees);
}

/* A JSON number, or a string of one with or without `unit`. */
static bool number_of(const json_t *value, const char *unit, double *number)
{
    const char *rest;
    *number = json_number_value(value);
    if (!json_is_string(value))
        return json_is_number(value);
    if (unit && strcmp(unit, "deg") == 0)
        return scan_angle(json_string_value(value), number, &rest) && is_unit(rest, "");
    if (!scan_number(json_string_value(value), number, &rest))
        return false;
    if (is_unit(rest, ""))
        return true;
    if (!unit || !is_unit(rest, unit))
        return false;
    *number /= *unit == '%' ? 100 : 1;
    return true;
}

static bool within_range(const struct key *key, double number)
{
    return number >= key->min && number <= key->max;
}

static bool refuse_range(struct reader *reader, const struct key *key, const json_t *value, const char *kind)
{
    return refuse_value(reader, key, value,
                        scratch_print(reader, "%s from %.10g to %.10g", kind, key->min, key->max));
}

static bool read_boolean(struct reader *reader, const struct key *key, json_t *value, void *field)
{
    static const struct name names[] = {{"true", true}, {"false", false}, {0}};
    const struct name *name = json_is_string(value) ? name_find(names, json_string_value(value)) : NULL;
    double number = name ? name->value : json_is_true(value);
    if (!name && !json_is_boolean(value) &&
        (!number_of(value, NULL, &number) || (number != 0 && number != 1)))
        return refuse_value(reader, key, value, key->object ? "true, false or an object" : "true or false");
    *(bool *)field = number != 0;
    return true;
}
const struct type boolean_type = {.read = read_boolean, .schema = "{'type':'boolean'}"};

static bool read_choice(struct reader *reader, const struct key *key, json_t *value, void *field)
{
    bool yes;
    if (!boolean_type.read(reader, key, value, &yes))
        return false;
    *(enum choice *)field = yes ? CHOICE_YES : CHOICE_NO;
    return true;
}
const struct type choice_type = {.read = read_choice, .schema = "{'type':'boolean'}"};

static bool read_name(struct reader *reader, const struct key *key, json_t *value, void *field)
{
    if (json_is_number(value))
        value = json_string(scratch_print(reader, "%.10g", json_number_value(value)));
    if (!json_is_string(value))
        return refuse_value(reader, key, value,
                            scratch_print(reader, "a name such as \"%s\"", key->names->text));
    const char *text = json_string_value(value);
    const struct name *name = name_find(key->names, text);
    if (!name)
        return refuse(reader, "\"%.60s\" is not a value of \"%s\"; %s", text, key->name,
                      name_advice(key->names, text).text);
    if (key->size == sizeof(bool))
        *(bool *)field = name->value;
    else
        memcpy(field, &name->value, sizeof name->value);
    return true;
}
const struct type name_type = {.read = read_name};

static bool read_integer(struct reader *reader, const struct key *key, json_t *value, void *field)
{
    double number;
    bool numeric = number_of(value, key->unit, &number);
    if (!numeric && key->names)
        return read_name(reader, key, value, field);
    if (!numeric || !within_range(key, number) || number != floor(number))
        return refuse_range(reader, key, value, "a whole number");
    int whole = (int)number;
    memcpy(field, &whole, sizeof whole);
    return true;
}
const struct type integer_type = {.read = read_integer, .schema = "{'type':'integer'}"};

static bool read_number(struct reader *reader, const struct key *key, json_t *value, void *field)
{
    double number;
    if (!number_of(value, key->unit, &number) || !within_range(key, number))
        return refuse_range(reader, key, value, "a number");
    if (key->size == sizeof(float))
        *(float *)field = (float)number;
    else
        *(double *)field = number;
    return true;
}
const struct type number_type = {.read = read_number, .schema = "{'type':'number'}"};

static bool read_sigma(struct reader *reader, const struct key *key, json_t *value, void *field)
{
    double *sigma = field, most = reader->limits->max_blur;
    if (!number_of(value, "px", sigma) || *sigma < 0)
        return refuse_value(reader, key, value, scratch_print(reader, "a number from 0 to %g", most));
    if (*sigma > most)
        return fail_limit(reader->error, "max-blur", "A blur may be at most %g pixels, not %g.", most,
                          *sigma);
    return true;
}
const struct type sigma_type = {.read = read_sigma, .schema = "{'type':'number','minimum':0}"};

static bool read_length(struct reader *reader, const struct key *key, json_t *value, void *field)
{
    struct length *length = field;
    const char *rest;
    if (number_of(value, "px", &length->value))
        length->unit = UNIT_PIXELS;
    else if (json_is_string(value) && scan_number(json_string_value(value), &length->value, &rest) &&
             is_unit(rest, "%"))
        length->unit = UNIT_PERCENT;
    if (length->unit == UNIT_ABSENT || !within_range(key, length->value))
        return refuse_range(reader, key, value, "pixels, or a percentage such as \"50%\",");
    return true;
}
const struct type length_type = {.read = read_length,
                                 .schema = "{'type':['number','string'],'pattern':'^-?[0-9.]+(px|%)?$'}"};

static bool read_box_length(struct reader *reader, const struct key *key, json_t *value, void *field)
{
    return (json_is_string(value) && same_name(json_string_value(value), "auto")) ||
           read_length(reader, key, value, field);
}
const struct type box_length_type = {
    .read = read_box_length, .schema = "{'type':['number','string'],'pattern':'^(-?[0-9.]+(px|%)?|auto)$'}"};

static bool read_string(struct reader *reader, const struct key *key, json_t *value, void *field)
{
    if (json_is_number(value))
        value = json_string(scratch_print(reader, "%.15g", json_number_value(value)));
    if (!json_is_string(value))
        return refuse_value(reader, key, value, "a string");
    *(const char **)field = keep_copy(reader, json_string_value(value), json_string_length(value));
    return true;
}
const struct type string_type = {.read = read_string, .schema = "{'type':'string'}"};

static bool read_inner_object(struct reader *reader, const struct key *key, json_t *value, void *field)
{
    return read_object(reader, key->object, value, field, NULL);
}
const struct type object_type = {.read = read_inner_object};

static bool read_switch(struct reader *reader, const struct key *key, json_t *value, void *field)
{
    bool present = true;
    if (!json_is_object(value) && !read_boolean(reader, key, value, &present))
        return false;
    if (!present)
        return true;
    if (key->object->defaults)
        memcpy(field, key->object->defaults, key->size);
    *(bool *)field = true;
    return read_inner_object(reader, key, json_is_object(value) ? value : json_object(), field);
}
const struct type switch_type = {.read = read_switch, .schema = "{'type':'boolean'}"};

bool refuse_template_key(struct reader *reader, const struct key *key, json_t *value, void *field)
{
    (void)value, (void)field;
    return refuse(reader, "Only a template has \"%s\"; give the file \"variables\" to make it one.",
                  key->name);
}
const struct type directive_type = {.read = refuse_template_key, .schema = "{'type':'string'}"};
