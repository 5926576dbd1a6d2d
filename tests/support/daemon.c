#include "tests/support/daemon.h"

#include <arpa/inet.h>
#include <check.h>
#include <errno.h>
#include <fcntl.h>
#include <glib.h>
#include <netinet/tcp.h>
#include <png.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MAX_WORDS = 64, MAX_HEAD_NBYTES = 8192, PAUSE_MICROSECONDS = 2000 };

/* Unlike ck_assert, costs nothing when it holds. Check refuses long messages, so texts are cut. */
#define REQUIRE(condition, ...) \
    do { \
        if (!(condition)) \
            ck_abort_msg(__VA_ARGS__); \
    } while (0)

static int scratch_file(void)
{
    int file = memfd_create("blendd-test", MFD_CLOEXEC);
    REQUIRE(file >= 0 && fcntl(file, F_SETFL, O_APPEND) == 0, "no scratch file: %s", strerror(errno));
    return file;
}

static char *contents(int file, size_t *nbytes)
{
    struct stat status;
    REQUIRE(fstat(file, &status) == 0, "%s", strerror(errno));
    char *text = calloc(1, (size_t)status.st_size + 1);
    REQUIRE(text && pread(file, text, (size_t)status.st_size, 0) == status.st_size, "cannot read the output");
    if (nbytes)
        *nbytes = (size_t)status.st_size;
    return text;
}

static pid_t spawn(const char *listen, const char *const *words, int output, int errors)
{
    const char *program = getenv("BLENDD");
    const char *all[MAX_WORDS] = {program ? program : "build/blendd", "--listen", listen};
    int count = listen ? 3 : 1;
    while (*words && count < MAX_WORDS - 1)
        all[count++] = *words++;
    all[count] = NULL;

    pid_t pid = fork();
    REQUIRE(pid >= 0, "fork: %s", strerror(errno));
    if (pid > 0)
        return pid;
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
    dup2(output, STDOUT_FILENO);
    dup2(errors, STDERR_FILENO);
    execv(all[0], (char *const *)all);
    _exit(127);
}

static struct sockaddr_in loopback(int port)
{
    return (struct sockaddr_in){
        .sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
}

static int try_to_connect(int port)
{
    int client = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    struct sockaddr_in address = loopback(port);
    setsockopt(client, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    if (connect(client, (struct sockaddr *)&address, sizeof address) == 0)
        return client;
    close(client);
    return -1;
}

/* A bound socket that never listens keeps the port from others, yet lets the daemon bind it too. */
static int hold_free_port(int *port)
{
    int holder = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    struct sockaddr_in address = loopback(0);
    setsockopt(holder, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int));
    REQUIRE(bind(holder, (struct sockaddr *)&address, sizeof address) == 0 &&
                getsockname(holder, (struct sockaddr *)&address, &(socklen_t){sizeof address}) == 0,
            "no free port: %s", strerror(errno));
    *port = ntohs(address.sin_port);
    return holder;
}

struct daemon daemon_start(const char *const *flags)
{
    return daemon_start_logging_to(-1, flags);
}

struct daemon daemon_start_logging_to(int log, const char *const *flags)
{
    struct daemon daemon = {.log = scratch_file()};
    int holder = hold_free_port(&daemon.port), client;
    char listen[32];
    snprintf(listen, sizeof listen, "127.0.0.1:%d", daemon.port);
    daemon.pid = spawn(listen, flags, daemon.log, log < 0 ? daemon.log : log);
    while ((client = try_to_connect(daemon.port)) < 0) {
        REQUIRE(waitpid(daemon.pid, NULL, WNOHANG) == 0, "it did not start: %.1500s", daemon_log(&daemon));
        usleep(PAUSE_MICROSECONDS);
    }
    close(client);
    close(holder);
    return daemon;
}

void daemon_wait(struct daemon *daemon)
{
    int status;
    REQUIRE(waitpid(daemon->pid, &status, 0) == daemon->pid, "waitpid: %s", strerror(errno));
    if (status != 0)
        fputs(daemon_log(daemon), stderr);
    ck_assert_msg(status == 0, "the daemon ended with wait status %#x; its log is above", status);
    close(daemon->log);
}

void daemon_stop(struct daemon *daemon)
{
    kill(daemon->pid, SIGTERM);
    daemon_wait(daemon);
}

char *daemon_log(const struct daemon *daemon)
{
    return contents(daemon->log, NULL);
}

double daemon_metric(const struct daemon *daemon, const char *series)
{
    struct response response = daemon_get(daemon, "/metrics", NULL);
    REQUIRE(response.status == 200, "/metrics answered %d", response.status);
    g_autofree char *start = g_strdup_printf("\n%s ", series);
    const char *found = strstr(response.body, start);
    double value = found ? strtod(found + strlen(start), NULL) : 0;
    response_free(&response);
    return value;
}

void daemon_await_metric(const struct daemon *daemon, const char *series, double value)
{
    while (daemon_metric(daemon, series) != value)
        usleep(PAUSE_MICROSECONDS);
}

int daemon_connect(const struct daemon *daemon)
{
    int client = try_to_connect(daemon->port);
    REQUIRE(client >= 0, "cannot connect; the log is: %.1500s", daemon_log(daemon));
    return client;
}

void send_bytes(int socket, const void *bytes, size_t nbytes)
{
    for (size_t done = 0; done < nbytes;) {
        ssize_t sent = send(socket, (const char *)bytes + done, nbytes - done, MSG_NOSIGNAL);
        REQUIRE(sent > 0, "send, after %zu bytes: %s", done, strerror(errno));
        done += (size_t)sent;
    }
}

void send_text(int socket, const char *text)
{
    send_bytes(socket, text, strlen(text));
}

void send_request(int socket, const char *method, const char *target, const char *headers, const void *body,
                  size_t nbytes)
{
    g_autoptr(GString) head = g_string_new(NULL);
    g_string_printf(head, "%s %s HTTP/1.1\r\n%s", method, target, headers ? headers : "");
    if (!strcasestr(head->str, "\nHost:"))
        g_string_append(head, "Host: localhost\r\n");
    if (body && !strcasestr(head->str, "\nContent-Length:") && !strcasestr(head->str, "\nTransfer-Encoding:"))
        g_string_append_printf(head, "Content-Length: %zu\r\n", nbytes);
    send_text(socket, g_string_append(head, "\r\n")->str);
    send_bytes(socket, body, nbytes);
}

/* Takes no byte past the head, so that the next response is left whole. */
static bool read_head(int socket, char head[MAX_HEAD_NBYTES])
{
    for (size_t length = 0;;) {
        ssize_t seen = recv(socket, head + length, MAX_HEAD_NBYTES - 1 - length, MSG_PEEK);
        if (seen <= 0)
            return false;
        const char *end = memmem(head, length + (size_t)seen, "\r\n\r\n", 4);
        size_t wanted = end ? (size_t)(end + 4 - head) - length : (size_t)seen;
        REQUIRE(recv(socket, head + length, wanted, MSG_WAITALL) == (ssize_t)wanted, "the head was cut");
        length += wanted;
        head[length] = '\0';
        if (end)
            return true;
    }
}

struct response read_response(int socket, const char *method)
{
    struct response response = {.head = g_malloc0(MAX_HEAD_NBYTES)};
    while (response.status < 200) {
        if (!read_head(socket, response.head)) {
            g_free(response.head);
            return (struct response){.head = g_malloc0(2), .body = g_strdup("")};
        }
        response.status = (int)strtol(response.head + strlen("HTTP/1.1 "), NULL, 10);
    }
    g_strdelimit(response.head, "\r", '\0');

    const char *length = response_header(&response, "Content-Length");
    if (length && strcmp(method, "HEAD") != 0 && response.status != 304)
        response.nbytes = strtoul(length, NULL, 10);
    response.body = g_malloc(response.nbytes + 1);
    response.body[response.nbytes] = '\0';
    for (size_t done = 0; done < response.nbytes;) {
        ssize_t got = recv(socket, response.body + done, response.nbytes - done, MSG_WAITALL);
        REQUIRE(got > 0, "the body ended after %zu of %zu bytes", done, response.nbytes);
        done += (size_t)got;
    }
    const char *type = response_header(&response, "Content-Type");
    if (response.nbytes && type && strstr(type, "json")) {
        response.json = json_loadb(response.body, response.nbytes, JSON_REJECT_DUPLICATES, NULL);
        REQUIRE(response.json, "not JSON: %.1500s", response.body);
    }
    return response;
}

struct response daemon_request(const struct daemon *daemon, const char *method, const char *target,
                               const char *headers, const void *body, size_t nbytes)
{
    int client = daemon_connect(daemon);
    send_request(client, method, target, headers, body, nbytes);
    struct response response = read_response(client, method);
    close(client);
    if (!response.status)
        fputs(daemon_log(daemon), stderr);
    REQUIRE(response.status, "no response to %s %.200s; the log is above", method, target);
    return response;
}

struct response daemon_get(const struct daemon *daemon, const char *target, const char *headers)
{
    return daemon_request(daemon, "GET", target, headers, NULL, 0);
}

struct response daemon_post(const struct daemon *daemon, const char *target, const char *text)
{
    return daemon_request(daemon, "POST", target, NULL, text, strlen(text));
}

const char *response_header(const struct response *response, const char *name)
{
    size_t length = strlen(name);
    /* Each line's "\r" has become its terminator, so the next line starts with "\n". */
    for (const char *line = response->head; line += strlen(line) + 1, *line == '\n';)
        if (strncasecmp(line + 1, name, length) == 0 && line[1 + length] == ':')
            return line + length + strlen("\n: ");
    return NULL;
}

const char *response_text(const struct response *response, const char *key)
{
    const char *text = json_string_value(json_object_get(response->json, key));
    return text ? text : "";
}

void response_free(struct response *response)
{
    json_decref(response->json);
    g_free(response->head);
    g_free(response->body);
    *response = (struct response){0};
}

static void require_status(const struct response *response, int status)
{
    REQUIRE(response->status == status, "status %d, not %d: %.1500s", response->status, status,
            response->json ? response->body : "");
}

void expect_status(struct response response, int status)
{
    require_status(&response, status);
    response_free(&response);
}

void expect_problem(struct response response, int status, const char *words)
{
    require_status(&response, status);
    ck_assert_pstr_eq(response_header(&response, "Content-Type"), "application/problem+json");
    ck_assert_pstr_eq(response_header(&response, "Cache-Control"), "no-store");
    ck_assert_int_eq(json_integer_value(json_object_get(response.json, "status")), status);
    REQUIRE(*response_text(&response, "title") && *response_text(&response, "detail") &&
                *response_text(&response, "code") && strstr(response.body, words),
            "wanted a problem with %s: %.1500s", words, response.body);
    response_free(&response);
}

uint8_t *response_pixels(const struct response *response, int *width, int *height)
{
    require_status(response, 200);
    png_image image = {.version = PNG_IMAGE_VERSION};
    REQUIRE(png_image_begin_read_from_memory(&image, response->body, response->nbytes), "%s", image.message);
    image.format = PNG_FORMAT_RGBA;
    image.flags |= PNG_IMAGE_FLAG_16BIT_sRGB;
    uint8_t *pixels = malloc((size_t)image.width * image.height * 4);
    REQUIRE(pixels && png_image_finish_read(&image, NULL, pixels, 0, NULL), "%s", image.message);
    *width = (int)image.width;
    *height = (int)image.height;
    return pixels;
}

struct run blendd_run(const char *const *words)
{
    int output = scratch_file(), errors = scratch_file(), status;
    pid_t pid = spawn(NULL, words, output, errors);
    REQUIRE(waitpid(pid, &status, 0) == pid, "waitpid: %s", strerror(errno));
    struct run run = {.status = WEXITSTATUS(status), .errors = contents(errors, NULL)};
    run.output = contents(output, &run.output_nbytes);
    close(output);
    close(errors);
    /* A sanitizer's exit status can pass for that of an expected failure. */
    REQUIRE(WIFEXITED(status) && !strstr(run.errors, "Sanitizer") && !strstr(run.errors, "runtime error:"),
            "it crashed: %.1500s", run.errors);
    return run;
}

void run_free(struct run *run)
{
    free(run->output);
    free(run->errors);
}

double daemon_mebibytes(const struct daemon *daemon, const char *name)
{
    g_autofree char *path = g_strdup_printf("/proc/%d/status", daemon->pid), *status = NULL;
    const char *line = g_file_get_contents(path, &status, NULL, NULL) ? strstr(status, name) : NULL;
    ck_assert_ptr_nonnull(line);
    return g_ascii_strtod(line + strlen(name), NULL) / 1024;
}
