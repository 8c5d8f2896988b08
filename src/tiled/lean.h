/* A lean system is assembled and solved in single precision alone, without a twin in double precision to
   judge its answers. That halves its memory, and is as good while the errors that the solver may leave are
   far above a float's rounding. docs/solvers.md says when that is. */
#pragma once

#include "tiled/contact_system.h"

/* Whether the scene's laws and the solver's settings allow it, with so many particles. */
bool lean_is_allowed(const Step *step, int64_t particles);

/* They are known before the assembly, and the same on every rank. */
Units lean_units(const Step *step);

/* Whether the contacts that this rank has assembled, in either precision, are too much for a lean system. */
bool lean_is_outgrown(const ContactSystem *system);
