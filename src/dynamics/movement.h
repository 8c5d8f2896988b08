/* The bodies' motion in a step. From move_freely until advance_bodies, their velocity is the free one, and
   their motion has the latest. */
#pragma once

#include "contact/search.h"
#include "model/step.h"
#include "tiled/results.h"

/* The arrays run parallel to the bodies, or are empty. */
typedef struct Movement {
    ARRAY(Twist) travel; /* their mean velocities, in a step that they leave at others */
    ARRAY(Vec3) origins; /* their positions at the start of the step, if there are measures */
    ARRAY(Vec3) jolts;   /* likewise, what contacts and joints have added to their velocities */
    struct AdvancingGrains *batch;
} Movement;

/* All but these two are collective. The second is for a body that wakes during the step. */
void move_freely(Movement *movement, Domain *domain, Motions *motions, Machinery *machinery,
                 const Step *step);
void move_one_freely(Domain *domain, Motions *motions, Machinery *machinery, size_t index, const Step *step);

/* The rounds' velocities take the bodies to where they end the step. After an impact they leave at others. */
void take_solved_velocities(Search *search, const ContactSystem *system);
void take_leaving_velocities(Movement *movement, Search *search, const ContactSystem *system);

static inline bool is_plain_grain(const Body *body, const Step *step) {
    return is_loose_grain(step->scene, body) && step->controls->types[body->entry].round;
}
