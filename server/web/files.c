#include "server/web/files.h"

#include <string.h>

#include "core/runtime/numbers.h"

/* web.mk defines WEB_FILES, with a row for each file. */

#define TYPE_html "text/html; charset=utf-8"
#define TYPE_css "text/css; charset=utf-8"
#define TYPE_js "text/javascript; charset=utf-8"
#define TYPE_json "application/json"
#define TYPE_svg "image/svg+xml"
#define TYPE_png "image/png"
#define TYPE_jpg "image/jpeg"
#define TYPE_gif "image/gif"
#define TYPE_webp "image/webp"

#define EMBED(symbol, extension, name, path) \
    __asm__(".pushsection .rodata\n" \
            "web_" #symbol "_start: .incbin \"" path "\"\n" \
            "web_" #symbol "_end:\n" \
            ".popsection"); \
    extern const char web_##symbol##_start[], web_##symbol##_end[];
WEB_FILES(EMBED)

#define LINE(symbol, extension, name, path) name "\n"
static const char names[] = WEB_FILES(LINE);

#define ROW(symbol, extension, name, path) {name, TYPE_##extension, web_##symbol##_start, web_##symbol##_end},
static const struct web_file files[] = {
    {"files.txt", "text/plain; charset=utf-8", names, names + sizeof names - 1}, WEB_FILES(ROW)};

const struct web_file *web_file_find(const char *name)
{
    for (const struct web_file *file = files; file < files + COUNT_OF(files); file++)
        if (strcmp(file->name, name) == 0)
            return file;
    return NULL;
}
