#pragma once

enum filter {
    FILTER_LANCZOS,
    FILTER_CUBIC,
    FILTER_LINEAR,
    FILTER_BOX,
    FILTER_NEAREST,
    FILTER_GAUSSIAN, /* For blurs; not offered for resizing. */
};
