#include "stepping/rescaling.h"

#include "contact/table.h"

void rescale_last_impulses(Domain *domain, JointState *joints, const Step *step, double last_span) {
    if (step->span == last_span || last_span == 0)
        return;
    rescale_impulses(domain, joints, step->scene->joints.count, step->span / last_span);
}

void rescale_impulses(Domain *domain, JointState *joints, size_t joint_count, double ratio) {
    for (size_t i = 0; i < domain->owned_end; i++)
        domain->bodies.at[i].jolt *= ratio;
    for (CachedContact *cached = domain->cache.at; cached < domain->cache.at + domain->cache.count; cached++)
        if (cached->feature >= 0 || cached->feature == TORQUE_FEATURE)
            cached->impulse = vec3_scale(ratio, cached->impulse);
    for (size_t i = 0; i < joint_count; i++)
        for (int row = 0; row < MOST_JOINT_ROWS; row++)
            joints[i].impulses[row] *= ratio;
}
