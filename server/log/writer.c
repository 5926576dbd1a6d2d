#include "server/log/writer.h"

#include <errno.h>
#include <limits.h>
#include <poll.h>
#include <string.h>
#include <unistd.h>

#include "core/runtime/deadline.h"
#include "core/runtime/numbers.h"

enum { BUFFER_NBYTES = 1 << 20, GATHER_MICROSECONDS = 5000 };
static const double PATIENCE_SECONDS = 1;

static struct {
    pthread_mutex_t lock;
    pthread_cond_t line_came, written;
    bool started, asleep;
    /* Lines are added to one buffer while the thread writes the other. */
    char buffers[2][BUFFER_NBYTES];
    int filling;
    size_t waiting_nbytes;
    double writing_since; /* Or 0. */
} writer;

/* Standard error may have been left non-blocking by whoever shares it. */
static void write_fully(const char *bytes, size_t nbytes)
{
    while (nbytes > 0) {
        ssize_t written = write(STDERR_FILENO, bytes, nbytes);
        if (written > 0) {
            bytes += written;
            nbytes -= (size_t)written;
        } else if (errno == EAGAIN) {
            poll(&(struct pollfd){STDERR_FILENO, POLLOUT, 0}, 1, -1);
        } else if (errno != EINTR) {
            return;
        }
    }
}

/* A pipe never mixes a write of up to PIPE_BUF bytes with another process's, so each holds whole lines. */
static void write_lines(const char *lines, size_t nbytes)
{
    for (const char *end = lines + nbytes, *next; lines < end; lines = next) {
        next = (const char *)memrchr(lines, '\n', MIN((size_t)(end - lines), (size_t)PIPE_BUF)) + 1;
        write_fully(lines, (size_t)(next - lines));
    }
}

/* Called with the lock, which it gives up meanwhile. */
static void write_waiting_lines(void)
{
    const char *lines = writer.buffers[writer.filling];
    size_t nbytes = writer.waiting_nbytes;
    writer.filling = !writer.filling;
    writer.waiting_nbytes = 0;
    writer.writing_since = seconds_now();
    pthread_mutex_unlock(&writer.lock);
    write_lines(lines, nbytes);
    pthread_mutex_lock(&writer.lock);
    writer.writing_since = 0;
    pthread_cond_broadcast(&writer.written);
}

static void *run(void *unused)
{
    pthread_setname_np(pthread_self(), "blendd-log");
    for (;;) {
        pthread_mutex_lock(&writer.lock);
        while ((writer.asleep = writer.waiting_nbytes == 0))
            pthread_cond_wait(&writer.line_came, &writer.lock);
        write_waiting_lines();
        pthread_mutex_unlock(&writer.lock);
        /* Under load, lines gather meanwhile, which saves waking this thread for each. */
        usleep(GATHER_MICROSECONDS);
    }
    return unused;
}

bool writer_start(void)
{
    pthread_t thread;
    pthread_mutex_init(&writer.lock, NULL);
    pthread_cond_init(&writer.line_came, NULL);
    pthread_cond_init(&writer.written, NULL);
    /* It is never joined, since it may be stuck in a write when the program ends. */
    writer.started = pthread_create(&thread, NULL, run, NULL) == 0 && pthread_detach(thread) == 0;
    return writer.started;
}

bool writer_write(const char *line, size_t nbytes)
{
    if (!writer.started) {
        write_fully(line, nbytes);
        return true;
    }
    pthread_mutex_lock(&writer.lock);
    /* Room is asked for the longest line, so that short lines do not get through while long ones are lost. */
    bool fits = writer.waiting_nbytes <= BUFFER_NBYTES - PIPE_BUF;
    if (fits) {
        memcpy(writer.buffers[writer.filling] + writer.waiting_nbytes, line, nbytes);
        writer.waiting_nbytes += nbytes;
    }
    bool wakes = writer.asleep;
    pthread_mutex_unlock(&writer.lock);
    if (wakes)
        pthread_cond_signal(&writer.line_came);
    return fits;
}

void writer_flush(void)
{
    if (!writer.started)
        return;
    pthread_mutex_lock(&writer.lock);
    double end = (writer.writing_since ? writer.writing_since : seconds_now()) + PATIENCE_SECONDS;
    for (double left; (writer.waiting_nbytes || writer.writing_since) && (left = end - seconds_now()) > 0;)
        wait_at_most(&writer.written, &writer.lock, left);
    pthread_mutex_unlock(&writer.lock);
}
