#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include "server/source/files.h"
#include "server/source/sources.h"
#include "tests/support/scratch.h"
#include "tests/support/suite.h"

static struct folder folder;
static struct shared_quota shared;
static const struct deadline never;

static void set_up(void)
{
    scratch_create();
    scratch_write_text("assets/ui/a.png", "inside");
    scratch_write_text("assets/.secret", "hidden");
    scratch_write_text("assets/.git/config", "hidden");
    scratch_write_text("assets-private/b.png", "outside");
    folder = (struct folder){(char *)scratch_path("assets"), "asset", cache_create(1 << 20)};
}

static void tear_down(void)
{
    cache_free(folder.cache);
    scratch_remove();
}

struct outcome {
    enum status status;
    char text[16];
    size_t held_nbytes;
};

static struct outcome read_file(const char *path)
{
    struct quota quota = {.shared = &shared, .max_nbytes = 100};
    struct held_blob content;
    struct error error;
    struct outcome outcome = {0};
    if (folder_read_file(&folder, path, &quota, &never, &content, &(struct file_identity){0}, &error))
        memcpy(outcome.text, content.blob->bytes, MIN(content.blob->nbytes, sizeof outcome.text - 1));
    else
        outcome.status = error.status;
    outcome.held_nbytes = quota.held_nbytes;
    blob_let_go(&content);
    quota_release(&quota, quota.held_nbytes);
    return outcome;
}

static void expect_text(const char *path, const char *text)
{
    struct outcome outcome = read_file(path);
    ck_assert_msg(strcmp(outcome.text, text) == 0, "%s: status %d, \"%s\"", path, outcome.status,
                  outcome.text);
}

static const struct {
    const char *path;
    enum status status;
} paths[] = {
    {"ui/a.png", STATUS_OK},
    {"./ui//./a.png", STATUS_OK},
    {"ui/near.png", STATUS_OK},
    {"round-trip.png", STATUS_OK},
    {"absolute.png", STATUS_OK},
    {"self/self/icons/a.png", STATUS_OK},
    {"../assets-private/b.png", STATUS_FORBIDDEN},
    {"ui/../ui/a.png", STATUS_FORBIDDEN},
    {"/ui/a.png", STATUS_FORBIDDEN},
    {"out.png", STATUS_FORBIDDEN},
    {"out/b.png", STATUS_FORBIDDEN},
    {"out/absent.png", STATUS_FORBIDDEN},
    {".secret", STATUS_NOT_FOUND},
    {".git/config", STATUS_NOT_FOUND},
    {"secret.png", STATUS_NOT_FOUND},
    {"git/config", STATUS_NOT_FOUND},
    {"config.png", STATUS_NOT_FOUND},
    {"private/a.png", STATUS_NOT_FOUND},
    {"loop.png", STATUS_NOT_FOUND},
    {"dangling.png", STATUS_NOT_FOUND},
    {"fifo.png", STATUS_NOT_FOUND},
    {"fifo.png/a", STATUS_NOT_FOUND},
    {"ui", STATUS_NOT_FOUND},
    {"ui/a.png/b", STATUS_NOT_FOUND},
    {"", STATUS_NOT_FOUND},
};

static void add_odd_entries(void)
{
    scratch_link("assets/ui/near.png", "a.png");
    scratch_link("assets/round-trip.png", "../assets/ui/a.png");
    scratch_link("assets/absolute.png", scratch_path("assets/ui/a.png"));
    scratch_link("assets/icons", "ui/");
    scratch_link("assets/self", ".");
    scratch_link("assets/out.png", "../assets-private/b.png");
    scratch_link("assets/out", scratch_path("assets-private"));
    scratch_link("assets/secret.png", ".secret");
    scratch_link("assets/git", ".git");
    scratch_link("assets/config.png", "git/config");
    scratch_write_text("assets/ui/..private/a.png", "hidden");
    scratch_link("assets/private", "ui/..private");
    scratch_link("assets/loop.png", "loop.png");
    scratch_link("assets/dangling.png", "absent.png");
    ck_assert_int_eq(mkfifo(scratch_path("assets/fifo.png"), 0644), 0);
}

START_TEST(only_visible_regular_files_inside_the_folder_are_read)
{
    add_odd_entries();
    for (int i = 0; i < COUNT_OF(paths); i++) {
        ck_assert_msg(read_file(paths[i].path).status == paths[i].status, "%s", paths[i].path);
        expect_text(paths[i].path, paths[i].status == STATUS_OK ? "inside" : "");
    }
}
END_TEST

START_TEST(a_name_of_any_length_is_merely_not_found)
{
    static const size_t lengths[] = {NAME_MAX, NAME_MAX + 1, PATH_MAX - 1, PATH_MAX, 100000};
    for (int i = 0; i < COUNT_OF(lengths); i++) {
        g_autofree char *name = g_strnfill(lengths[i], 'a');
        ck_assert_int_eq(read_file(name).status, STATUS_NOT_FOUND);
    }
}
END_TEST

START_TEST(a_config_map_volume_is_read_and_its_update_shows_at_once)
{
    scratch_write_text("assets/..2030_01/logo.png", "first");
    scratch_write_text("assets/..2030_02/logo.png", "other");
    scratch_link("assets/..data", "..2030_01");
    scratch_link("assets/logo.png", "..data/logo.png");
    scratch_await_settled("assets/..2030_02/logo.png");
    expect_text("logo.png", "first");
    scratch_link("assets/..data", "..2030_02");
    expect_text("logo.png", "other");
    ck_assert_int_eq(read_file("..data/logo.png").status, STATUS_NOT_FOUND);
}
END_TEST

START_TEST(a_folder_that_is_replaced_whole_shows_at_once)
{
    scratch_link("current", "assets/ui");
    folder.path = (char *)scratch_path("current");
    expect_text("a.png", "inside");
    scratch_write_text("next/a.png", "next");
    scratch_link("current", "next");
    expect_text("a.png", "next");
}
END_TEST

static atomic_bool swapping;

static void *swap_names(void *names)
{
    const char **pair = names;
    while (swapping)
        if (rename(pair[0], pair[2]) || rename(pair[1], pair[0]) || rename(pair[2], pair[1]))
            break;
    return NULL;
}

START_TEST(a_name_that_turns_into_a_link_meanwhile_never_leads_outside)
{
    scratch_write_text("assets-private/a.png", "outside");
    scratch_link("assets/rival", scratch_path(_i ? "assets-private" : "assets-private/a.png"));
    const char *names[] = {scratch_path(_i ? "assets/ui" : "assets/ui/a.png"), scratch_path("assets/rival"),
                           scratch_path("aside")};
    pthread_t swapper;
    swapping = true;
    pthread_create(&swapper, NULL, swap_names, (void *)names);
    int escapes = 0;
    for (int i = 0; i < 2000; i++)
        escapes += strcmp(read_file("ui/a.png").text, "outside") == 0;
    swapping = false;
    pthread_join(swapper, NULL);
    ck_assert_int_eq(escapes, 0);
}
END_TEST

START_TEST(a_settled_file_is_read_once_and_a_rewrite_of_the_same_size_and_time_shows)
{
    scratch_await_settled("assets/ui/a.png");
    ck_assert_uint_eq(read_file("ui/a.png").held_nbytes, 0);
    expect_text("ui/a.png", "inside");
    ck_assert_uint_eq(cache_usage(folder.cache).hits, 1);

    struct stat old;
    const char *path = scratch_path("assets/ui/a.png");
    ck_assert_int_eq(stat(path, &old), 0);
    for (int i = 0; i < 100; i++) {
        char text[16];
        snprintf(text, sizeof text, "%06d", i);
        scratch_write_text("assets/ui/a.png", text);
        ck_assert_int_eq(utimensat(AT_FDCWD, path, (struct timespec[]){old.st_atim, old.st_mtim}, 0), 0);
        expect_text("ui/a.png", text);
    }
}
END_TEST

START_TEST(a_file_settles_only_after_its_file_systems_tick)
{
    struct stat fine = {.st_mtim = {1000, 5}, .st_ctim = {1000, 5}};
    struct stat coarse = {.st_mtim = {1000, 0}, .st_ctim = {1000, 0}};
    struct stat dated_ahead = {.st_mtim = {9000, 0}, .st_ctim = {1000, 5}};
    ck_assert(!file_has_settled(&fine, (struct timespec){1000, 10000000}));
    ck_assert(!file_has_settled(&fine, (struct timespec){900, 0}));
    ck_assert(file_has_settled(&fine, (struct timespec){1001, 0}));
    ck_assert(!file_has_settled(&coarse, (struct timespec){1002, 0}));
    ck_assert(file_has_settled(&coarse, (struct timespec){1003, 0}));
    ck_assert(file_has_settled(&dated_ahead, (struct timespec){1001, 0}));
}
END_TEST

START_TEST(files_are_held_to_the_quotas)
{
    scratch_write("assets/large.png", (char[101]){0}, 101);
    ck_assert_int_eq(read_file("large.png").status, STATUS_OVER_LIMIT);

    g_clear_pointer(&folder.cache, cache_free);
    shared.max_nbytes = 4;
    ck_assert_uint_eq(read_file("ui/a.png").held_nbytes, strlen("inside"));
    shared.held_nbytes = 1;
    ck_assert_int_eq(read_file("ui/a.png").status, STATUS_OVERLOADED);
    ck_assert_uint_eq(shared.held_nbytes, 1);
}
END_TEST

static bool note_listed(void *seen, const struct listed *listed, struct error *error)
{
    (void)error;
    g_string_append_printf(seen, "%s%s ", listed->path, listed->is_folder ? "/" : "");
    return true;
}

/* Returns the paths, with a slash after each folder's, and leaves the cursor in page->next. */
static GString *list(struct page *page)
{
    struct error error;
    GString *seen = page->context = g_string_new("");
    page->visit = note_listed;
    struct sources *sources =
        sources_create(&(struct source_options){.assets = folder.path, .cache = folder.cache}, &error);
    struct loading *loading = loading_create_listing(sources, page, &never, &error);
    enum loading_state state = loading ? LOADING_NEEDS_FETCH : LOADING_FAILED;
    while (state == LOADING_NEEDS_FETCH)
        state = loading_advance(loading, &error);
    ck_assert_msg(state == LOADING_DONE, "%s", error.detail);
    loading_free(loading);
    sources_free(sources);
    return seen;
}

static void expect_page(const char *directory, const char *after, int limit, const char *wanted)
{
    struct page page = {.directory = directory, .after = after, .limit = limit};
    g_autoptr(GString) seen = list(&page);
    ck_assert_str_eq(g_string_append(seen, page.next[0] ? "..." : "")->str, wanted);
}

/* Whatever the size of the pages. */
static void expect_found(const char *directory, const char *search, const char *wanted)
{
    for (int limit = 1; limit <= 4; limit++) {
        g_autoptr(GString) all = g_string_new("");
        struct page page = {.directory = directory, .search = search, .limit = limit};
        do {
            g_autofree char *after = g_strdup(page.next);
            page.after = after;
            g_autoptr(GString) seen = list(&page);
            g_string_append(all, seen->str);
        } while (page.next[0]);
        ck_assert_str_eq(all->str, wanted);
    }
}

START_TEST(a_search_finds_each_image_once_in_any_letter_case)
{
    static const char *const names[] = {"fx/Deep/Spark.PNG", "fx/Deep.spark.png", "fx/spark.png.meta",
                                        "fx/.spark.png",     "fx-old/spark.jpg",  "sparks/a.webp",
                                        "sparks/b.gif",      "spark.png/notes",   "fx/CAFE\u0301.png"};
    for (int i = 0; i < COUNT_OF(names); i++) {
        g_autofree char *name = g_strconcat("assets/", names[i], NULL);
        scratch_write_text(name, "");
    }
    add_odd_entries();
    expect_found("", "sPARK",
                 "fx/Deep/Spark.PNG fx/Deep.spark.png fx-old/spark.jpg sparks/a.webp sparks/b.gif ");
    expect_found("fx", "p/s", "fx/Deep/Spark.PNG ");
    expect_found("", "café", "fx/CAFE\u0301.png ");
    expect_found("icons", "", "icons/a.png icons/near.png ");

    struct page page = {.directory = "fx", .after = "fx/D", .only_images = true, .limit = 9};
    g_autoptr(GString) seen = list(&page);
    ck_assert_str_eq(seen->str, "fx/Deep/ fx/Deep.spark.png ");
}
END_TEST

START_TEST(a_listing_has_only_what_can_be_served)
{
    add_odd_entries();
    scratch_write_text("assets/latin-\xe9.png", "");
    expect_page("", "", 100, "absolute.png icons/ round-trip.png self/ ui/ ");
    expect_page("icons/", "", 2, "icons/a.png icons/near.png ");
    expect_page("ui", "a", 1, "ui/a.png ...");
    expect_page("ui", "z", 1, "");
}
END_TEST

START_TEST(pages_follow_on_from_any_name_and_show_a_new_file_at_once)
{
    char name[64], wanted[64];
    for (int i = 0; i < 40; i += 2) {
        snprintf(name, sizeof name, "assets/many/%02d%.*s", i, i % 7, "xxxxxxx");
        scratch_write_text(name, "");
    }
    scratch_await_settled("assets/many");
    for (int i = 0; i < 38; i++) {
        int next = i + 2 - i % 2;
        snprintf(name, sizeof name, "many/%02d%.*s", i, i % 7, "xxxxxxx");
        snprintf(wanted, sizeof wanted, "many/%02d%.*s %s", next, next % 7, "xxxxxxx",
                 next < 38 ? "..." : "");
        expect_page("many", name, 1, wanted);
    }
    ck_assert_uint_eq(cache_usage(folder.cache).misses, 1);
    scratch_write_text("assets/many/99", "");
    expect_page("many", "many/39", 5, "many/99 ");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, set_up, tear_down);
    tcase_add_test(tests, only_visible_regular_files_inside_the_folder_are_read);
    tcase_add_test(tests, a_name_of_any_length_is_merely_not_found);
    tcase_add_test(tests, a_config_map_volume_is_read_and_its_update_shows_at_once);
    tcase_add_test(tests, a_folder_that_is_replaced_whole_shows_at_once);
    tcase_add_loop_test(tests, a_name_that_turns_into_a_link_meanwhile_never_leads_outside, 0, 2);
    tcase_add_test(tests, a_settled_file_is_read_once_and_a_rewrite_of_the_same_size_and_time_shows);
    tcase_add_test(tests, a_file_settles_only_after_its_file_systems_tick);
    tcase_add_test(tests, files_are_held_to_the_quotas);
    tcase_add_test(tests, a_search_finds_each_image_once_in_any_letter_case);
    tcase_add_test(tests, a_listing_has_only_what_can_be_served);
    tcase_add_test(tests, pages_follow_on_from_any_name_and_show_a_new_file_at_once);
}
