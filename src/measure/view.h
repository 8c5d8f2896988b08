/* What measures may read of a step. They change none of it. */
#pragma once

#include "contact/table.h"
#include "dynamics/movement.h"
#include "measure/dormant_pairs.h"
#include "mechanics/joint_table.h"
#include "model/ledger.h"

/* A body's neighbours that press on it: all, and those that are not rattlers. A rattler has none of the
 * second. */
typedef struct Coordination {
    double all, held;
} Coordination;

typedef struct Locator Locator;

typedef struct StepView {
    const Step *step;
    const Domain *domain;
    const Search *search;
    const ContactTable *contacts;
    const JointTable *joints;
    const Machinery *machinery;
    const Movement *movement;
    const Ledger *ledger;
    const DormantPairs *dormant;
    const double *heat_flows;         /* by measure */
    const Coordination *coordination; /* by body, for a sample that needs the contacts */
    Locator *locator;                 /* for a sample, or for totals; see locator.h */
} StepView;

/* A named body's index before the migration, on the one rank that answers for it in sums. Elsewhere, and for
   an entry of -1, it is -1. */
static inline int32_t view_counted_index(const StepView *view, int64_t entry) {
    if (entry < 0)
        return -1;
    const Domain *domain = view->domain;
    size_t index = (size_t)view->machinery->named[entry].index;
    bool is_counted = index >= domain_first_counted(domain) && index < domain->owned_end;
    return is_counted && domain->bodies.at[index].entry == entry ? (int32_t)index : -1;
}
