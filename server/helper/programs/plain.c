#include "server/helper/program.h"

const struct program program = {.readers = {[FORMAT_BMP] = read_bmp,
                                            [FORMAT_ICO] = read_ico,
                                            [FORMAT_DDS] = read_dds,
                                            [FORMAT_PSD] = read_psd,
                                            [FORMAT_HDR] = read_hdr,
                                            [FORMAT_TGA] = read_tga}};
