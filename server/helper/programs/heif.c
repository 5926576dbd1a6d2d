#include "server/helper/program.h"

const struct program program = {.readers = {[FORMAT_AVIF] = read_avif, [FORMAT_HEIC] = read_heic},
                                .write = write_avif};
