/* What a program reads between steps. All of it follows from what a checkpoint holds. */
#include "api/handles.h"
#include "base/hash.h"
#include "parallel/joint_states.h"
#include "scene/fields.h"

bool find_entry(Call *call, Communicator *comm, const char *kind, const char *name, const void *entries,
                size_t count, size_t size, size_t *index) {
    if (!call_check_same(call, comm, hash_text(0, name), "the name"))
        return false;
    Arena arena = {0};
    const char **names = list_names(&arena, entries, count, size);
    int found = text_find(names, name);
    if (found < 0)
        (void)refuse(&call->error, call->place, "there is no %s '%s'; %s", kind, name,
                     count > 0 ? text_advise(&arena, names, name) : "add one to the scene");
    *index = (size_t)found;
    arena_free(&arena);
    return found >= 0;
}

static bool find_body(Call *call, TalusSimulation *handle, const char *name, size_t *index) {
    *index = (size_t)scene_body_called(&handle->scene, name);
    return *index != SIZE_MAX ? call_check_same(call, &handle->comm, hash_text(0, name), "the name")
                              : FIND_ENTRY(call, handle, "body", name, bodies, index);
}

bool find_joint(Call *call, TalusSimulation *handle, const char *name, size_t *index) {
    *index = (size_t)scene_joint_called(&handle->scene, name);
    return *index != SIZE_MAX ? call_check_same(call, &handle->comm, hash_text(0, name), "the name")
                              : FIND_ENTRY(call, handle, "joint", name, joints, index);
}

TalusProgress talus_simulation_progress(const TalusSimulation *simulation) {
    const Run *run = &simulation->run;
    const Progress *progress = &run->simulation.progress;
    return (TalusProgress){.state = (TalusRunState)run->state,
                           .step = progress->step,
                           .checkpointed_step = run->checkpointed_step,
                           .time = simulation_time(&run->simulation),
                           .time_step = simulation_next_step(&run->simulation).length,
                           .particles = simulation_particles(&run->simulation),
                           .contacts = progress->contacts,
                           .unconverged_steps = progress->unconverged_steps,
                           .outrun_steps = progress->outrun_steps,
                           .max_overlap = progress->max_overlap,
                           .end_time = simulation->scene.time.end,
                           .steps_vary = scene_has_auto_step(&simulation->scene)};
}

static void vec3_store(Vec3 vector, double numbers[3]) {
    numbers[0] = vector.x;
    numbers[1] = vector.y;
    numbers[2] = vector.z;
}

static TalusBody public_body(const Scene *scene, const Body *body) {
    Quat q = body->orientation;
    TalusBody result = {.id = body->id,
                        .name = scene_entry_name(scene, body->entry).text,
                        .is_particle = !scene_entry_is_named(scene, body->entry),
                        .orientation = {q.w, q.x, q.y, q.z},
                        .radius = body->radius,
                        .mass = body->mass};
    vec3_store(body->position, result.position);
    vec3_store(body->velocity.linear, result.velocity);
    vec3_store(body->velocity.angular, result.angular_velocity);
    return result;
}

const TalusBody *talus_simulation_bodies(TalusSimulation *simulation, size_t *count) {
    const Domain *domain = &simulation->run.simulation.domain;
    size_t first = domain_first_counted(domain);
    *count = domain->owned_end - first;
    array_resize(&simulation->bodies, *count);
    for (size_t i = 0; i < *count; i++)
        simulation->bodies.at[i] = public_body(&simulation->scene, &domain->bodies.at[first + i]);
    return simulation->bodies.at;
}

/* The others are a pair's spring, its torque and its bond. */
static bool is_contact(const CachedContact *cached) {
    return cached->feature >= 0;
}

static Vec3 force_on_host(const Simulation *simulation, const CachedContact *cached) {
    return vec3_scale(1 / last_span(simulation->scene, simulation->ledger.clock), cached->impulse);
}

const TalusContact *talus_simulation_contacts(TalusSimulation *simulation, size_t *count) {
    const ContactCache *cache = &simulation->run.simulation.domain.cache;
    array_resize(&simulation->contacts, cache->count);
    *count = 0;
    for (const CachedContact *cached = cache->at; cached < cache->at + cache->count; cached++) {
        if (!is_contact(cached))
            continue;
        TalusContact *contact = &simulation->contacts.at[(*count)++];
        *contact = (TalusContact){
            .a = cached->host, .b = id_without_alias(cached->guest), .feature = cached->feature};
        vec3_store(force_on_host(&simulation->run.simulation, cached), contact->force);
    }
    return simulation->contacts.at;
}

static Vec3 sum_contact_forces(TalusSimulation *handle, int64_t id) {
    const ContactCache *cache = &handle->run.simulation.domain.cache;
    Tally sums[3] = {0};
    for (const CachedContact *cached = cache->at; cached < cache->at + cache->count; cached++)
        if (is_contact(cached) && (cached->host == id || id_without_alias(cached->guest) == id))
            tally_add_vector(sums, vec3_scale(cached->host == id ? 1 : -1,
                                              force_on_host(&handle->run.simulation, cached)));
    comm_tally(&handle->comm, sums, 3);
    return tally_vector_sum(sums);
}

TalusStatus talus_simulation_body(TalusSimulation *simulation, const char *name, TalusBody *body,
                                  double contact_force[3], TalusError *error) {
    Call call = call_begin(__func__);
    size_t id = 0;
    if (find_body(&call, simulation, name, &id)) {
        Body found = domain_share_body(&simulation->run.simulation.domain, (int64_t)id);
        *body = public_body(&simulation->scene, &found);
        if (contact_force)
            vec3_store(sum_contact_forces(simulation, (int64_t)id), contact_force);
    }
    return call_end(&call, error);
}

/* From the bodies, because what the logs report of a joint is not there before a job's first step. */
static TalusJoint measure_joint(Simulation *simulation, size_t index) {
    const JointEntry *joint = &simulation->scene->joints.at[index];
    JointState state =
        joint_state_share(simulation->machinery.joints, &simulation->domain, simulation->scene, index);
    Pose poses[2] = {POSE_IDENTITY, POSE_IDENTITY};
    Twist velocities[2] = {0};
    for (int side = 0; side < 2; side++) {
        if (joint->body[side] == WORLD)
            continue;
        Body body = domain_share_body(&simulation->domain, joint->body[side]);
        poses[side] = body_pose(&body);
        velocities[side] = body.velocity;
    }
    JointFrames frames = joint_frames(joint, poses);
    Measure measure = joint_measure(&frames, joint_main_coordinate(joint->type), state.angle);
    TalusJoint result = {.position = measure.value, .speed = measure_rate(&measure, velocities)};
    vec3_store(state.force, result.force);
    vec3_store(state.moments[0], result.moment);
    return result;
}

TalusStatus talus_simulation_joint(TalusSimulation *simulation, const char *name, TalusJoint *joint,
                                   TalusError *error) {
    Call call = call_begin(__func__);
    size_t index = 0;
    if (find_joint(&call, simulation, name, &index))
        *joint = measure_joint(&simulation->run.simulation, index);
    return call_end(&call, error);
}

uint64_t talus_simulation_state_hash(TalusSimulation *simulation) {
    return simulation_hash(&simulation->run.simulation);
}
