/* The files of the playground and the gallery, which are built into the program. Any thread may look. */
#pragma once

struct web_file {
    const char *name, *media_type;
    const char *start, *end;
};

/* NULL if there is none of this name. "files.txt" has the names of the others, one to a line. */
const struct web_file *web_file_find(const char *name);
