/* Whatever ShaderLab is accepted gives an equation that, written out plainly, reads back the same. */
#include <glib.h>

#include "server/scene/shaderlab.h"
#include "tests/fuzz/require.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autofree char *text = g_strndup((const char *)data, size);
    struct blend blend, again;
    struct error error = {0};
    if (!text || !shaderlab_parse(text, &blend, &error)) {
        REQUIRE(!text || error.status == STATUS_BAD_SCENE);
        return 0;
    }
    g_autofree char *plain = g_strdup_printf(
        "BlendOp %d, %d Blend %d %d, %d %d ColorMask A%s%s%s", blend.colour.operation, blend.alpha.operation,
        blend.colour.src, blend.colour.dst, blend.alpha.src, blend.alpha.dst, blend.is_masked[0] ? "" : "R",
        blend.is_masked[1] ? "" : "G", blend.is_masked[2] ? "" : "B");
    REQUIRE(shaderlab_parse(plain, &again, &error) &&
            memcmp(&blend, &again, offsetof(struct blend, is_masked) + sizeof blend.is_masked) == 0);
    return 0;
}
