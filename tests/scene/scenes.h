/* Parsing for tests. Their JSON is written with single quotes. */
#pragma once

#include <glib.h>
#include <stdlib.h>
#include <string.h>

#include "server/scene/parse.h"
#include "tests/support/suite.h"

/* The last parse, which lasts until the next. */
static struct scene_limits limits = {
    .max_scene = 1 << 20, .max_text = 16 << 10, .max_layers = 2048, .max_depth = 16, .max_blur = 500};
static struct parsed_scene parsed;
static struct error error;
static uint8_t *body_bytes;

/* Ends the last parse and copies the bytes for the next, with no room after them. */
static inline struct body next_body(const void *bytes, size_t nbytes, const char *content_type)
{
    scene_parser_start();
    parsed_scene_free(&parsed);
    error = (struct error){0};
    g_free(body_bytes);
    body_bytes = g_memdup2(bytes, nbytes);
    return (struct body){body_bytes, nbytes, content_type};
}

static inline bool parse_bytes(const void *bytes, size_t nbytes, const char *content_type)
{
    return parse_scene(next_body(bytes, nbytes, content_type), &limits, &parsed, &error);
}

/* To be freed. */
static inline char *double_quoted(const char *text)
{
    return g_strdelimit(g_strdup(text), "'", '"');
}

__attribute__((format(printf, 1, 2))) static inline bool parse(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdelimit(g_strdup_vprintf(format, arguments), "'", '"');
    va_end(arguments);
    return parse_bytes(text, strlen(text), NULL);
}

#define EXPECT_PARSED(done) ck_assert_msg(done, "%s: %s", error.pointer, error.detail)

static inline void expect_error(bool done, enum status status, const char *pointer, const char *words)
{
    ck_assert_msg(!done, "accepted, but should say \"%s\" at %s", words, pointer);
    ck_assert_msg(error.status == status && strcmp(error.pointer, pointer) == 0 &&
                      strstr(error.detail, words),
                  "status %d at %s: %s; wanted %d at %s: %s", error.status, error.pointer, error.detail,
                  status, pointer, words);
}

static inline const struct layer *layer_at(int index)
{
    ck_assert_int_lt(index, parsed.scene.stack.count);
    return &parsed.scene.stack.layers[index];
}

/* The one layer of a scene, from its keys. */
static inline const struct layer *parse_layer(const char *keys)
{
    EXPECT_PARSED(parse("{'layers': [{%s}]}", keys));
    return layer_at(0);
}

static inline void expect_bytes(const struct source *source, const char *text)
{
    ck_assert_uint_eq(source->nbytes, strlen(text));
    ck_assert_mem_eq(source->bytes, text, source->nbytes);
}

static inline void expect_colour(struct colour colour, double r, double g, double b, double a)
{
    double off = ABS(colour.r - r) + ABS(colour.g - g) + ABS(colour.b - b) + ABS(colour.a - a);
    ck_assert_msg(off < 1e-5, "got %g %g %g %g, wanted %g %g %g %g", colour.r, colour.g, colour.b, colour.a,
                  r, g, b, a);
}

/* "ABC" 24 times: long enough to be lifted out of the JSON. */
#define LONG_BASE64 \
    "QUJDQUJDQUJDQUJDQUJDQUJDQUJDQUJDQUJDQUJDQUJDQUJDQUJDQUJDQUJDQUJDQUJDQUJDQUJDQUJDQUJDQUJDQUJDQUJD"
#define LONG_DECODED "ABCABCABCABCABCABCABCABCABCABCABCABCABCABCABCABCABCABCABCABCABCABCABCABC"

#define ADD_TABLE_TEST(test, table) tcase_add_loop_test(tests, test, 0, COUNT_OF(table))
