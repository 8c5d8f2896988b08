/* The contacts' load on each named body, in the last step and since the last row of its log. The rank
   that has the body in its NamedShare keeps them. */
#pragma once

#include "dynamics/pushes.h"
#include "measure/view.h"
#include "parallel/named_share.h"

typedef struct NamedLoad {
    Wrench wrench;
    double normal_force; /* the sum of the contacts' pressing forces, which do not cancel on a curved wall */
    double power;        /* that its drive or its surface supplies to them */
} NamedLoad;

/* Of the watched bodies in this rank's share. */
typedef struct WrenchTallies {
    NamedShare share;
    Indices entries;
    Tally *sums;
} WrenchTallies;

/* The first is collective. The second follows the next comm_tally, and frees them. It also adds the loads to
   the sums for the log. */
WrenchTallies tally_wrenches(const StepView *view);
void record_wrenches(NamedLoad *loads, Ledger *ledger, WrenchTallies all, const Step *step);

/* What a body's moving surface does in the step, at one contact. */
double surface_work_at(const StepView *view, const NamedTouch *touch);
