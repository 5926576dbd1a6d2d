#include "tests/load/origin.h"

#include <microhttpd.h>
#include <netinet/in.h>

#include "tests/support/image_files.h"
#include "tests/support/suite.h"

static enum MHD_Result answer(void *unused, struct MHD_Connection *connection, const char *path,
                              const char *method, const char *version, const char *bytes, size_t *nbytes,
                              void **context)
{
    (void)unused, (void)method, (void)version, (void)bytes, (void)nbytes;
    /* An answer to the first call would close the connection. */
    if (!*context) {
        *context = connection;
        return MHD_YES;
    }
    bool kept = g_str_has_prefix(path, "/kept/"), found = kept || g_str_has_prefix(path, "/uncached/");
    int number = found ? (int)g_ascii_strtoll(strrchr(path, '/') + 1, NULL, 10) : 0;
    struct picture picture = image_shaded(40 + number % 200, 30, 2);
    g_autoptr(GString) file = image_encode(&picture, (struct file_options){FORMAT_PNG, .depth = 8});
    image_free(&picture);

    struct MHD_Response *response =
        MHD_create_response_from_buffer(found ? file->len : 0, file->str, MHD_RESPMEM_MUST_COPY);
    MHD_add_response_header(response, "Cache-Control", kept ? "max-age=2" : "no-store");
    enum MHD_Result result = MHD_queue_response(connection, found ? 200 : 503, response);
    MHD_destroy_response(response);
    return result;
}

struct origin origin_start(void)
{
    struct sockaddr_in loopback = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    struct origin origin = {.server =
                                MHD_start_daemon(MHD_USE_EPOLL_INTERNAL_THREAD, 0, NULL, NULL, answer, NULL,
                                                 MHD_OPTION_SOCK_ADDR, &loopback, MHD_OPTION_END)};
    ck_assert_ptr_nonnull(origin.server);
    snprintf(origin.url, sizeof origin.url, "http://127.0.0.1:%d",
             MHD_get_daemon_info(origin.server, MHD_DAEMON_INFO_BIND_PORT)->port);
    return origin;
}

void origin_stop(struct origin *origin)
{
    MHD_stop_daemon(origin->server);
}
