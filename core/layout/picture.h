/* Content with a size and shape of its own: images and QR codes. */
#pragma once

#include "core/layout/item.h"

extern const struct sizer image_sizer, qr_sizer;
