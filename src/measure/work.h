/* The work of a step's impulses: each times the mean of the velocities before and after it. None is
 * collective. */
#pragma once

#include "measure/view.h"

typedef struct Transfer {
    double gained;   /* by the bodies */
    double supplied; /* from outside: by drives, surfaces, motors and the cell */
} Transfer;

/* Of the bodies that are awake. */
double tile_kinetic_energy(const StepView *view, const Tile *tile);
double work_gained(const StepView *view, int32_t body, Twist impulse);
Transfer work_of_joint_row(const StepView *view, const JointRow *row);

/* Rows lie by tile, but what they need of their bodies by entry. */
void prefetch_work_of_joint_row(const StepView *view, const JointRow *row);
void tally_work_at_contacts(const StepView *view, Tally *work, Tally *impulses);
