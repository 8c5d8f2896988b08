#include "setup/populate.h"

#include "dynamics/periodic_cell.h"
#include "output/checkpoint.h"
#include "parallel/balance.h"
#include "parallel/joint_states.h"
#include "protocol/servos.h"
#include "scene/journal.h"
#include "scene/scene_file.h"
#include "setup/branch.h"
#include "setup/earlier_run.h"
#include "setup/footprint.h"
#include "setup/idle_events.h"
#include "setup/placement.h"

SavedParts saved_parts(Simulation *simulation) {
    return (SavedParts){simulation->scene, &simulation->progress, &simulation->domain,
                        simulation->machinery.joints, &simulation->ledger};
}

static double named_mean_radius(const Scene *scene) {
    double sum = 0, count = 0;
    for (size_t i = 0; i < scene->bodies.count; i++) {
        const BodyEntry *body = &scene->bodies.at[i];
        bool counts = !body->fixed && body->shape.type != SHAPE_PLANE;
        sum += counts ? body->shape.enclosing : 0;
        count += counts;
    }
    /* If nothing moves, any length will do. */
    return count > 0 ? sum / count : 1;
}

/* The mean radius of the particles or, without any, of the named bodies that move. Entries that are placed
   count by their distribution, so they need not be among `particles`. */
static double grain_radius_of(const Scene *scene, Communicator *comm, const Bodies *particles) {
    Tally radii = {0};
    int64_t read = 0;
    for (size_t i = 0; i < particles->count; i++) {
        if (scene_particle_entry(scene, particles->at[i].entry)->source != PARTICLES_PLACED) {
            tally_add(&radii, particles->at[i].radius);
            read++;
        }
    }
    comm_tally(comm, &radii, 1);
    double sum = tally_sum(&radii), count = (double)comm_sum(comm, read);
    for (size_t i = 0; i < scene->particles.count; i++) {
        const ParticleEntry *entry = &scene->particles.at[i];
        /* A pour counts by what its region holds, which does not depend on how long the run is. */
        double share = entry->rate > 0 ? particle_capacity(entry) : (double)entry->count;
        sum += share * entry->shape.enclosing * sizes_moment(&entry->scale, 1);
        count += share;
    }
    return count > 0 ? sum / count : named_mean_radius(scene);
}

/* Takes each body to its tile, and then the tiles to where METIS wants them. */
static void distribute(Simulation *simulation, const Body *named) {
    const Scene *scene = simulation->scene;
    Domain *domain = &simulation->domain;
    size_t kept = 0;
    for (size_t i = 0; i < domain->loose_bodies.count; i++) {
        Body body = domain->loose_bodies.at[i];
        body.tile = tile_at(body.position, domain->tile_size);
        if (!scene_entry_is_named(scene, body.entry))
            domain->loose_bodies.at[kept++] = body;
    }
    domain->loose_bodies.count = kept;
    for (size_t i = 0; i < scene->bodies.count; i++) {
        int32_t mechanism = scene->initial.types[i].mechanism;
        if (scene_entry_is_global(scene, i))
            domain_add_global(domain, named[i]);
        else if (simulation->comm->rank == 0)
            domain_add_body(
                domain, named[i],
                named[mechanism == NO_MECHANISM ? i : (size_t)scene->initial.mechanisms.at[mechanism].lead]
                    .position);
    }
    domain_migrate(domain);
    memory_give_back();
    balance_afresh(domain, scene->tiles.max_imbalance);
    domain_migrate(domain);
    memory_give_back();
}

bool populate_places_particles(const Scene *scene) {
    for (size_t i = 0; i < scene->particles.count; i++)
        if (scene->particles.at[i].count > 0)
            return true;
    return false;
}

/* `named` has room for the named bodies. */
static bool load_bodies(Simulation *simulation, Scene *scene, const Inputs *inputs, bool draw, Body *named,
                        Error *error) {
    Communicator *comm = simulation->comm;
    Domain *domain = &simulation->domain;
    for (size_t i = 0; i < scene->bodies.count; i++)
        named[i] = scene_named_body(scene, i);
    simulation->progress.next_id = (int64_t)scene->bodies.count;
    double grain_radius = 0;
    if (!(scene->from.path.text ? branch_take_state(saved_parts(simulation), named, &grain_radius, error)
                                : inputs_set_tilt(inputs, scene, comm, domain->cell.state, error)) ||
        !inputs_load(inputs, scene, comm, draw, &domain->loose_bodies, &simulation->progress.next_id, error))
        return false;
    simulation_set_scale(simulation, scene,
                         grain_radius > 0 ? grain_radius
                                          : grain_radius_of(scene, comm, &domain->loose_bodies));
    for (size_t i = 0; i < scene->bodies.count; i++) {
        /* A plane's default mass follows from the grains. */
        named[i].mass = scene_named_body(scene, i).mass;
        body_follow_signals(&named[i], &scene->initial.bodies[i], &scene->initial.types[i], 0, &(Step){0});
    }
    distribute(simulation, named);
    return true;
}

bool populate_load(Simulation *simulation, Scene *scene, const Inputs *inputs, bool draw, Error *error) {
    if (!check_events_act(scene, error) || !earlier_run_bodies(simulation->comm, scene->bodies, error))
        return false;
    Body *named = memory_zeroed(scene->bodies.count, sizeof(Body));
    bool loaded = load_bodies(simulation, scene, inputs, draw, named, error);
    free(named);
    Step first = simulation_next_step(simulation);
    return loaded && check_cell(&simulation->domain, &first, error) &&
           simulation_start_events(simulation, scene, error) &&
           check_servos(&simulation->domain.cell, &first, error);
}

/* Particles are placed before they are fixed. One that an earlier run had fixed may have lost its mass. */
static void weigh_particles(Domain *domain, const Scene *scene) {
    for (Body *body = domain->bodies.at + domain->global_end; body < domain->bodies.at + domain->owned_end;
         body++) {
        if (scene_entry_is_named(scene, body->entry))
            continue;
        const ParticleEntry *entry = scene_particle_entry(scene, body->entry);
        if (entry->fixed || body_is_fixed(body)) {
            body->mass = entry->fixed ? 0 : scene_particle_mass(scene, entry, body->radius);
            body->velocity = (Twist){0};
        }
    }
}

bool populate_finish(Simulation *simulation, bool place, Error *error) {
    if (!placement_run(&simulation->search, place && populate_places_particles(simulation->scene), error))
        return false;
    Step first = simulation_next_step(simulation);
    weigh_particles(&simulation->domain, simulation->scene);
    wrap_bodies(&simulation->domain, &first);
    if (!simulation_fire_events(simulation, error) || !simulation_exchange_particles(simulation, error))
        return false;
    joint_states_keep_own(&simulation->machinery.joints, &simulation->domain, simulation->scene);
    energy_charge(&simulation->energy, &simulation->ledger.energy->start, &simulation->domain, &first);
    return simulation_choose_step(simulation, error);
}

bool populate_from_scene(Simulation *simulation, Scene *scene, Error *error) {
    Inputs inputs;
    return inputs_survey(&inputs, scene, simulation->comm, false, error) &&
           footprint_check(scene, simulation->comm, inputs.particles, footprint_pours_stay(scene), error) &&
           populate_load(simulation, scene, &inputs, true, error) && populate_finish(simulation, true, error);
}

/* The scene may have more events than the checkpoint's, and they may make its steps vary. So may a program
 * have. */
static void restore_ledger(Simulation *simulation, Scene *scene, Checkpoint *checkpoint, Error *error) {
    Ledger stored = {0}, *ledger = &simulation->ledger;
    if (earlier_run_ledger(checkpoint, &stored, error)) {
        if (stored.shape.has_clock && !ledger->shape.has_clock) {
            scene->step_varies = true;
            ledger_start_clock(ledger, 0, scene->time.step);
        }
        if (stored.shape.kept != ledger->shape.kept)
            (void)refuse(error, ((Place){checkpoint->store.path, 0}),
                         "this checkpoint lacks the totals of its measures; restore it from a copy");
        ledger_copy(ledger, &stored);
        if (ledger->shape.has_clock && !stored.shape.has_clock)
            ledger_start_clock(ledger, simulation->progress.step, checkpoint->header.time_step);
        /* Given steps do not keep the times at which events fired. */
        for (size_t i = 0; !ledger->shape.has_clock && i < stored.shape.events; i++)
            ledger->event_times[i].fired =
                greater(ledger->events[i].fired - 1, 0) * checkpoint->header.time_step;
        Step next = simulation_next_step(simulation);
        check_events_lie_ahead(ledger, stored.shape.events, &next, error);
    }
    free(stored.words);
}

/* The end may have changed, and so may the appointments. */
static bool resume_steps(Simulation *simulation, Error *error) {
    Clock *clock = simulation->ledger.clock;
    if (simulation->progress.step == 0 && clock->scales_with_end > 0) {
        clock->longest = 0;
        return simulation_choose_step(simulation, error);
    }
    simulation_plan_step(simulation);
    return true;
}

static bool restore(Simulation *simulation, Scene *scene, Checkpoint *checkpoint, Error *error) {
    Communicator *comm = simulation->comm;
    Domain *domain = &simulation->domain;
    scene_keep_stopping_rule(scene, checkpoint->scene_text);
    scene->journal = journal_read(&scene->arena, checkpoint->scene_text);
    simulation_set_scale(simulation, scene, checkpoint->header.grain_radius);
    simulation->progress = checkpoint->header.progress;
    if (!inputs_survey(&(Inputs){0}, scene, comm, true, error) ||
        !scene_check_same_physics(scene, checkpoint->scene_text, error) ||
        !footprint_check(scene, comm, checkpoint->header.bodies, false, error) ||
        !checkpoint_share_bodies(checkpoint, comm, &domain->loose_bodies, error) ||
        !checkpoint_share_contacts(checkpoint, comm, &domain->loose_cache, error))
        return false;
    if (checkpoint_read_joints(checkpoint, simulation->machinery.joints, scene->joints.count, error))
        restore_ledger(simulation, scene, checkpoint, error);
    if (!comm_agree(comm, error))
        return false;
    Body *named = memory_zeroed(scene->bodies.count, sizeof(Body));
    bodies_gather_first(comm, domain->loose_bodies.at, domain->loose_bodies.count, named,
                        scene->bodies.count);
    distribute(simulation, named);
    free(named);
    joint_states_keep_own(&simulation->machinery.joints, domain, scene);
    return simulation_start_events(simulation, scene, error) && resume_steps(simulation, error);
}

bool populate_from_checkpoint(Simulation *simulation, Scene *scene, const char *path, Error *error) {
    Checkpoint checkpoint;
    checkpoint_open(&checkpoint, path, error);
    bool restored = comm_agree(simulation->comm, error) && restore(simulation, scene, &checkpoint, error);
    checkpoint_close(&checkpoint);
    return restored;
}
