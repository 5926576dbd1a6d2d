#include "server/web/files.h"

#include <string.h>

#include "core/runtime/numbers.h"

#define FILES(X) \
    X(index, html) \
    X(icon, svg) \
    X(example, json) \
    X(theme, css) \
    X(result, css) \
    X(panels, css) \
    X(source, css) \
    X(overlays, css) \
    X(layout, css) \
    X(adding, js) \
    X(assets, js) \
    X(compare, js) \
    X(controls, js) \
    X(curl, js) \
    X(daemon, js) \
    X(dom, js) \
    X(dragging, js) \
    X(editor, js) \
    X(exporting, js) \
    X(facts, js) \
    X(footprints, js) \
    X(format, js) \
    X(inspector, js) \
    X(key, js) \
    X(layers, js) \
    X(main, js) \
    X(moving, js) \
    X(preview, js) \
    X(scene, js) \
    X(store, js) \
    X(tokens, js) \
    X(uploads, js)

#define TYPE_html "text/html; charset=utf-8"
#define TYPE_css "text/css; charset=utf-8"
#define TYPE_js "text/javascript; charset=utf-8"
#define TYPE_json "application/json"
#define TYPE_svg "image/svg+xml"

#define EMBED(stem, extension) \
    __asm__(".pushsection .rodata\n" \
            "page_" #stem "_start: .incbin \"server/web/page/" #stem "." #extension "\"\n" \
            "page_" #stem "_end:\n" \
            ".popsection"); \
    extern const char page_##stem##_start[], page_##stem##_end[];
FILES(EMBED)

#define ROW(stem, extension) {#stem "." #extension, TYPE_##extension, page_##stem##_start, page_##stem##_end},
static const struct playground_file files[] = {FILES(ROW)};

const struct playground_file *playground_find(const char *name)
{
    for (const struct playground_file *file = files; file < files + COUNT_OF(files); file++)
        if (strcmp(file->name, name) == 0)
            return file;
    return NULL;
}
