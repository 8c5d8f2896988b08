/* Poses a step's problem, and brings its answer back to the tables of contacts and joints. What works with a
   ContactSystem from outside goes by contact and by row, and needs to know nothing of its layout. */
#pragma once

#include "tiled/contact_system.h"

/* Collective, as are the next two. The system's `impulse` is where to start from, and takes the answer. */
Problem contact_system_pose(ContactSystem *system);

/* Both fill in the tables, the cell's next rates and the bodies' response. The first follows a solve of that
   problem, and the second a change of the impulses by other means, which leaves the outcomes as they were. */
void contact_system_take_solution(ContactSystem *system, Problem *problem, const Vector *velocity);
void contact_system_take_impulses(ContactSystem *system);

/* Once the step's impulses are final: gives each tangential spring the force that it ends with. */
void contact_system_finish_springs(const ContactSystem *system);

/* The change of an owned or global body's velocity, for the impulses that a problem saw last. */
Twist contact_system_response(const ContactSystem *system, size_t body);

/* On a contact's host, in the world frame. The table has the same, unless the rows have been changed since.
 */
Vec3 contact_system_impulse(const ContactSystem *system, size_t contact);

/* Collective. For each contact, and then for each row of a joint: how far one projected step would still move
   its impulse, as a speed. In a lean system it is at least the rounding of its load. The caller frees the
   result. */
double *contact_system_errors(ContactSystem *system);
