/* The net under the physics: it warns of energy that comes from nowhere. */
#pragma once

#include "measure/view.h"

enum { AUDIT_GAIN, AUDIT_WORK, AUDIT_IMPULSES, AUDIT_KINETIC, AUDIT_STORED, AUDIT_PULLS, AUDIT_SUMS };

typedef struct Audit {
    Tally sums[AUDIT_SUMS];
} Audit;

/* The first is called before the bodies advance. The second follows that, and the third the next comm_tally.
 */
Audit audit_impulses(const StepView *view);
void audit_motion(Audit *audit, const StepView *view);
void monitor_energy(Monitor *monitor, const Audit *audit, const StepView *view, bool converged);
