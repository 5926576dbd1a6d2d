/* A job and its descriptors as one message, from the daemon to a zygote and from there to a child. */
#pragma once

#include <errno.h>
#include <string.h>
#include <sys/socket.h>

#include "core/codec/confined/protocol.h"

enum { DESCRIPTORS_NBYTES = JOB_DESCRIPTOR_COUNT * sizeof(int) };

/* Never waits. Returns 0 or an errno. The descriptors stay the caller's. */
static inline int send_job(int socket, const struct helper_job *job,
                           const int descriptors[JOB_DESCRIPTOR_COUNT])
{
    _Alignas(struct cmsghdr) char control[CMSG_SPACE(DESCRIPTORS_NBYTES)] = {0};
    struct msghdr message = {.msg_iov = &(struct iovec){(void *)job, sizeof *job},
                             .msg_iovlen = 1,
                             .msg_control = control,
                             .msg_controllen = sizeof control};
    struct cmsghdr *rights = CMSG_FIRSTHDR(&message);
    *rights = (struct cmsghdr){
        .cmsg_len = CMSG_LEN(DESCRIPTORS_NBYTES), .cmsg_level = SOL_SOCKET, .cmsg_type = SCM_RIGHTS};
    memcpy(CMSG_DATA(rights), descriptors, DESCRIPTORS_NBYTES);
    return sendmsg(socket, &message, MSG_DONTWAIT | MSG_NOSIGNAL) < 0 ? errno : 0;
}

static inline bool receive_job(int socket, struct helper_job *job, int descriptors[JOB_DESCRIPTOR_COUNT])
{
    _Alignas(struct cmsghdr) char control[CMSG_SPACE(DESCRIPTORS_NBYTES)];
    struct msghdr message = {.msg_iov = &(struct iovec){job, sizeof *job},
                             .msg_iovlen = 1,
                             .msg_control = control,
                             .msg_controllen = sizeof control};
    if (recvmsg(socket, &message, 0) != sizeof *job)
        return false;
    struct cmsghdr *rights = CMSG_FIRSTHDR(&message);
    if (!rights || rights->cmsg_len != CMSG_LEN(DESCRIPTORS_NBYTES))
        return false;
    memcpy(descriptors, CMSG_DATA(rights), DESCRIPTORS_NBYTES);
    return true;
}
