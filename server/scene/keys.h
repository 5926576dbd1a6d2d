/* JSON objects to structs, by tables. The same tables give the JSON Schema. */
#pragma once

#include <glib.h>

#include "core/runtime/names.h"
#include "server/scene/reader.h"

struct key;

struct type {
    /* `value` is not null. `field` holds its default. */
    bool (*read)(struct reader *reader, const struct key *key, json_t *value, void *field);
    /* JSON Schema, in single quotes, of the forms besides the key's `names` and `object`; or NULL. */
    const char *schema;
    bool raw; /* It is given strings as they are in the tree: see plain_value . */
};

struct key {
    const char *name;
    const struct type *type;
    size_t offset, size;
    const char *help;
    double min, max;  /* For numbers and lengths. */
    const char *unit; /* May follow a number in a string; "%" divides by 100, and "deg" is any angle. */
    const struct name *names;    /* Values that have names. */
    const struct object *object; /* The keys inside it. */
    const char *alias;           /* Another spelling of the name. */

    /* For a layer's keys. */
    unsigned only;        /* The kinds that have it, if not all. */
    bool needs_isolation; /* It cannot go with "isolate": false. */
    const char *makes;    /* On the key that gives a layer the one kind in `only`: "a text layer". */
};

#define FIELD(owner, member) .offset = offsetof(owner, member), .size = sizeof(((owner *)0)->member)
#define SCHEMA_OF(title) "{'$ref':'#/components/schemas/" title "'}"

/* As a number's range: the largest 16-bit float, at which an HDR canvas saturates. */
#define MAX_LIGHT 65504

enum { MAX_KEYS = 512 };

struct object {
    const char *title; /* In the schema. */
    const char *noun;  /* In errors: "a layer". */
    const struct key *keys;
    int count;
    int choice_count;     /* Exactly one of this many keys, from the first, must be there. */
    const void *defaults; /* What the struct holds before it is read; or NULL for zeros. */
    GHashTable *index;    /* For a long table, the first key of each name; else NULL. */
};

#define KEYS(table) .keys = (table), .count = sizeof(table) / sizeof *(table)

/* *chosen, which may be NULL, becomes the one of the object's choices that was there. */
bool read_object(struct reader *reader, const struct object *object, json_t *value, void *target,
                 const struct key **chosen);

/* Whether the key may go with that choice, which may be NULL. */
bool key_belongs(const struct key *key, const struct key *chosen);

/* Reads an array's item, as its key's reader would read a whole value. */
bool read_item(struct reader *reader, const struct key *key, json_t *array, size_t index, void *field);

/* However the key is spelt. */
json_t *member_of(json_t *object, const char *name); /* NULL if it is absent. */
bool has_member(json_t *object, const char *name);

/* Finds a key in the same way, and enters it. NULL, and enters nothing, if it is absent. */
json_t *enter_member(struct reader *reader, json_t *object, const char *name);

/* Says that the value "must be" what is expected. Returns false. */
bool refuse_value(struct reader *reader, const struct key *key, const json_t *value, const char *expected);

/* The finite decimal number that `text` starts with, if any. *rest is what follows it. */
bool scan_number(const char *text, double *number, const char **rest);

/* The same, in degrees, with any of CSS's units of angle after it. */
bool scan_angle(const char *text, double *degrees, const char **rest);

extern const struct type boolean_type;    /* bool */
extern const struct type choice_type;     /* enum choice */
extern const struct type integer_type;    /* int; the key may have names */
extern const struct type number_type;     /* float or double */
extern const struct type sigma_type;      /* double, within max-blur */
extern const struct type length_type;     /* struct length */
extern const struct type box_length_type; /* The same, left absent by "auto" */
extern const struct type name_type;       /* An enum, or a bool */
extern const struct type string_type;     /* const char *, kept */
extern const struct type object_type;     /* The key's object */
/* The key's object or a boolean, to a struct whose first member is `bool present`. */
extern const struct type switch_type;
/* No field: a key that expansion removes from a template, and that a scene may not have. */
extern const struct type directive_type;
bool refuse_template_key(struct reader *reader, const struct key *key, json_t *value, void *field);
