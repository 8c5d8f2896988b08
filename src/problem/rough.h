/* A ContactSystem once more, in single precision. That fits twice the contacts into a register and into the
   cache, and is good to five digits, which is more than most steps ask for. */
#pragma once

#include "problem/joint_system.h"
#include "problem/problem.h"

typedef ARRAY(RoughSlot) RoughSlots;

typedef struct Rough {
    bool is_current; /* whether what follows, down to `friction`, is of the latest assembly */
    bool is_possible;
    Units units;
    ARRAY(RoughBatch) batches;
    ARRAY(RoughLevers) levers;
    ARRAY(RoughSlides) slides;
    RoughSlots slots, earlier_slots;
    Doubles mobility, tangent_mobility, compliance;
    Doubles friction, offset, impulse;
} Rough;

typedef struct ContactSystem ContactSystem;

/* The operations of these names in problem.h. */
bool rough_stand_in(const Problem *problem, const double *impulse, double speed, StandIn *stand_in);
void rough_take_back(const Problem *problem, const double *rough, double *impulse);

/* Copy the velocities of a mechanism's bodies to the system's own slots, and back. */
void rough_lend_slots(ContactSystem *system, const JointBlock *block);
void rough_take_slots_back(ContactSystem *system, const JointBlock *block);

void rough_free(Rough *rough);
