/* Breaks the welds that have borne too much, and keeps a step's breaks for the log. All is collective. */
#pragma once

#include "contact/table.h"
#include "model/step.h"
#include "parallel/domain.h"

typedef struct Break {
    int64_t a, b; /* a bond's two bodies, the lower id first; or a crushed grain and its new fragment */
    Vec3 point;
    int64_t mode; /* a BreakMode */
} Break;

/* This rank's, in no order. */
typedef ARRAY(Break) Breaks;

extern const char *const break_mode_names[];

/* After a round that would be the last. Returns whether any broke, and the round is then to be repeated: a
   weld must not have passed on a blow that it could not bear. */
bool break_worst_welds(Breaks *breaks, ContactTable *table, const Domain *domain, const Step *step);

/* After the step's last solve. */
void break_overloaded_welds(Breaks *breaks, ContactTable *table, const Domain *domain, const Step *step);

/* Those of all ranks, in order. The caller frees them. */
Breaks breaks_gather(const Breaks *breaks, Communicator *comm);
