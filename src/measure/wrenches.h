/* The contacts' load on each named body, in the last step and since the last row of its log. */
#pragma once

#include "dynamics/pushes.h"
#include "measure/view.h"

typedef struct NamedLoad {
    Wrench wrench;
    double normal_force; /* the sum of the contacts' pressing forces, which do not cancel on a curved wall */
    double power;        /* that its drive or its surface supplies to them */
} NamedLoad;

/* Of the named bodies that are watched. */
typedef struct WrenchTallies {
    Indices entries;
    Tally *sums;
} WrenchTallies;

/* The second follows the next comm_tally, and frees them. It also adds the loads to the sums for the log. */
WrenchTallies tally_wrenches(const StepView *view);
void record_wrenches(NamedLoad *loads, Ledger *ledger, WrenchTallies all, const Step *step);
