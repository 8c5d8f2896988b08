#include "sim/simulation.h"

#include "model/roster.h"
#include "parallel/joint_states.h"
#include "protocol/events.h"
#include "protocol/feeds.h"
#include "scene/scene_file.h"
#include "stepping/calendar.h"
#include "stepping/choice.h"

static void open_protocol(Simulation *simulation) {
    const Scene *scene = simulation->scene;
    const DomainSettings *domain = &scene->domain;
    simulation->ledger = ledger_open(scene);
    simulation->domain.cell = scene_cell(scene, simulation->ledger.cell);
    for (int axis = 0; axis < 3; axis++)
        simulation->ledger.cell->length[axis] = vec3_component(vec3_sub(domain->max, domain->min), axis);
    simulation->samples = samples_open(scene, &simulation->ledger);
    simulation->energy = energy_open(scene, simulation->ledger.energy);
}

bool simulation_open(Simulation *simulation, Scene *scene, Communicator *comm, double start_time,
                     Error *error) {
    *simulation = (Simulation){.scene = scene, .controls = scene->initial, .comm = comm, .pause = INFINITY};
    timers_open(&simulation->timers, start_time);
    domain_open(&simulation->domain, comm, 0);
    simulation->search =
        (Search){.scene = scene, .controls = &simulation->controls, .domain = &simulation->domain};
    simulation->system = (ContactSystem){.scene = scene,
                                         .step = &simulation->machinery.step,
                                         .controls = &simulation->controls,
                                         .domain = &simulation->domain,
                                         .table = &simulation->contacts,
                                         .kernels = kernels_find(NULL),
                                         .law = controls_friction_law(&simulation->controls)};
    machinery_open(&simulation->machinery, scene, &simulation->controls, &simulation->domain.bodies);
    simulation->system.joints = (JointSystem){.machinery = &simulation->machinery,
                                              .slot_of = memory_zeroed(scene->bodies.count, sizeof(int32_t))};
    simulation->domain.followers_end = scene->joints.count > 0 ? (int64_t)scene->bodies.count : 0;
    simulation->loads = memory_zeroed(scene->bodies.count, sizeof(NamedLoad));
    simulation->matter.heat_flows = memory_zeroed(scene->measures.count, sizeof(double));
    simulation->narrow.machinery = simulation->dormant.narrow.machinery = &simulation->machinery;
    open_protocol(simulation);
    if (!configure_solver(&simulation->solving.solver, scene, &scene->initial, error))
        return false;
    scene->initial.solver.options = solver_resolved_options(&simulation->solving.solver, &scene->arena);
    return true;
}

void simulation_set_scale(Simulation *simulation, Scene *scene, double grain_radius) {
    scene_set_grain_radius(scene, grain_radius);
    scene->initial.roster = roster_of(scene, &scene->initial);
    simulation->controls = scene->initial;
    simulation->domain.tile_size = scene->tiles.size;
    simulation->solving.solver.settings = simulation->controls.solver;
}

static bool apply_fired_events(Simulation *simulation, Error *error) {
    Step next = simulation_next_step(simulation);
    return apply_events(&simulation->effects, &simulation->controls, &simulation->solving.solver,
                        simulation->ledger.events, &next, error);
}

bool simulation_start_events(Simulation *simulation, Scene *scene, Error *error) {
    scene->resolved_text = scene_resolved_text(scene, &scene->arena);
    return event_effects_open(&simulation->effects, scene, error) && apply_fired_events(simulation, error);
}

bool simulation_fire_events(Simulation *simulation, Error *error) {
    Step next = simulation_next_step(simulation);
    Readings readings = {simulation_log_source(simulation), &simulation->samples};
    fire_events(&simulation->ledger, &readings, &next);
    return apply_fired_events(simulation, error);
}

bool simulation_exchange_particles(Simulation *simulation, Error *error) {
    Step next = simulation_next_step(simulation);
    if (!exchange_particles(&simulation->domain, &simulation->ledger, &simulation->progress.next_id, &next,
                            error))
        return false;
    migrate_with_joints(&simulation->domain, simulation->scene, simulation->machinery.joints);
    label_fragments(&simulation->matter.labelled, &simulation->domain, &next);
    return true;
}

bool simulation_choose_step(Simulation *simulation, Error *error) {
    if (!scene_has_auto_step(simulation->scene))
        return true;
    Step next = simulation_next_step(simulation);
    if (!choose_step(&simulation->ledger, &simulation->search, &simulation->report,
                     simulation->pushes.hardest, &next, error))
        return false;
    simulation_plan_step(simulation);
    return true;
}

void simulation_plan_step(Simulation *simulation) {
    if (scene_has_auto_step(simulation->scene))
        plan_step(&simulation->ledger, simulation->scene, &simulation->controls, simulation->pause);
}

void simulation_close(Simulation *simulation) {
    timers_close(&simulation->timers);
    event_effects_close(&simulation->effects);
    domain_free(&simulation->domain);
    search_free(&simulation->search);
    contact_system_free(&simulation->system);
    solving_free(&simulation->solving);
    narrow_free(&simulation->narrow);
    contact_table_free(&simulation->contacts);
    dormant_free(&simulation->dormant);
    free_all(simulation->sleeping.borders.at, simulation->sleeping.slept.at,
             simulation->sleeping.bearings.of.at);
    machinery_close(&simulation->machinery);
    arena_free(&simulation->samples.arena);
    free_all(simulation->ledger.words, simulation->chains.at, simulation->loads);
    free_all(simulation->past.cache.at, simulation->movement.origins.at, simulation->movement.travel.at,
             simulation->movement.jolts.at, simulation->movement.batch);
    free_all(simulation->joints.mechanisms.at, simulation->joints.tile_start.at, simulation->joints.rows.at);
    pushes_free(&simulation->pushes);
    matter_free(&simulation->matter);
    free_all(simulation->shift.offset.at, simulation->shift.impulse.at, simulation->shift.low.at,
             simulation->shift.high.at);
}

uint64_t simulation_hash(Simulation *simulation) {
    JointState *joints =
        joint_states_gather(simulation->machinery.joints, &simulation->domain, simulation->scene);
    uint64_t of_joints = gathered_joints_hash(joints, simulation->comm, simulation->scene);
    free(joints);
    return domain_hash(&simulation->domain) +
           ledger_hash(simulation->ledger.words, simulation->ledger.hashed_count) +
           ledger_hash(simulation->ledger.kept, simulation->ledger.shape.kept) + of_joints;
}
