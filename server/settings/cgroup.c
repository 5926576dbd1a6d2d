#include "server/settings/cgroup.h"

#include <glib.h>
#include <math.h>
#include <stdbool.h>

/* A file that cannot be read has no pieces. */
static char **read_pieces(const char *folder, const char *name, const char *separator)
{
    g_autofree char *path = g_strconcat(folder, "/", name, NULL);
    g_autofree char *text = NULL;
    return g_strsplit(g_file_get_contents(path, &text, NULL, NULL) ? text : "", separator, 0);
}

/* "max", -1 and a missing file all mean no limit. */
static double read_limit(const char *folder, const char *name, unsigned index)
{
    g_auto(GStrv) words = read_pieces(folder, name, " ");
    double value = index < g_strv_length(words) ? g_ascii_strtod(words[index], NULL) : 0;
    return value > 0 ? value : INFINITY;
}

static double cpus_of(double quota, double period)
{
    return isfinite(period) ? quota / period : INFINITY;
}

static void tighten(struct cgroup_limits *limits, const char *folder)
{
    static const char *const memory_files[] = {"memory.max", "memory.high", "memory.limit_in_bytes"};
    for (size_t i = 0; i < G_N_ELEMENTS(memory_files); i++)
        limits->memory_nbytes = fmin(limits->memory_nbytes, read_limit(folder, memory_files[i], 0));
    double v1 =
        cpus_of(read_limit(folder, "cpu.cfs_quota_us", 0), read_limit(folder, "cpu.cfs_period_us", 0));
    double v2 = cpus_of(read_limit(folder, "cpu.max", 0), read_limit(folder, "cpu.max", 1));
    limits->cpus = fmin(limits->cpus, fmin(v1, v2));
}

static bool lists(const char *list, const char *word)
{
    g_auto(GStrv) words = g_strsplit(list, ",", 0);
    return g_strv_contains((const char *const *)words, word);
}

/* A line of mountinfo ends in " - TYPE SOURCE OPTIONS". v2 is the hierarchy without named controllers. */
static bool is_mount_of(const char *mount, const char *controllers)
{
    if (!*controllers)
        return strstr(mount, " - cgroup2 ");
    const char *controller = lists(controllers, "cpu") ? "cpu" : "memory";
    return strstr(mount, " - cgroup ") && lists(controllers, controller) &&
           lists(strrchr(mount, ' ') + 1, controller);
}

static void tighten_from_group_up(struct cgroup_limits *limits, const char *root, const char *mount,
                                  const char *group)
{
    enum { MOUNTED_GROUP = 3, MOUNT_POINT };
    g_auto(GStrv) fields = g_strsplit(mount, " ", 0);
    if (g_strv_length(fields) <= MOUNT_POINT)
        return;
    /* A container mounts only its own part of the tree. Spaces and backslashes come as octal escapes. */
    g_autofree char *mounted = g_strcompress(fields[MOUNTED_GROUP]);
    g_autofree char *point = g_strcompress(fields[MOUNT_POINT]);
    const char *below = g_str_has_prefix(group, mounted) ? group + strlen(mounted) : "";
    g_autofree char *folder = g_strconcat(root, point, "/", below, NULL);
    char *top = folder + strlen(root) + strlen(point);
    for (char *end = top + strlen(top); end; end = strrchr(top, '/')) {
        *end = '\0';
        tighten(limits, folder);
    }
}

struct cgroup_limits cgroup_read_limits(const char *root)
{
    struct cgroup_limits limits = {INFINITY, INFINITY};
    g_auto(GStrv) groups = read_pieces(root, "proc/self/cgroup", "\n");
    g_auto(GStrv) mounts = read_pieces(root, "proc/self/mountinfo", "\n");
    for (char **group = groups; *group; group++) {
        g_auto(GStrv) fields = g_strsplit(*group, ":", 3); /* ID:CONTROLLERS:PATH */
        for (char **mount = mounts; *mount && g_strv_length(fields) == 3; mount++)
            if (is_mount_of(*mount, fields[1]))
                tighten_from_group_up(&limits, root, *mount, fields[2]);
    }
    return limits;
}
