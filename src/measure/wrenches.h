/* The contacts' load on each named body, in the last step and since the last row of its log. */
#pragma once

#include "dynamics/pushes.h"
#include "measure/view.h"

typedef struct NamedLoad {
    Wrench wrench;
    double normal_force; /* the sum of the contacts' pressing forces, which do not cancel on a curved wall */
    double power;        /* that its drive or its surface supplies to them */
} NamedLoad;

/* Collective. It does nothing unless a body is logged. */
void measure_wrenches(NamedLoad *loads, Ledger *ledger, const StepView *view);
