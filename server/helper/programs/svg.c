#include "server/helper/program.h"

const struct program program = {
    .readers = {[FORMAT_SVG] = read_svg}, .prepare = prepare_svg, .rehearse = rehearse_svg};
