/* The parts of a simulation that the rounds of a step work on. */
#pragma once

#include "contact/cache.h"
#include "contact/selection.h"
#include "dynamics/impulses.h"
#include "dynamics/pushes.h"
#include "dynamics/waking.h"
#include "matter/breaks.h"
#include "parallel/timers.h"
#include "tiled/shift.h"

typedef struct RoundParts {
    Timers *timers;
    Domain *domain;
    Machinery *machinery;
    Sleeping *sleeping;
    Pushes *pushes;
    JointTable *joints;
    Search *search;
    NarrowPhase *narrow;
    ContactTable *contacts;
    PastContacts *past;
    ContactSystem *system;
    Solving *solving;
    ShiftProblem *shift;
    Breaks *breaks;
    StepReport *report;
    int64_t particles; /* on all ranks */
    bool check_invariants;
} RoundParts;
