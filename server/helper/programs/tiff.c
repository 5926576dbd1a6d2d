#include "server/helper/program.h"

const struct program program = {.readers = {[FORMAT_TIFF] = read_tiff}};
