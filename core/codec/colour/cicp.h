/* The colour spaces that ITU-T H.273 gives numbers to, as a PNG's cICP chunk names them. */
#pragma once

#include <lcms2.h>
#include <stdbool.h>
#include <stdint.h>

struct cicp_space {
    cmsCIExyY white;
    cmsCIExyYTRIPLE primaries;
    double (*to_light)(double signal); /* Gives 1 for the white of paper, and more for highlights. */
    bool scene_referred; /* The light is HLG's, to which a display's system gamma has yet to be applied. */
    bool full_range;
};

/* False for codes that are unknown, or not RGB. */
bool cicp_look_up(const uint8_t codes[4], struct cicp_space *space);

/* `sample` is from 0 to 1. */
double cicp_light(const struct cicp_space *space, double sample);

double srgb_to_light(double signal);
