/* How long a step may be, by how the bodies move. Only relative speeds count, between bodies that may meet.
 */
#pragma once

#include "contact/search.h"
#include "model/step.h"

typedef struct SpeedLimits {
    double
        own; /* by each body's spin and by the tiles that it crosses, and by the swing of distance joints */
    double passing;       /* if every body were near every other */
    double named_passing; /* likewise, by the speeds of the free named bodies alone */
} SpeedLimits;

/* Collective, between steps. Also gives the search the velocities that the bodies are expected to have. */
SpeedLimits limits_by_speeds(Search *search, const Step *step);

/* How fast its outline moves by turning. */
static inline double outline_speed(Collider self) {
    double spin = vec3_length(visible_spin(self, self.next->angular));
    return spin > 0 ? spin * self.body->radius : 0;
}
