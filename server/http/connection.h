/* A client's connection, and its one request at a time. Only the thread of its group touches these. */
#pragma once

#include <microhttpd.h>

#include "server/http/request.h"

enum connection_state {
    CONNECTION_IDLE,     /* Until a request's first line is in. */
    CONNECTION_HEADERS,  /* From here on it has a request. */
    CONNECTION_UPLOAD,   /* Only a POST's body is kept, and only until the request fails. */
    CONNECTION_LENT,     /* Suspended, while the workers have the request. */
    CONNECTION_RETURNED, /* Resumed, and about to send. */
    CONNECTION_SENDING,
    CONNECTION_PAUSED,    /* Refused by its headers, half closed, and suspended for a moment. */
    CONNECTION_UNPAUSED,  /* Resumed, upon which the library repeats its call about the headers. */
    CONNECTION_LINGERING, /* Refused and half closed, but reading on so that the client gets to see why. */
};

/* The connections of one HTTP thread. */
struct connection_group {
    struct service *service;
    LIST_HEAD(, connection) connections;
    atomic_int load;   /* Their number, with those on their way to the thread. Any thread may use it. */
    double turn_began; /* When the thread last woke. */
    double drain_end;  /* INFINITY until a drain begins. */
    /* Called on a worker. Has the group's thread call connection_take_back. */
    void (*hand_back)(struct connection *connection);
};

struct connection {
    struct connection_group *group;
    struct MHD_Connection *library;
    int socket;
    LIST_ENTRY(connection) link;

    enum connection_state state;
    double since, due; /* When the state began, and when it must end. */
    bool has_request;
    bool surplus;               /* Past max-connections: only probes are answered. */
    bool takes_interim_replies; /* The client may be sent "100 Continue". */
    bool probed, abandoned; /* In this state: the watchdog has tested for the client, and found it gone. */
    bool cut;               /* Shut down, for the library to notice and close. */

    struct request request;
};

/* When a lent request's work has ended. */
void connection_take_back(struct connection *connection);

/* Sends the request's error at once, though the client may be sending still. */
void connection_refuse(struct connection *connection);

/* Lets the library read a paused connection again. */
void connection_unpause(struct connection *connection);

bool connection_has_unread_bytes(const struct connection *connection);

/* Shuts the socket down. The library then notices, and closes the connection. */
void connection_cut(struct connection *connection);

/* Cuts the connection that has been idle longest. False if none has been idle this long. */
bool connection_evict(struct connection_group *group, double least_idle_seconds);

/* libmicrohttpd's callbacks; a connection_group is their context. */
void connection_changed(void *group, struct MHD_Connection *library, void **context,
                        enum MHD_ConnectionNotificationCode code);
void *connection_got_target(void *group, const char *target, struct MHD_Connection *library);
enum MHD_Result connection_got_more(void *group, struct MHD_Connection *library, const char *path,
                                    const char *method, const char *version, const char *bytes,
                                    size_t *nbytes, void **context);
void connection_request_ended(void *group, struct MHD_Connection *library, void **context,
                              enum MHD_RequestTerminationCode code);
