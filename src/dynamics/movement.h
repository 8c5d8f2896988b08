/* The bodies' motion in a step. From move_freely until advance_bodies, their velocity is the free one, and
   their motion has the latest. */
#pragma once

#include "contact/search.h"
#include "model/step.h"
#include "tiled/results.h"

/* All run parallel to the bodies, or are empty. */
typedef struct Movement {
    ARRAY(Twist) travel; /* their mean velocities, in a step that they leave at others */
    ARRAY(Vec3) origins; /* their positions at the start of the step, if there are measures */
    ARRAY(Vec3) jolts;   /* likewise, what contacts and joints have added to their velocities */
} Movement;

/* All but these two are collective. The second is for a body that wakes during the step. */
void move_freely(Movement *movement, Domain *domain, Motions *motions, Machinery *machinery,
                 const Step *step);
void move_one_freely(Domain *domain, Motions *motions, Machinery *machinery, size_t index, const Step *step);

/* The rounds' velocities take the bodies to where they end the step. After an impact they leave at others. */
void take_solved_velocities(Search *search, const ContactSystem *system);
void take_leaving_velocities(Movement *movement, Search *search, const ContactSystem *system);

/* `separated` is null unless the last solve was one that removes overlap. This is not collective: the caller
   must agree on the error. */
void advance_bodies(Movement *movement, Domain *domain, const Motions *motions,
                    const ContactSystem *separated, const Step *step, Error *error);
