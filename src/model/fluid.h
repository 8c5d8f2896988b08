/* The fluid around the bodies. It moves them, and they do not move it. */
#pragma once

#include "geometry/vector_field.h"
#include "model/entries.h"

typedef struct Fluid {
    double density, viscosity; /* both 0 without a fluid */
    const Signal *velocity;    /* three, or null for rest; it holds wherever the field does not */
    InputFile file;
    Word array;
    VectorField field;
    double averaging_length; /* for the packing; 0 for the default */
} Fluid;

static inline bool fluid_is_given(const Fluid *fluid) {
    return fluid->density + fluid->viscosity > 0;
}
