/* The real daemon, with the misbehaving helper of rogue.c. */
#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <netinet/in.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "tests/support/daemon.h"
#include "tests/support/processes.h"
#include "tests/support/scratch.h"
#include "tests/support/suite.h"

#define SOLID_GREEN 0x00ff00ffu

static void use_rogue(void)
{
    g_autofree char *folder = g_path_get_dirname(g_getenv("BLENDD"));
    g_autofree char *program = g_build_filename(folder, "rogue/blendd", NULL);
    g_setenv("BLENDD", program, true);
}

static int send_order(const struct daemon *server, const char *order)
{
    g_autoptr(GString) file = g_string_append(g_string_new_len((char[18]){"BM"}, 18), order);
    g_autofree char *base64 = g_base64_encode((uint8_t *)file->str, file->len);
    g_autofree char *scene = g_strdup_printf("{\"layers\": [{\"image\": \"%s\"}]}", base64);
    int socket = daemon_connect(server);
    send_request(socket, "POST", "/v1/composite", "Authorization: Bearer swordfish-and-chips\r\n", scene,
                 strlen(scene));
    return socket;
}

static struct response answer_on(int socket)
{
    struct response response = read_response(socket, "POST");
    close(socket);
    return response;
}

static struct response obeying(const struct daemon *server, const char *order)
{
    return answer_on(send_order(server, order));
}

static void expect_stopped(const struct daemon *server, const char *order)
{
    struct response response = obeying(server, order);
    ck_assert_msg(response.status == 200, "%s: %s", order, response.body);
    ck_assert_msg(first_pixel_of_png(response.body, response.nbytes) == SOLID_GREEN, "%s worked", order);
    response_free(&response);
}

static void expect_to_work_unconfined(const char *order)
{
    g_autofree char *program = g_strconcat(g_getenv("BLENDD"), "-helper-plain", NULL);
    int status = -1;
    g_spawn_sync(NULL, (char **)(const char *[]){program, "unconfined", order, NULL}, NULL, 0, NULL, NULL,
                 NULL, NULL, &status, NULL);
    ck_assert_msg(status == 0, "%s proves nothing", order);
}

static int listen_on_loopback(int *port)
{
    struct sockaddr_in address = {AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    int listener = socket(AF_INET, SOCK_STREAM, 0);
    ck_assert(bind(listener, (struct sockaddr *)&address, sizeof address) == 0 && listen(listener, 4) == 0 &&
              getsockname(listener, (struct sockaddr *)&address, &(socklen_t){sizeof address}) == 0);
    *port = ntohs(address.sin_port);
    return listener;
}

START_TEST(a_decoder_reaches_no_file_socket_process_or_more_memory)
{
    scratch_write_text("script", "#!/bin/sh\n");
    const char *path = scratch_path("script");
    chmod(path, 0700);
    int port, listener = listen_on_loopback(&port);
    struct daemon server = DAEMON_START(NULL);
    g_autofree char *all =
        g_strdup_printf("read %s\nstat %s\nwrite %s\nexecute %s\nconnect %d\nsignal %d\nfork \nmap ", path,
                        path, path, path, port, server.pid);
    g_auto(GStrv) orders = g_strsplit(all, "\n", 0);
    for (char **order = orders; *order; order++) {
        expect_stopped(&server, *order);
        expect_to_work_unconfined(*order);
    }
    daemon_stop(&server);
    close(listener);
}
END_TEST

START_TEST(a_decoder_sees_no_key_and_no_other_request)
{
    g_setenv("BLENDD_API_KEY", "swordfish-and-chips", true);
    expect_to_work_unconfined("find hsifdrows");
    struct daemon server = DAEMON_START("--threads", "2");
    expect_stopped(&server, "an earlier request's swordfish");
    pid_t zygote = await_child_of(server.pid);
    int waiting = send_order(&server, "early hang with a swordfish");
    await_job_of(zygote);
    expect_stopped(&server, "find hsifdrows");
    close(waiting);
    daemon_stop(&server);
}
END_TEST

START_TEST(a_decoder_that_fails_or_lies_costs_only_its_request)
{
    static const struct {
        const char *order;
        int status;
        const char *words;
    } cases[] = {
        {"crash", 422, "BMP decoder crashed"},   {"early crash", 422, "/layers/0/image"},
        {"allocate", 422, "needs more than"},    {"early allocate", 422, "needs more than"},
        {"claim width -1", 422, "impossible"},   {"claim profile", 422, "impossible"},
        {"claim width 2147483647", 413, "max-"}, {"claim heap", 413, "memory"},
    };
    struct daemon server = DAEMON_START("--memory", "256M");
    for (int i = 0; i < COUNT_OF(cases); i++)
        expect_problem(obeying(&server, cases[i].order), cases[i].status, cases[i].words);
    expect_problem(
        daemon_post(&server, "/v1/composite",
                    "{\"layers\": [{\"qr\": \"a\", \"width\": 29}], \"output\": {\"format\": \"avif\"}}"),
        422, "impossible");
    expect_problem(daemon_post(&server, "/v1/composite",
                               "{\"layers\": [{\"image\": {\"svg\": \"<svg viewBox='0 0 9 9'/>\"}}]}"),
                   422, "impossible");
    expect_stopped(&server, "claim pixels");
    expect_stopped(&server, "early nibble");
    expect_stopped(&server, "nan");
    ck_assert_int_eq(descriptor_count(server.pid, "memfd:blendd-job"), 0);
    daemon_stop(&server);
}
END_TEST

START_TEST(a_decoder_is_killed_at_the_deadline)
{
    struct daemon server = DAEMON_START("--timeout", "300ms");
    expect_problem(obeying(&server, _i ? "early hang" : "hang"), 504, "timeout");
    pid_t child = job_of(await_child_of(server.pid));
    if (child)
        await_death(child);
    daemon_stop(&server);
}
END_TEST

START_TEST(a_decoder_holds_a_reservation_and_is_killed_when_its_client_leaves)
{
    struct daemon server = DAEMON_START("--timeout", "1h");
    int socket = send_order(&server, "hang");
    while (daemon_metric(&server, "blendd_memory_reserved_bytes") < 16 << 20)
        usleep(2000);
    pid_t child = await_job_of(await_child_of(server.pid));
    setsockopt(socket, SOL_SOCKET, SO_LINGER, &(struct linger){1, 0}, sizeof(struct linger));
    close(socket);
    await_death(child);
    daemon_await_metric(&server, "blendd_memory_reserved_bytes", 0);
    daemon_stop(&server);
}
END_TEST

START_TEST(describing_waits_for_room_in_the_budget)
{
    enum { COUNT = 8, EACH_NBYTES = 12 << 20 };
    struct daemon server = DAEMON_START("--timeout", "1h", "--threads", "16", "--memory", "64M");
    int sockets[COUNT];
    for (int i = 0; i < COUNT; i++)
        sockets[i] = send_order(&server, "early hang");
    while (daemon_metric(&server, "blendd_memory_reserved_bytes") < 3 * EACH_NBYTES)
        usleep(2000);
    pid_t zygote = await_child_of(server.pid);
    await_job_of(zygote);
    usleep(200000);
    g_autoptr(GArray) jobs = children_of(zygote, JOB_NAME);
    ck_assert_int_le(jobs->len, (64 << 20) / EACH_NBYTES);
    for (int i = 0; i < COUNT; i++) {
        setsockopt(sockets[i], SOL_SOCKET, SO_LINGER, &(struct linger){1, 0}, sizeof(struct linger));
        close(sockets[i]);
    }
    daemon_await_metric(&server, "blendd_memory_reserved_bytes", 0);
    daemon_stop(&server);
}
END_TEST

START_TEST(the_helper_starts_when_needed_comes_back_and_ends_with_the_daemon)
{
    struct daemon server = DAEMON_START(NULL);
    expect_status(daemon_post(&server, "/v1/composite", "{\"layers\": [{\"qr\": \"a\", \"width\": 29}]}"),
                  200);
    ck_assert_int_eq(child_of(server.pid), 0);

    int socket = send_order(&server, "early hang");
    pid_t zygote = await_child_of(server.pid), child = await_job_of(zygote);
    kill(zygote, SIGKILL);
    await_death(child);
    pid_t second;
    while ((second = await_child_of(server.pid)) == zygote)
        usleep(2000);
    kill(await_job_of(second), SIGKILL);
    expect_problem(answer_on(socket), 422, "crashed");

    expect_stopped(&server, "nothing");
    daemon_stop(&server);
    await_death(second);
}
END_TEST

/* The test's own process takes a filter, which the daemon inherits, under which no other can be added. */
START_TEST(formats_are_refused_where_the_helper_cannot_confine_itself)
{
    struct sock_filter rules[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_prctl, 0, 3),
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, args)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, PR_SET_SECCOMP, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EINVAL),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };
    ck_assert(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
              prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){COUNT_OF(rules), rules}) == 0);
    struct daemon server = DAEMON_START(NULL);
    expect_problem(obeying(&server, "early crash"), 415, "confine");
    daemon_stop(&server);
}
END_TEST

void add_tests(TCase *tests)
{
    use_rogue();
    tcase_add_checked_fixture(tests, scratch_create, scratch_remove);
    tcase_add_test(tests, a_decoder_reaches_no_file_socket_process_or_more_memory);
    tcase_add_test(tests, a_decoder_sees_no_key_and_no_other_request);
    tcase_add_test(tests, a_decoder_that_fails_or_lies_costs_only_its_request);
    tcase_add_loop_test(tests, a_decoder_is_killed_at_the_deadline, 0, 2);
    tcase_add_test(tests, a_decoder_holds_a_reservation_and_is_killed_when_its_client_leaves);
    tcase_add_test(tests, describing_waits_for_room_in_the_budget);
    tcase_add_test(tests, the_helper_starts_when_needed_comes_back_and_ends_with_the_daemon);
    tcase_add_test(tests, formats_are_refused_where_the_helper_cannot_confine_itself);
}
