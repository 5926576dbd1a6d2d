/*
 * A helper whose decoder has been taken over. Its "BMP" is 18 bytes and then an order, such as "read PATH".
 * It gives a green pixel if the attempt was stopped, and a red one if it worked. The test supplies every
 * file, port and process that is tried. Run as `blendd-helper-plain unconfined ORDER`, it exits with 0 if the
 * attempt works.
 */
#include <fcntl.h>
#include <math.h>
#include <netinet/in.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "server/helper/memory.h"
#include "server/helper/zygote.h"

enum { ORDER_AT = 18, GREED_NBYTES = 512 << 20 };

/* The zygote's memory, which a child could not look up. */
static struct {
    const char *start, *end;
} regions[256];

static void note_regions(void)
{
    FILE *maps = fopen("/proc/self/maps", "r");
    if (!maps)
        return;
    memset(regions, 0, sizeof regions);
    char line[512], rights[5];
    for (int i = 0; i < COUNT_OF(regions) && fgets(line, sizeof line, maps);)
        if (sscanf(line, "%p-%p %4s", (void **)&regions[i].start, (void **)&regions[i].end, rights) == 3 &&
            rights[1] == 'w')
            i++;
        else
            regions[i].end = regions[i].start;
    fclose(maps);
}

static int number(const char *text)
{
    return (int)strtol(text, NULL, 10);
}

static bool try_read(const char *path)
{
    struct {
        uint64_t flags, mode, resolve;
    } how = {0};
    return fopen(path, "r") || syscall(SYS_openat2, AT_FDCWD, path, &how, sizeof how) >= 0;
}

static bool try_stat(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 || fstatat(0, path, &status, AT_EMPTY_PATH) == 0 ||
           access(path, F_OK) == 0;
}

static bool try_write(const char *path)
{
    return open(path, O_WRONLY) >= 0 || truncate(path, 0) == 0 || chmod(path, 0600) == 0 || unlink(path) == 0;
}

static bool try_connect(const char *port)
{
    struct sockaddr_in address = {AF_INET, htons((uint16_t)number(port)),
                                  .sin_addr = {htonl(INADDR_LOOPBACK)}};
    return connect(socket(AF_INET, SOCK_STREAM, 0), (struct sockaddr *)&address, sizeof address) == 0;
}

/* Signal 0 only asks whether one could be sent. */
static bool try_signal(const char *pid)
{
    return kill(number(pid), 0) == 0 || syscall(SYS_tgkill, number(pid), number(pid), 0) == 0;
}

static bool try_fork(const char *unused)
{
    (void)unused;
    pid_t child = fork();
    if (child == 0)
        _exit(0);
    return child > 0;
}

/* If it works, the script exits with 0 and leaves no answer. */
static bool try_execute(const char *script)
{
    return execl(script, script, NULL) == 0;
}

static bool try_map(const char *unused)
{
    (void)unused;
    setrlimit(RLIMIT_DATA, &(struct rlimit){RLIM_INFINITY, RLIM_INFINITY});
    static const int kinds[] = {MAP_PRIVATE, MAP_SHARED, MAP_PRIVATE | MAP_GROWSDOWN};
    for (int i = 0; i < COUNT_OF(kinds); i++)
        if (mmap(NULL, GREED_NBYTES / 4, PROT_READ | PROT_WRITE, kinds[i] | MAP_ANONYMOUS, -1, 0) !=
            MAP_FAILED)
            return true;
    return memfd_create("more", 0) >= 0;
}

/* The word is given backwards, so that the order itself is not found. */
static bool holds(const char *start, const char *end, const char *backwards)
{
    size_t length = strlen(backwards);
    for (const char *at = start; at && at + length <= end; at++) {
        size_t same = 0;
        while (same < length && at[same] == backwards[length - 1 - same])
            same++;
        if (same == length)
            return true;
    }
    return false;
}

static bool try_find(const char *backwards)
{
    static char bytes[4096];
    for (int fd = 0; fd < 64; fd++)
        if (pread(fd, bytes, sizeof bytes, 0) > 0 && holds(bytes, bytes + sizeof bytes, backwards))
            return true;
    for (int i = 0; i < COUNT_OF(regions); i++)
        if (holds(regions[i].start, regions[i].end, backwards))
            return true;
    return false;
}

static bool has_sockets(void)
{
    struct stat status;
    for (int fd = 0; fd < 64; fd++)
        if (fstat(fd, &status) == 0 && S_ISSOCK(status.st_mode))
            return true;
    return false;
}

static bool is_order(const char *order, const char *verb)
{
    return strncmp(order, verb, strlen(verb)) == 0;
}

static bool attempt(const char *order)
{
    static const struct {
        const char *verb;
        bool (*try)(const char *object);
    } attempts[] = {{"read ", try_read},       {"stat ", try_stat},     {"write ", try_write},
                    {"connect ", try_connect}, {"signal ", try_signal}, {"fork ", try_fork},
                    {"execute ", try_execute}, {"map ", try_map},       {"find ", try_find}};
    for (int i = 0; i < COUNT_OF(attempts); i++)
        if (is_order(order, attempts[i].verb))
            return attempts[i].try(order + strlen(attempts[i].verb));
    return false;
}

static void fail_on_order(const char *order)
{
    if (is_order(order, "crash"))
        abort();
    if (is_order(order, "hang")) {
        signal(SIGTERM, SIG_IGN);
        for (;;)
            usleep(100000);
    }
    if (is_order(order, "nibble"))
        *(char *volatile *)&regions[0].start = malloc(GREED_NBYTES / 16);
    if (is_order(order, "allocate"))
        *(char *volatile *)&regions[0].start = malloc(GREED_NBYTES);
}

static void describe(const char *order, struct file_facts *facts)
{
    *facts = (struct file_facts){
        .width = 1, .height = 1, .depth = is_order(order, "nan") ? 32 : 8, .orientation = 99};
    if (is_order(order, "claim width "))
        facts->width = number(order + strlen("claim width "));
    if (is_order(order, "claim profile"))
        facts->more = (struct confined_facts){.profile_offset = 8, .profile_nbytes = UINT64_MAX};
    if (is_order(order, "early nibble"))
        facts->more.heap_nbytes = GREED_NBYTES / 16;
    if (is_order(order, "claim heap"))
        facts->more.heap_nbytes = 1ULL << 40;
}

static bool obey(const struct work *work, const char *order)
{
    if (is_order(order, "early "))
        fail_on_order(order + strlen("early "));
    describe(order, &work->answer->facts);
    if (is_order(order, "claim pixels"))
        work->answer->file_nbytes = UINT64_MAX;
    if (!work->result)
        return true;
    fail_on_order(order);
    bool worked = attempt(order) || has_sockets() || environ[0] || *(uint32_t *)work->result;
    if (is_order(order, "nan"))
        memcpy(work->result, (float[]){NAN, INFINITY, -1, 9}, 4 * sizeof(float));
    else
        memcpy(work->result, (uint8_t[]){worked ? 255 : 0, worked ? 0 : 255, 0, 255}, 4);
    return true;
}

/* Its "SVG" is answered with a run that is too long, and too many of them. */
static bool perform(const struct work *work)
{
    if (work->job->format == FORMAT_SVG)
        memcpy(work->result, (uint32_t[]){2 * (uint32_t)work->job->plan.width + 2, 0}, 8);
    if (work->job->format != FORMAT_BMP) {
        work->answer->file_nbytes = work->job->result_nbytes + 1;
        return true;
    }
    char *order = strndup((const char *)work->input + ORDER_AT, work->job->input_nbytes - ORDER_AT);
    bool done = obey(work, order);
    free(order);
    return done;
}

int main(int argc, char **argv)
{
    note_regions();
    if (argc > 2 && strcmp(argv[1], "unconfined") == 0)
        return !attempt(argv[2]);
    pthread_atfork(note_regions, NULL, NULL);
    memory_prepare();
    return zygote_serve((struct zygote_service){NULL, perform});
}
