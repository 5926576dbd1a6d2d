#include "server/helper/program.h"

const struct program program = {.readers = {[FORMAT_JXL] = read_jxl}};
