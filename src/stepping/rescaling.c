#include "stepping/rescaling.h"

#include "contact/table.h"
#include "parallel/joint_states.h"

void rescale_last_impulses(Domain *domain, JointState *joints, const Step *step, double last_span) {
    if (step->span == last_span || last_span == 0)
        return;
    rescale_impulses(domain->bodies.at, domain->owned_end, &domain->cache, NULL, 0, step->span / last_span);
    joint_states_rescale(joints, domain, step->scene, step->span / last_span);
}

void rescale_impulses(Body *bodies, size_t count, ContactCache *cache, JointState *joints, size_t joint_count,
                      double ratio) {
    for (size_t i = 0; i < count; i++)
        bodies[i].jolt *= ratio;
    for (CachedContact *cached = cache->at; cached < cache->at + cache->count; cached++)
        if (cached->feature >= 0 || cached->feature == TORQUE_FEATURE)
            cached->impulse = vec3_scale(ratio, cached->impulse);
    for (size_t i = 0; i < joint_count; i++)
        for (int row = 0; row < MOST_JOINT_ROWS; row++)
            joints[i].impulses[row] *= ratio;
}
