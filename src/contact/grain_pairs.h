/* A batch of contacts between spherical particles, laid out for vector instructions. */
#pragma once

#include "contact/spring_strips.h"
#include "model/step.h"

typedef struct GrainPairs {
    size_t count;
    const Laws *laws[STRIP_LENGTH];

    /* The bodies. The first two are the host's less the guest's, and the spins are added. */
    VectorStrip apart, velocity, spins;
    Strip radius[2], mass[2], jolt[2];
    Strip size, mobility; /* as in PairPoints */

    /* What the cache has, as in a Heritage. */
    VectorStrip impulse, spring;

    /* As in a NewContact. */
    VectorStrip normal, shear;
    Strip gap, load, rate;

    /* What a law makes of them. */
    SpringStrips springs;
    Strip stiffness, pressure_before; /* as in an Elasticity */
    WholeStrip is_declined; /* whether the law needs more than these strips, so that its `apply` takes over */
    Strip scratch[2];       /* for the law's own use */
    VectorStrip later_shear; /* once it has followed the overlap */
} GrainPairs;
