#include "server/helper/program.h"

const struct program program = {.readers = {[FORMAT_EXR] = read_exr}};
