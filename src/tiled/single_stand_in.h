/* Offers a ContactSystem's problem in single precision. */
#pragma once

#include "tiled/contact_system.h"

/* The operations of these names in problem.h. */
bool single_stand_in(const Problem *problem, const Vector *impulse, double speed, StandIn *stand_in);
void single_take_back(const Problem *problem, const Vector *single, Vector *impulse);

/* Collective. Finds whether the masses of the latest assembly allow one, unless that is known. */
void single_judge(ContactSystem *system);

/* Whether a problem is to have such a stand-in. If so, this sets the system's units for it. It is collective
   until the assembly has been judged. */
bool single_choose_units(ContactSystem *system, const Problem *problem, double speed);

/* Narrows what an assembly has fixed, unless that is done. The units are chosen. */
void single_follow_assembly(ContactSystem *system);
