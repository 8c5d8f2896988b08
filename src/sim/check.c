#include "sim/check.h"

#include <inttypes.h>

#include "sim/cautions.h"
#include "sim/footprint.h"
#include "sim/inputs.h"
#include "sim/populate.h"
#include "sim/stages.h"
#include "solver/method.h"

/* Times the useful number of ranks. Up to here, more ranks still help a little. */
enum { IDLE_RANKS_FACTOR = 2 };

static void print_needs(const Simulation *simulation, int64_t particles) {
    const Scene *scene = simulation->scene;
    int64_t ranks = footprint_useful_ranks(scene, particles);
    double bytes = footprint_bytes(scene, particles, simulation->team->size);
    printf("scene: %s is valid\n", scene->path);
    printf("bodies: %zu\nparticles: %" PRId64 "\n", scene->bodies.count, particles);
    if (scene->joints.count > 0)
        printf("joints: %zu\n", scene->joints.count);
    printf("steps: %" PRId64 "\n", scene_steps(scene, scene->time.end));
    printf("solver: %s, with friction %s\n", simulation->solver.method->name,
           friction_law_names[simulation->system.law]);
    printf("tile size: %g\n", scene->tiles.size);
    printf("memory: %.0f MB in all, on %d rank%s\n", bytes / 1e6, simulation->team->size,
           simulation->team->size == 1 ? "" : "s");
    printf("useful ranks: %" PRId64 "\n", ranks);
    fflush(stdout);
}

static void warn_of_idle_ranks(const Simulation *simulation, int64_t particles) {
    int64_t useful = footprint_useful_ranks(simulation->scene, particles);
    if (simulation->team->rank == 0 && simulation->team->size > IDLE_RANKS_FACTOR * useful)
        fprintf(stderr,
                "warning: on %d ranks most would wait, because there are too few tiles to share out; use "
                "about %" PRId64 "\n",
                simulation->team->size, useful);
}

/* Reads every file, but draws no particle, so that a login node can check a scene for a whole cluster. */
static bool check_inputs(Simulation *simulation, Error *error) {
    Scene *scene = simulation->scene;
    Team *team = simulation->team;
    Inputs inputs;
    int64_t next_id = 0, placed = 0;
    if (!inputs_survey(&inputs, scene, team, false, error) ||
        !inputs_load(&inputs, scene, team, false, &simulation->domain.loose_bodies, &next_id, error))
        return false;
    for (size_t i = 0; i < scene->particles.count; i++)
        placed += scene->particles.at[i].count;
    int64_t particles = next_id - (int64_t)scene->bodies.count + placed;
    simulation_set_scale(simulation, populate_grain_radius(scene, team, &simulation->domain.loose_bodies));
    if (!check_events(simulation, error) || !check_cell(simulation, error) ||
        !check_servos(simulation, error))
        return false;
    Error too_large = {0};
    footprint_check(scene, team, particles, &too_large);
    if (team->rank == 0)
        print_needs(simulation, particles);
    if (team->rank == 0 && too_large.status != TALUS_OK)
        fprintf(stderr, "warning: a run here would be refused: %s\n", too_large.message);
    warn_of_idle_ranks(simulation, particles);
    warn_of_long_step(simulation);
    if (too_large.status == TALUS_OK)
        warn_of_overlap(simulation);
    return true;
}

bool check_scene(Scene *scene, Team *team, Error *error) {
    Simulation simulation;
    bool valid =
        simulation_open(&simulation, scene, team, wall_clock(), error) && check_inputs(&simulation, error);
    simulation_close(&simulation);
    return valid;
}
