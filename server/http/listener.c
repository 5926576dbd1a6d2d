#include "server/http/listener.h"

#include <errno.h>
#include <glib.h>
#include <netdb.h>
#include <unistd.h>

#include "server/http/access.h"

static bool is_loopback(const struct sockaddr *address)
{
    if (address->sa_family == AF_INET6)
        return IN6_IS_ADDR_LOOPBACK(&((const struct sockaddr_in6 *)address)->sin6_addr);
    return ntohl(((const struct sockaddr_in *)address)->sin_addr.s_addr) >> IN_CLASSA_NSHIFT ==
           IN_LOOPBACKNET;
}

static bool listen_at(struct listener *listener, const struct addrinfo *address,
                      const struct settings *settings, struct error *error)
{
    if (access_is_local(settings) && !is_loopback(address->ai_addr))
        return fail(error, STATUS_FORBIDDEN,
                    "listen is %s, which other machines can reach; set api-key or signing-key, or else "
                    "allow-anonymous.",
                    settings->listen);
    int server = socket(address->ai_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    struct sockaddr_storage bound;
    socklen_t bound_nbytes = sizeof bound;
    if (server < 0 || setsockopt(server, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int)) != 0 ||
        bind(server, address->ai_addr, address->ai_addrlen) != 0 || listen(server, SOMAXCONN) != 0 ||
        getsockname(server, (struct sockaddr *)&bound, &bound_nbytes) != 0) {
        fail(error, STATUS_FORBIDDEN, "listen is %s, which cannot be used: %s.", settings->listen,
             strerror(errno));
        if (server >= 0)
            close(server);
        return false;
    }
    char port[NI_MAXSERV] = "";
    getnameinfo((struct sockaddr *)&bound, bound_nbytes, NULL, 0, port, sizeof port, NI_NUMERICSERV);
    snprintf(listener->address, sizeof listener->address, "%.*s:%s",
             (int)(strrchr(settings->listen, ':') - settings->listen), settings->listen, port);
    listener->socket = server;
    return true;
}

bool listener_open(struct listener *listener, const struct settings *settings, struct error *error)
{
    const char *colon = strrchr(settings->listen, ':');
    size_t brackets = settings->listen[0] == '[';
    g_autofree char *host =
        g_strndup(settings->listen + brackets, (size_t)(colon - settings->listen) - 2 * brackets);
    struct addrinfo *found;
    int failure = getaddrinfo(host, colon + 1, &(struct addrinfo){.ai_socktype = SOCK_STREAM}, &found);
    if (failure)
        return fail(error, STATUS_NOT_FOUND, "listen is %s, whose host is not known: %s.", settings->listen,
                    gai_strerror(failure));

    /* For a name such as localhost, IPv4 is what every client tries. */
    const struct addrinfo *chosen = found;
    while (chosen->ai_family != AF_INET && chosen->ai_next)
        chosen = chosen->ai_next;
    bool listening = listen_at(listener, chosen, settings, error);
    freeaddrinfo(found);
    return listening;
}
