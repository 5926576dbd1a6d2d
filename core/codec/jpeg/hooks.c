#include "core/codec/jpeg/hooks.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

/* mozjpeg has libjpeg-turbo's version numbers, and adds parameters of its own. */
#if defined(LIBJPEG_TURBO_VERSION_NUMBER) && LIBJPEG_TURBO_VERSION_NUMBER == 2001005 && \
    !defined(JPEG_C_PARAM_SUPPORTED) && __has_include(<jpegint.h>)
#include <jpegint.h>
#define SET_HOOK(decompressor, hook) ((decompressor)->entropy->decode_mcu = (hook))
enum { HEADERS_ARE_TESTED = true };
#else
#define SET_HOOK(decompressor, hook) ((void)(decompressor), (void)(hook), abort())
enum { HEADERS_ARE_TESTED = false };
#endif

static bool library_is_tested, forgone;

/*
 * Any libjpeg can be loaded in place of the one that blendd was built with, and none tells its version. The
 * notice gives the project and the year; versions 3 and mozjpeg are known by functions that they added.
 */
static void identify_library(void)
{
    static const char notice[] = "Copyright (C) 1991-2023 The libjpeg-turbo Project and many others";
    struct jpeg_error_mgr manager;
    jpeg_std_error(&manager);
    for (int i = 0; i <= manager.last_jpeg_message; i++)
        library_is_tested |= strcmp(manager.jpeg_message_table[i], notice) == 0;
    if (dlsym(RTLD_DEFAULT, "jpeg12_read_scanlines") || dlsym(RTLD_DEFAULT, "jpeg_c_set_bool_param"))
        library_is_tested = false;
}

bool jpeg_hooks_available(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, identify_library);
    return HEADERS_ARE_TESTED && library_is_tested && !forgone;
}

void jpeg_hooks_forgo(bool forgo)
{
    forgone = forgo;
}

void jpeg_hook_decoder(j_decompress_ptr decompressor, boolean (*decode_mcu)(j_decompress_ptr, JBLOCKROW *))
{
    SET_HOOK(decompressor, decode_mcu);
}
