/* A joint's state is on the rank that owns its mechanism's lead, and moves with that. Each rank has an array
   with room for all joints, of which it touches only its own. The other entries mean nothing. */
#pragma once

#include "model/scene.h"
#include "parallel/domain.h"

/* The indices of the leads that this rank answers for, in rising order. The caller frees them. */
Indices own_leads(const Domain *domain, const Scene *scene);

static inline const Mechanism *mechanism_of(const Scene *scene, int32_t entry) {
    return &scene->initial.mechanisms.at[scene->initial.types[entry].mechanism];
}

/* The numbers of their joints. The caller frees them. */
Indices own_joints(const Domain *domain, const Scene *scene);

/* The indices of the global bodies that belong to a mechanism. The caller frees them. */
Indices joined_global_bodies(const Domain *domain, const Scene *scene);

/* Collective. As domain_migrate, but the joints follow. */
void migrate_with_joints(Domain *domain, const Scene *scene, JointState *states);

/* For an array that was filled for all joints: replaces it by one that takes memory only for this rank's. */
void joint_states_keep_own(JointState **states, const Domain *domain, const Scene *scene);

void joint_states_rescale(JointState *states, const Domain *domain, const Scene *scene, double ratio);

typedef struct NumberedJoint {
    int64_t number;
    JointState state;
} NumberedJoint;

typedef ARRAY(NumberedJoint) NumberedJoints;

/* Replaces the copies by those of this rank's states. */
void joint_states_copy(NumberedJoints *copies, const JointState *states, const Domain *domain,
                       const Scene *scene);
void joint_states_put(JointState *states, const NumberedJoint *copies, size_t count);

/* Collective. All states by number, which the caller frees. The first gives them only to rank 0. */
JointState *joint_states_gather(const JointState *states, const Domain *domain, const Scene *scene);
JointState *joint_states_gather_all(const JointState *states, const Domain *domain, const Scene *scene);

/* Collective. Gives every rank the hash of what the first of those has gathered. */
uint64_t gathered_joints_hash(const JointState *gathered, Communicator *comm, const Scene *scene);

/* Collective. Gives every rank the state of one joint. */
JointState joint_state_share(const JointState *states, const Domain *domain, const Scene *scene,
                             size_t number);
