/*
 * The real program, which $BLENDD names, on a free loopback port. Whatever goes wrong here fails the test.
 * The daemon inherits the test's environment, and cannot outlive the thread that started it.
 */
#pragma once

#include <jansson.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

struct daemon {
    pid_t pid;
    int port;
    int log; /* A file that has its standard error. */
};

/* DAEMON_START("--threads", "1"), or DAEMON_START(NULL). Returns once it takes connections. */
#define DAEMON_START(...) daemon_start((const char *const[]){__VA_ARGS__, NULL})
struct daemon daemon_start(const char *const *flags);

/* The same, with `log` as its standard error, unless that is -1. */
struct daemon daemon_start_logging_to(int log, const char *const *flags);

/* Sends SIGTERM and requires an exit status of 0, so that a sanitizer's report fails the test. */
void daemon_stop(struct daemon *daemon);

/* The same for a daemon that the test has signalled itself. */
void daemon_wait(struct daemon *daemon);

/* Everything logged so far; to be freed. */
char *daemon_log(const struct daemon *daemon);

/* The value of a series, as in `blendd_requests_total{...}`; 0 if there is none. */
double daemon_metric(const struct daemon *daemon, const char *series);
void daemon_await_metric(const struct daemon *daemon, const char *series, double value);

/* A line of /proc/PID/status, such as "VmHWM:". */
double daemon_mebibytes(const struct daemon *daemon, const char *name);

struct response {
    int status; /* 0 if the connection ended instead. */
    char *head; /* The header lines, each with a terminator. */
    char *body; /* With a terminator that `nbytes` leaves out. */
    size_t nbytes;
    json_t *json; /* The body, if its type is JSON. */
};

/* Each of these uses a connection of its own. `headers` is NULL, or lines that each end in "\r\n". */
struct response daemon_request(const struct daemon *daemon, const char *method, const char *target,
                               const char *headers, const void *body, size_t nbytes);
struct response daemon_get(const struct daemon *daemon, const char *target, const char *headers);
struct response daemon_post(const struct daemon *daemon, const char *target, const char *text);

/* For tests of the connection itself. Host and Content-Length are added unless `headers` has them. */
int daemon_connect(const struct daemon *daemon);
void send_request(int socket, const char *method, const char *target, const char *headers, const void *body,
                  size_t nbytes);
void send_bytes(int socket, const void *bytes, size_t nbytes);
void send_text(int socket, const char *text);
/* Skips interim responses. `method` is that of the request. */
struct response read_response(int socket, const char *method);

/* NULL if absent. */
const char *response_header(const struct response *response, const char *name);

/* A string member of a JSON body; "" if absent. */
const char *response_text(const struct response *response, const char *key);

void response_free(struct response *response);

/* Both free the response. A problem must be well formed, and have `words` somewhere in its body. */
void expect_status(struct response response, int status);
void expect_problem(struct response response, int status, const char *words);

/* Requires a 200 with a PNG, and returns its straight 8-bit RGBA, to be freed. */
uint8_t *response_pixels(const struct response *response, int *width, int *height);

struct run {
    int status;            /* The exit status. */
    char *output, *errors; /* Standard output and error, each with a terminator. */
    size_t output_nbytes;
};

/* Runs the program to its end, with no input: BLENDD_RUN("--version"). */
#define BLENDD_RUN(...) blendd_run((const char *const[]){__VA_ARGS__, NULL})
struct run blendd_run(const char *const *words);
void run_free(struct run *run);
