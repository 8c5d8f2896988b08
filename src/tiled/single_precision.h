/* A ContactSystem once more, in single precision. That fits twice the contacts into a register and into the
   cache, and is good to five digits, which is more than most steps ask for.

   A lean system has its batches and its slots only here, and its vectors only among its own arrays. */
#pragma once

#include "tiled/block_vectors.h"
#include "tiled/copies.h"

/* The storage of a vector: floats, and then any joints' doubles. */
typedef ARRAY(unsigned char) SingleVector;

/* For units. Scaling by it changes no digit. */
static inline double power_of_two_near(double value) {
    return ldexp(1, ilogb(value));
}

typedef struct SinglePrecision {
    bool is_judged, is_possible; /* of the latest assembly */
    Units units;
    bool is_current; /* whether what follows, down to `friction`, is of that assembly */
    ARRAY(SingleBatch) batches;
    ARRAY(SingleLevers) levers;
    ARRAY(SingleSlides) slides;
    ARRAY(SingleResistances) resistances;
    ARRAY(SingleTorqueLevers) torque_levers;
    ARRAY(SingleImages) images;
    SingleSlots slots, earlier_slots;
    SingleVector mobility, tangent_mobility, compliance, tangent_compliance;
    SingleVector friction, offset, impulse, pressures;
    VectorLayout layout;
} SinglePrecision;

static inline void single_free(SinglePrecision *single) {
    free_all(single->batches.at, single->levers.at, single->slides.at, single->images.at,
             single->resistances.at, single->torque_levers.at, single->pressures.at, single->slots.at,
             single->earlier_slots.at, single->mobility.at, single->tangent_mobility.at,
             single->compliance.at, single->tangent_compliance.at, single->friction.at, single->offset.at,
             single->impulse.at);
}
