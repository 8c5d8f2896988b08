/* A lean system is assembled and solved in single precision alone, without a twin in double precision to
   judge its answers. That halves its memory, and is as good while the errors that the solver may leave are
   far above a float's rounding. docs/solvers.md says when that is. */
#pragma once

#include "tiled/contact_system.h"

/* Whether the scene's size and laws allow it; and whether the tolerances in a step do too. */
bool lean_suits(const Scene *scene, const Controls *controls, int64_t particles);
bool lean_is_allowed(const Step *step, int64_t particles);

/* They are known before the assembly, and the same on every rank. */
Units lean_units(const Step *step);

/* Whether the contacts that this rank has assembled, in either precision, are too much for a lean system. */
bool lean_is_outgrown(const ContactSystem *system);

/* Whether this rank's part of a lean answer is too heavy. Its errors may then be lost in its rounding. */
bool lean_answer_is_blurred(const ContactSystem *system);
