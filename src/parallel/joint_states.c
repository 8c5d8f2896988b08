#include "parallel/joint_states.h"

#include <assert.h>

static_assert(sizeof(NumberedJoint) <= LONGEST_RECORD_WORDS * sizeof(double),
              "the communicator has no type for the joints' records");

Indices own_leads(const Domain *domain, const Scene *scene) {
    Indices leads = {0};
    if (scene->joints.count == 0)
        return leads;
    FOR_NAMED_BODIES (i, domain, scene->bodies.count) {
        int32_t entry = domain->bodies.at[i].entry;
        if (scene->initial.types[entry].mechanism != NO_MECHANISM &&
            mechanism_of(scene, entry)->lead == entry)
            *array_push(&leads) = i;
    }
    return leads;
}

Indices own_joints(const Domain *domain, const Scene *scene) {
    Indices leads = own_leads(domain, scene), joints = {0};
    for (size_t i = 0; i < leads.count; i++) {
        const Mechanism *mechanism = mechanism_of(scene, domain->bodies.at[leads.at[i]].entry);
        for (size_t k = 0; k < mechanism->joints.count; k++)
            *array_push(&joints) = mechanism->joints.at[k];
    }
    array_free(&leads);
    return joints;
}

Indices joined_global_bodies(const Domain *domain, const Scene *scene) {
    Indices joined = {0};
    for (int32_t i = 0; scene->joints.count > 0 && (size_t)i < domain->global_end; i++)
        if (scene->initial.types[domain->bodies.at[i].entry].mechanism != NO_MECHANISM)
            *array_push(&joined) = i;
    return joined;
}

/* Where a lead is about to go. */
typedef struct Destination {
    TileKey tile;
    int32_t lead;
} Destination;

static void send_joints(JointState *states, Domain *domain, const Scene *scene,
                        const Destination *destinations, size_t count) {
    Exchange exchange = EXCHANGE_OF(NumberedJoint);
    for (const Destination *next = destinations; next < destinations + count; next++) {
        int owner = directory_owner(&domain->directory, next->tile);
        if (owner == domain->comm->rank)
            continue;
        const Mechanism *mechanism = mechanism_of(scene, next->lead);
        for (size_t i = 0; i < mechanism->joints.count; i++)
            exchange_post(&exchange, owner,
                          &(NumberedJoint){mechanism->joints.at[i], states[mechanism->joints.at[i]]});
    }
    Delivery arrivals = directory_deliver(&domain->directory, &exchange);
    joint_states_put(states, arrivals.records, arrivals.count);
    free(arrivals.records);
}

void migrate_with_joints(Domain *domain, const Scene *scene, JointState *states) {
    Indices leads = own_leads(domain, scene);
    Destination *destinations = memory_zeroed(leads.count, sizeof(Destination));
    for (size_t i = 0; i < leads.count; i++)
        destinations[i] =
            (Destination){domain->bodies.at[leads.at[i]].tile, domain->bodies.at[leads.at[i]].entry};
    domain_migrate(domain);
    if (scene->joints.count > 0)
        send_joints(states, domain, scene, destinations, leads.count);
    free_all(destinations, leads.at);
}

void joint_states_copy(NumberedJoints *copies, const JointState *states, const Domain *domain,
                       const Scene *scene) {
    Indices own = own_joints(domain, scene);
    copies->count = 0;
    array_resize(copies, own.count);
    for (size_t i = 0; i < own.count; i++)
        copies->at[i] = (NumberedJoint){own.at[i], states[own.at[i]]};
    array_free(&own);
}

void joint_states_put(JointState *states, const NumberedJoint *copies, size_t count) {
    for (size_t i = 0; i < count; i++)
        states[copies[i].number] = copies[i].state;
}

/* It frees the copies. */
static JointState *array_of(NumberedJoint *copies, size_t count, const Scene *scene) {
    JointState *states = memory_zeroed(scene->joints.count, sizeof(JointState));
    joint_states_put(states, copies, count);
    free(copies);
    return states;
}

void joint_states_keep_own(JointState **states, const Domain *domain, const Scene *scene) {
    NumberedJoints own = {0};
    joint_states_copy(&own, *states, domain, scene);
    JointState *kept = array_of(own.at, own.count, scene);
    free(*states);
    *states = kept;
}

void joint_states_rescale(JointState *states, const Domain *domain, const Scene *scene, double ratio) {
    Indices own = own_joints(domain, scene);
    for (size_t i = 0; i < own.count; i++)
        for (int row = 0; row < MOST_JOINT_ROWS; row++)
            states[own.at[i]].impulses[row] *= ratio;
    array_free(&own);
}

typedef void *Gather(Communicator *comm, const void *records, size_t *count, size_t size);

static JointState *gather_by(Gather *gather, const JointState *states, const Domain *domain,
                             const Scene *scene) {
    NumberedJoints own = {0};
    joint_states_copy(&own, states, domain, scene);
    size_t count = own.count;
    NumberedJoint *all = gather(domain->comm, own.at, &count, sizeof(NumberedJoint));
    array_free(&own);
    return array_of(all, count, scene);
}

JointState *joint_states_gather(const JointState *states, const Domain *domain, const Scene *scene) {
    return gather_by(comm_gather, states, domain, scene);
}

JointState *joint_states_gather_all(const JointState *states, const Domain *domain, const Scene *scene) {
    return gather_by(comm_gather_all, states, domain, scene);
}

uint64_t gathered_joints_hash(const JointState *gathered, Communicator *comm, const Scene *scene) {
    uint64_t hash = comm->rank == 0 ? joint_states_hash(gathered, scene->joints.count) : 0;
    comm_share(comm, &hash, sizeof hash);
    return hash;
}

JointState joint_state_share(const JointState *states, const Domain *domain, const Scene *scene,
                             size_t number) {
    Indices own = own_joints(domain, scene);
    JointState state = {0};
    for (size_t i = 0; i < own.count; i++)
        if ((size_t)own.at[i] == number)
            state = states[number];
    array_free(&own);
    comm_merge(domain->comm, &state, sizeof state);
    return state;
}
