/* A heavy body can trap a light elastic grain against a wall. The impact then lasts as long as the heavy one
   takes to turn, though the pair alone would part within the step. Only a solve shows that, so it costs a
   round. */
#pragma once

#include "collision/collider.h"

#define HEAVY_RATIO 100

static inline bool outweighs(const Body *heavy, const Body *light) {
    return !body_is_fixed(light) && heavy->mass >= HEAVY_RATIO * light->mass;
}

/* Whether the last round's impulse tells of a trapped grain, whose spring the step can follow. `modulus` is
   the pair's, and 0 if that is rigid. */
bool is_trapped(Collider host, Collider guest, Vec3 impulse, double modulus, double step);
