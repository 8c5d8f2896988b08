/* Friction can hold a body in a wedge, or a few between two walls, so that no impulses part them. Newton's
   law then has no answer: a solve piles up impulses that cancel. Such contacts are locked, and do not
   rebound. */
#pragma once

#include "tiled/contact_system.h"

/* Collective. By a solve that began with the impulses `start`, and has left the system's impulses and this
   `velocity`. `may_close` tells whether its rows let gaps close, as they do for the velocities that bodies
   travel by. Returns whether any contact has been locked. */
bool lock_wedged_contacts(ContactSystem *system, const double *start, const Vector *velocity, bool may_close);
