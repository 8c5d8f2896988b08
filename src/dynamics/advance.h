/* Takes the bodies to where they end the step. */
#pragma once

#include "dynamics/movement.h"

/* `separated` is null unless the last solve was one that removes overlap. This is not collective: the caller
   must agree on the error. */
void advance_bodies(Movement *movement, Domain *domain, const Motions *motions,
                    const ContactSystem *separated, const Step *step, Error *error);
