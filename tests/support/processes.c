#include "tests/support/processes.h"

#include <glib.h>
#include <stdbool.h>
#include <stdlib.h>
#include <unistd.h>

#include "tests/support/suite.h"

/* The state and the parent follow the name, which is in brackets. */
static bool read_status(pid_t pid, char *state, pid_t *parent)
{
    g_autofree char *path = g_strdup_printf("/proc/%d/stat", pid), *text = NULL;
    const char *name_end = g_file_get_contents(path, &text, NULL, NULL) ? strrchr(text, ')') : NULL;
    if (!name_end)
        return false;
    *state = name_end[2];
    *parent = (pid_t)strtol(name_end + 3, NULL, 10);
    return true;
}

static bool is_named(pid_t pid, const char *name)
{
    g_autofree char *path = g_strdup_printf("/proc/%d/comm", pid), *text = NULL;
    return g_file_get_contents(path, &text, NULL, NULL) && g_str_equal(g_strchomp(text), name);
}

GArray *children_of(pid_t parent, const char *name)
{
    GArray *children = g_array_new(true, true, sizeof(pid_t));
    g_autoptr(GDir) processes = g_dir_open("/proc", 0, NULL);
    for (const char *entry; (entry = g_dir_read_name(processes));) {
        pid_t pid = (pid_t)strtol(entry, NULL, 10), found;
        if (pid > 0 && read_status(pid, &(char){0}, &found) && found == parent &&
            (!name || is_named(pid, name)))
            g_array_append_val(children, pid);
    }
    return children;
}

static pid_t first_child(pid_t parent, const char *name)
{
    g_autoptr(GArray) children = children_of(parent, name);
    return children->len ? g_array_index(children, pid_t, 0) : 0;
}

static pid_t await_first_child(pid_t parent, const char *name)
{
    pid_t child;
    while (!(child = first_child(parent, name)))
        usleep(2000);
    return child;
}

pid_t child_of(pid_t parent)
{
    return first_child(parent, NULL);
}

pid_t await_child_of(pid_t parent)
{
    return await_first_child(parent, NULL);
}

pid_t job_of(pid_t zygote)
{
    return first_child(zygote, JOB_NAME);
}

pid_t await_job_of(pid_t zygote)
{
    return await_first_child(zygote, JOB_NAME);
}

void await_death(pid_t pid)
{
    for (char state; read_status(pid, &state, &(pid_t){0}) && state != 'Z';)
        usleep(2000);
}

int descriptor_count(pid_t pid, const char *word)
{
    g_autofree char *folder = g_strdup_printf("/proc/%d/fd", pid);
    g_autoptr(GDir) descriptors = g_dir_open(folder, 0, NULL);
    ck_assert_ptr_nonnull(descriptors);
    int count = 0;
    for (const char *name; (name = g_dir_read_name(descriptors));) {
        g_autofree char *link = g_build_filename(folder, name, NULL), *target = g_file_read_link(link, NULL);
        count += target && strstr(target, word);
    }
    return count;
}
