#include "server/settings/table.h"

#include <glib.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "tests/support/suite.h"

#define WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})
#define FILE_OF(text) file_of(text, sizeof(text) - 1)

/* The path is good until the call after the next. */
static const char *file_of(const char *bytes, size_t nbytes)
{
    static char paths[2][32];
    static int count;
    int file = memfd_create("settings", 0);
    ck_assert_int_eq(write(file, bytes, nbytes), nbytes);
    char *path = paths[count++ % 2];
    snprintf(path, sizeof *paths, "/proc/self/fd/%d", file);
    return path;
}

/* What --print-config would show, or else the error. To be freed. */
static char *outcome(const char *const *words)
{
    struct settings settings;
    struct arguments arguments;
    struct error error;
    char *text;
    size_t nbytes;
    FILE *stream = open_memstream(&text, &nbytes);
    if (settings_read((char *const *)words, NULL, &settings, &arguments, &error))
        settings_print(&settings, stream);
    else
        fprintf(stream, "refused: %s: %s", error.pointer, error.detail);
    fclose(stream);
    settings_free(&settings);
    return text;
}

static void expect(const char *const *words, const char *wanted)
{
    char *text = outcome(words);
    ck_assert_msg(strstr(text, wanted), "no \"%s\" in:\n%s", wanted, text);
    free(text);
}

static void expect_same(const char *const *words, const char *const *others)
{
    char *text = outcome(words), *other = outcome(others);
    ck_assert_ptr_null(strstr(other, "refused"));
    ck_assert_str_eq(text, other);
    free(text);
    free(other);
}

static void clear_environment(void)
{
    static char *none[] = {NULL};
    environ = none;
}

START_TEST(flags_outrank_variables_which_outrank_the_file)
{
    setenv("BLENDD_CONFIG",
           FILE_OF("max-layers = 1\nmax-depth = 1\nmax-side = 1\nmax-text = 1\napi-key = a\n"), 1);
    setenv("BLENDD_MAX_LAYERS", "2", 1);
    setenv("BLENDD_MAX_DEPTH", "2", 1);
    setenv("BLENDD_MAX_SIDE", "", 1);
    expect(WORDS("--max-layers", "9", "--max-layers=3"),
           "max-layers = 3\nmax-depth = 2\nmax-side = 1\nmax-pixels = 256M\n");
    expect(WORDS("--api-key", "b", "--api-key", "c"), "# api-key: 2 set\n");
}
END_TEST

START_TEST(values_are_read_as_people_write_them)
{
    static const char *const cases[][3] = {{"--max-body", "1.5G", "1536M"},
                                           {"--max-body", "64 mb", "64M"},
                                           {"--max-body", "512Mi", "512M"},
                                           {"--max-body", "1000", "1000"},
                                           {"--timeout", "250ms", "250ms"},
                                           {"--timeout", "1.5", "1500ms"},
                                           {"--max-age", "2h", "7200s"},
                                           {"--max-age", "30d", "2592000s"},
                                           {"--drain", "0", "0s"},
                                           {"--max-pixels", "120,000,000", "120M"},
                                           {"--max-pixels", "1.5m", "1500000"},
                                           {"--max-layers", "2_000", "2000"},
                                           {"--log-level", "WARN", "warn"},
                                           {"--allow-anonymous", "Yes", "true"},
                                           {"--listen", "localhost", "localhost:8080"},
                                           {"--listen", "9000", "127.0.0.1:9000"},
                                           {"--listen", ":9000", "0.0.0.0:9000"},
                                           {"--listen", "::1", "[::1]:8080"},
                                           {"--listen", "[::]", "[::]:8080"},
                                           {"--listen", "[::1]:9", "[::1]:9"}};
    for (int i = 0; i < COUNT_OF(cases); i++) {
        g_autofree char *line = g_strdup_printf("%s = %s\n", cases[i][0] + 2, cases[i][2]);
        expect(WORDS(cases[i][0], cases[i][1]), line);
    }
    expect(WORDS("--memory", "400M", "--threads", "3"), "max-queue = 192\nmemory = 400M\ncache = 100M\n");
}
END_TEST

START_TEST(a_wrong_value_names_its_setting)
{
    static const char *const cases[][2] = {{"--threads", "0"},
                                           {"--threads", "2.5"},
                                           {"--threads", "-1"},
                                           {"--max-side", "65536"},
                                           {"--max-side", "16.384"},
                                           {"--max-body", "1,5G"},
                                           {"--max-body", "10s"},
                                           {"--memory", "512"},
                                           {"--timeout", "1,500s"},
                                           {"--timeout", "nan"},
                                           {"--isa", "mmx"},
                                           {"--listen", "localhost:http"},
                                           {"--listen", "localhost:65536"},
                                           {"--listen", "http://localhost:1"},
                                           {"--assets", "Makefile"},
                                           {"--api-key", ""},
                                           {"--api-key", "a,,b"},
                                           {"--signing-key", " "},
                                           {"--api-key-file", "/dev/null"},
                                           {"--api-key-file", "no-such-file"},
                                           {"--api-key-file", ""},
                                           {"--cors-origins", "example.com"},
                                           {"--cors-origins", "https://example.com/app"},
                                           {"--config", "no-such-file"}};
    for (int i = 0; i < COUNT_OF(cases); i++) {
        g_autofree char *start = g_strdup_printf("refused: : %s ", cases[i][0] + 2);
        expect(WORDS(cases[i][0], cases[i][1]), start);
    }
    expect(WORDS("--max-layer", "1"), "did you mean max-layers?");
    expect(WORDS("--api-key", "--threads", "1"), "--api-key needs a value");
}
END_TEST

START_TEST(variables_from_kubernetes_are_harmless_but_a_slip_is_not)
{
    setenv("BLENDD_PORT", "tcp://192.0.2.1:80", 1);
    setenv("BLENDD_PORT_80_TCP_ADDR", "192.0.2.1", 1);
    setenv("BLENDD_CANARY_SERVICE_HOST", "192.0.2.1", 1);
    setenv("PORT", "9090", 1);
    expect(WORDS("--listen", "0.0.0.0"), "listen = 0.0.0.0:9090\n");
    expect(WORDS("--listen", "0.0.0.0:1"), "listen = 0.0.0.0:1\n");
    setenv("BLENDD_API_KEY", "", 1);
    expect(WORDS(NULL), "refused: BLENDD_API_KEY: api-key has an empty key");
    unsetenv("BLENDD_API_KEY");
    setenv("BLENDD_API_KYE", "a", 1);
    expect(WORDS(NULL), "refused: BLENDD_API_KYE: \"API_KYE\" is not a setting; did you mean api-key?");
}
END_TEST

START_TEST(a_config_file_may_come_from_any_system)
{
    static const char *const files[] = {
        "\uFEFFmax-body = 2M\r\nlisten = [::1]:9\r\n",
        "max-body\u00A0=\u00A02M\rlisten=[::1]:9",
        "# caf\xe9\n[blendd]\n  Max_Body\t=\t2M  # two\n\n  listen: \"[::1]:9\" ; here\n; done\n",
        "BLENDD_MAX_BODY='2M'\nBLENDD_LISTEN=[::1]:9\nassets =\nmax-body = 2M\n",
    };
    for (int i = 0; i < COUNT_OF(files); i++)
        expect_same(WORDS("--config", file_of(files[i], strlen(files[i]))),
                    WORDS("--max-body", "2M", "--listen", "[::1]:9"));
}
END_TEST

START_TEST(a_wrong_config_file_is_told_its_line)
{
    expect(WORDS("--config", FILE_OF("\r\n\r\nthreds = 1\r\n")),
           ":3: \"threds\" is not a setting; did you mean threads?");
    expect(WORDS("--config", FILE_OF("threads = 1\nthreads = 2\n")), ":2: threads was already set to \"1\"");
    expect(WORDS("--config", FILE_OF("drain = 1\nthreads 1\n")), ":2: A line must be NAME = VALUE");
    expect(WORDS("--config", FILE_OF("api-key = \"open\n")),
           ":1: api-key must have one pair of straight quotes");
    expect(WORDS("--config", FILE_OF("api-key = \u201Ckey\u201D\n")), "straight quotes");
    expect(WORDS("--config", FILE_OF("api-key = # later\n")), "empty key");
    expect(WORDS("--config", FILE_OF("\xff\xfe#\0\n\0")), "UTF-16");
}
END_TEST

START_TEST(keys_are_taken_whole_and_never_printed)
{
    const char *keys = FILE_OF("\uFEFFhush one\r\n\r\n# retired: hush\r\nhush-two");
    g_autofree char *config =
        g_strdup_printf("signing-key = a#b;c\nsigning-key = \"d # e\"\napi-key-file = %s\n", keys);
    const char *const *words = WORDS("--config", file_of(config, strlen(config)));
    struct settings settings;
    ck_assert(
        settings_read((char *const *)words, NULL, &settings, &(struct arguments){0}, &(struct error){0}));
    ck_assert(g_strv_equal((const char *const *)settings.api_keys, WORDS("hush one", "hush-two")));
    ck_assert(g_strv_equal((const char *const *)settings.signing_keys, WORDS("a#b;c", "d # e")));
    settings_free(&settings);
    char *printed = outcome(words);
    ck_assert_ptr_null(strstr(printed, "hush"));
    free(printed);
}
END_TEST

START_TEST(the_printed_config_reads_back_as_itself)
{
    const char *const *words =
        WORDS("--timeout", "1234ms", "--assets", "tests", "--allow-anonymous", "--cors-origins",
              "https://a.example,https://b.example", "--memory", "99999999");
    char *printed = outcome(words);
    expect_same(WORDS("--config", file_of(printed, strlen(printed))), words);
    free(printed);
}
END_TEST

START_TEST(the_example_file_and_the_manual_have_the_true_defaults)
{
    g_autofree char *example = NULL, *manual = NULL;
    ck_assert(g_file_get_contents("config/blendd.conf", &example, NULL, NULL));
    ck_assert(g_file_get_contents("docs/settings.md", &manual, NULL, NULL));
    for (char *mark = example; (mark = strstr(mark, "\n#")); mark++)
        mark[1] = mark[2] == ' ' ? '#' : ' ';
    expect_same(WORDS("--config", file_of(example, strlen(example))), WORDS(NULL));

    for (const struct setting *setting = setting_table; setting < setting_table + setting_count; setting++) {
        g_autofree char *row = setting->fallback
                                   ? g_strdup_printf("| `%s` | `%s` |", setting->name, setting->fallback)
                                   : g_strdup_printf("`%s`", setting->name);
        ck_assert_msg(strstr(manual, row), "docs/settings.md lacks %s", row);
    }
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, clear_environment, NULL);
    tcase_add_test(tests, flags_outrank_variables_which_outrank_the_file);
    tcase_add_test(tests, values_are_read_as_people_write_them);
    tcase_add_test(tests, a_wrong_value_names_its_setting);
    tcase_add_test(tests, variables_from_kubernetes_are_harmless_but_a_slip_is_not);
    tcase_add_test(tests, a_config_file_may_come_from_any_system);
    tcase_add_test(tests, a_wrong_config_file_is_told_its_line);
    tcase_add_test(tests, keys_are_taken_whole_and_never_printed);
    tcase_add_test(tests, the_printed_config_reads_back_as_itself);
    tcase_add_test(tests, the_example_file_and_the_manual_have_the_true_defaults);
}
