#include "sim/simulation.h"

#include "sim/stages.h"

bool simulation_open(Simulation *simulation, Scene *scene, Team *team, double start_time, Error *error) {
    *simulation = (Simulation){.scene = scene, .team = team};
    timers_open(&simulation->timers, start_time);
    domain_open(&simulation->domain, team, 0);
    simulation->search = (Search){.scene = scene, .domain = &simulation->domain};
    simulation->system = (ContactSystem){.scene = scene,
                                         .domain = &simulation->domain,
                                         .kernels = kernels_find(NULL),
                                         .law = scene_law(scene)};
    machinery_open(&simulation->machinery, scene, &simulation->domain.bodies);
    simulation->system.joints = (JointSystem){.machinery = &simulation->machinery,
                                              .slot_of = memory_zeroed(scene->bodies.count, sizeof(int32_t))};
    simulation->domain.followers_end = scene->joints.count > 0 ? (int64_t)scene->bodies.count : 0;
    simulation->wrenches = memory_zeroed(scene->bodies.count, sizeof(Wrench));
    if (!solver_configure(&simulation->solver, &scene->solver, simulation->system.law, error) ||
        (scene->joints.count > 0 && !solver_check_takes_joints(&simulation->solver, error)))
        return false;
    scene->solver.options = solver_resolved_options(&simulation->solver, &scene->arena);
    return true;
}

void simulation_set_scale(Simulation *simulation, double grain_radius) {
    scene_set_grain_radius(simulation->scene, grain_radius);
    simulation->domain.tile_size = simulation->scene->tiles.size;
    simulation->solver.settings = simulation->scene->solver;
    configure_separator(simulation);
}

void simulation_close(Simulation *simulation) {
    timers_close(&simulation->timers);
    domain_free(&simulation->domain);
    search_free(&simulation->search);
    contact_system_free(&simulation->system);
    workspace_free(&simulation->workspace);
    shaped_contacts_free(&simulation->shaped);
    machinery_close(&simulation->machinery);
    free(simulation->wrenches);
    array_free(&simulation->new_contacts);
    array_free(&simulation->named_touches);
    array_free(&simulation->cuts);
    array_free(&simulation->separation_offset);
    array_free(&simulation->separation_impulse);
    array_free(&simulation->separation_low);
    array_free(&simulation->separation_high);
}
