#include "tests/support/site.h"

#include <arpa/inet.h>
#include <check.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <unistd.h>

enum { MAX_HITS = 256, MAX_PAGES = 32, REQUEST_NBYTES = 2048 };

struct site {
    int listener, port;
    pthread_t thread;
    pthread_barrier_t meeting;
    GStringChunk *urls;
    atomic_bool is_released;

    pthread_mutex_t lock;
    struct site_page {
        char *request_line;
        GString *response;
        enum site_manner manner;
    } pages[MAX_PAGES];
    struct visit {
        struct site *site;
        int socket;
        pthread_t thread;
    } visits[MAX_HITS];
    int page_count, hits;
    char latest[REQUEST_NBYTES];
};

/* A page's response is never changed: a later page for the same path hides it. */
static const struct site_page *note_request(struct site *site, const char request[REQUEST_NBYTES])
{
    pthread_mutex_lock(&site->lock);
    memcpy(site->latest, request, REQUEST_NBYTES);
    const struct site_page *page = &site->pages[site->page_count - 1];
    while (page > site->pages && !g_str_has_prefix(request, page->request_line))
        page--;
    pthread_mutex_unlock(&site->lock);
    return page;
}

static void *answer(void *context)
{
    struct visit *visit = context;
    char request[REQUEST_NBYTES] = "";
    for (ssize_t length = 0, count = 1; count > 0 && !strstr(request, "\r\n\r\n"); length += count)
        count = read(visit->socket, request + length, sizeof request - 1 - (size_t)length);

    const struct site_page *page = note_request(visit->site, request);
    if (page->manner == SITE_MEETING)
        pthread_barrier_wait(&visit->site->meeting);
    while (page->manner == SITE_HELD && !visit->site->is_released)
        usleep(1000);
    send(visit->socket, page->response->str, page->response->len, MSG_NOSIGNAL);
    while (page->manner == SITE_STALLING && read(visit->socket, request, sizeof request) > 0)
        continue;
    close(visit->socket);
    return NULL;
}

static void *listen_for_visits(void *context)
{
    struct site *site = context;
    for (int socket;
         site_hits(site) < MAX_HITS && (socket = accept4(site->listener, NULL, NULL, SOCK_CLOEXEC)) >= 0;) {
        pthread_mutex_lock(&site->lock);
        struct visit *visit = &site->visits[site->hits++];
        *visit = (struct visit){.site = site, .socket = socket};
        pthread_create(&visit->thread, NULL, answer, visit);
        pthread_mutex_unlock(&site->lock);
    }
    return NULL;
}

struct site *site_start(void)
{
    struct site *site = g_new0(struct site, 1);
    site->listener = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    ck_assert(bind(site->listener, (struct sockaddr *)&address, sizeof address) == 0 &&
              listen(site->listener, MAX_HITS) == 0 &&
              getsockname(site->listener, (struct sockaddr *)&address, &(socklen_t){sizeof address}) == 0);
    site->port = ntohs(address.sin_port);
    site->urls = g_string_chunk_new(256);
    pthread_mutex_init(&site->lock, NULL);
    pthread_barrier_init(&site->meeting, NULL, 2);
    site_serve(site, "", "404 Not Found", NULL, SITE_PROMPT);
    ck_assert_int_eq(pthread_create(&site->thread, NULL, listen_for_visits, site), 0);
    return site;
}

void site_stop(struct site *site)
{
    site_release(site);
    shutdown(site->listener, SHUT_RDWR);
    pthread_join(site->thread, NULL);
    close(site->listener);
    for (int i = 0; i < site->hits; i++)
        pthread_join(site->visits[i].thread, NULL);
    for (int i = 0; i < site->page_count; i++) {
        g_free(site->pages[i].request_line);
        g_string_free(site->pages[i].response, TRUE);
    }
    g_string_chunk_free(site->urls);
    g_free(site);
}

const char *site_url(struct site *site, const char *path)
{
    g_autofree char *url = g_strdup_printf("http://127.0.0.1:%d%s", site->port, path);
    return g_string_chunk_insert(site->urls, url);
}

void site_serve(struct site *site, const char *path, const char *head, const GString *body,
                enum site_manner manner)
{
    GString *response = g_string_new("");
    g_string_printf(response, "HTTP/1.1 %s\r\nConnection: close\r\n", head);
    if (body && manner != SITE_STALLING && manner != SITE_UNFRAMED && !strstr(head, "Content-Length"))
        g_string_append_printf(response, "Content-Length: %zu\r\n", body->len);
    g_string_append(response, "\r\n");
    if (body)
        g_string_append_len(response, body->str, (gssize)body->len);
    pthread_mutex_lock(&site->lock);
    ck_assert_int_lt(site->page_count, MAX_PAGES);
    site->pages[site->page_count++] = (struct site_page){g_strdup_printf("GET %s ", path), response, manner};
    pthread_mutex_unlock(&site->lock);
}

void site_release(struct site *site)
{
    site->is_released = true;
}

int site_hits(struct site *site)
{
    pthread_mutex_lock(&site->lock);
    int hits = site->hits;
    pthread_mutex_unlock(&site->lock);
    return hits;
}

bool site_heard(struct site *site, const char *text)
{
    pthread_mutex_lock(&site->lock);
    bool heard = strstr(site->latest, text);
    pthread_mutex_unlock(&site->lock);
    return heard;
}
