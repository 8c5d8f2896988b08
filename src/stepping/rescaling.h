/* What a step remembers of the last one's impulses, when the two stand for different times. */
#pragma once

#include "model/step.h"
#include "parallel/domain.h"

/* Makes the contacts' and the joints' impulses, and the bodies' jolts, those of the same forces in `step`. */
void rescale_last_impulses(Domain *domain, JointState *joints, const Step *step, double last_span);
void rescale_impulses(Body *bodies, size_t count, ContactCache *cache, JointState *joints, size_t joint_count,
                      double ratio);
