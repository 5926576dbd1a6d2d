/* Direct3D's block compression. Each decoder gives a block's 4 x 4 RGBA texels, row by row. */
#pragma once

#include <stdint.h>

/* The texels are bytes, or floats from BC6H. */
typedef void block_decoder(const uint8_t *block, void *texels);

block_decoder decode_bc1, decode_bc2, decode_bc3, decode_bc4, decode_bc4_signed, decode_bc5,
    decode_bc5_signed, decode_bc6h, decode_bc6h_signed, decode_bc7;
