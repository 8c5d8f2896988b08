/* How long a step may be, by what the scene does to its bodies. Each limit is infinite where nothing sets it.
   They look ahead for the step's `length`, which may be infinite too. Those that take a share are
   collective. */
#pragma once

#include "model/step.h"
#include "parallel/named_share.h"

/* In radii of the smaller body: how far two that are near may pass each other in a step. */
#define LONGEST_PASS 0.5

/* In radians a step: for named bodies, and for particles that are not spheres. */
#define LONGEST_TURN 0.1
#define LONGEST_TUMBLE 0.5

/* From gravity, forces, torques and stresses. `pushed` is an acceleration in radii, by a program's forces on
   this rank. */
double limit_by_forces(const Step *step, const NamedShare *share, double pushed);

/* From the periods of sines and of joints' springs. `fall` is the limit by forces. */
double limit_by_periods(const Step *step, const NamedShare *share, double fall);

/* From drives, motors, strain rates and pours. */
double limit_by_drives(const Step *step, const NamedShare *share, const Ledger *ledger);

/* One of the limits by forces. */
double limit_by_bridges(const Scene *scene, const Controls *controls);
