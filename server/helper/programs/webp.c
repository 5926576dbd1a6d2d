#include "server/helper/program.h"

const struct program program = {.write = write_webp};
