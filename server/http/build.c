#include "server/http/build.h"

#include <link.h>
#include <string.h>

#include "core/simd/isa.h"
#include "server/source/digest.h"

/* An object's notes hold the build ID that its linker computed. The kernel's own object draws nothing. */
static int add_notes(struct dl_phdr_info *object, size_t size, void *digest)
{
    (void)size;
    for (int i = 0; i < object->dlpi_phnum && !strstr(object->dlpi_name, "vdso"); i++) {
        const ElfW(Phdr) *segment = &object->dlpi_phdr[i];
        if (segment->p_type == PT_NOTE) // NOLINTNEXTLINE(performance-no-int-to-ptr): the loader's interface
            digest_extend(digest, (const void *)(object->dlpi_addr + segment->p_vaddr), segment->p_filesz);
    }
    return 0;
}

void build_digest(uint8_t digest[DIGEST_NBYTES])
{
    const char *isa = isa_names[isa_chosen()];
    digest_of(BLENDD_VERSION, strlen(BLENDD_VERSION), digest);
    digest_extend(digest, isa, strlen(isa));
    dl_iterate_phdr(add_notes, digest);
}
