/* Draws and compresses an animation's frames, several at once. */
#pragma once

#include "core/render/reel/reel.h"

/* As plan_render. */
bool reel_shoot(struct reel *reel, struct rendering *result, struct error *error);
