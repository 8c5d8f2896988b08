/* It takes a run's own way to time 0, so it refuses what a run would. */
#include "setup/check.h"

#include <inttypes.h>

#include "geometry/pieces.h"
#include "setup/footprint.h"
#include "setup/populate.h"
#include "setup/warnings.h"
#include "solver/method.h"

/* Times the useful number of ranks. Up to here, more ranks still help a little. */
enum { IDLE_RANKS_FACTOR = 2 };

/* Placing is tried if it takes seconds, so that a login node can check a scene for a whole cluster. The
   figures are in spheres. */
#define MOST_PLACED_FOR_RANK 50000.0
#define COST_OF_CONVEX 10.0
#define COST_OF_CONCAVE 20.0

static bool is_cheap_to_place(const Scene *scene, int ranks) {
    double cost = 0;
    for (size_t i = 0; i < scene->particles.count; i++) {
        const Shape *shape = &scene->particles.at[i].shape;
        cost += (double)scene->particles.at[i].count * (shape->type == SHAPE_SPHERE ? 1
                                                        : shape_is_convex(shape)    ? COST_OF_CONVEX
                                                                                    : COST_OF_CONCAVE);
    }
    return cost <= MOST_PLACED_FOR_RANK * ranks;
}

static bool check_sweep(const Scene *scene, Word name, Bounds bounds, Vec3 velocity, Error *error) {
    Vec3 travel = vec3_scale(scene->time.end > 0 ? scene->time.step : 0,
                             vec3_add_scaled(velocity, scene->time.step, scene->initial.gravity));
    return reach_is_searchable((Bounds){bounds.low, vec3_add(bounds.high, vec3_abs(travel))},
                               scene->tiles.size) ||
           refuse(error, name.place,
                  "'%s' is too large or too fast: it sweeps too many tiles in its first step; shorten "
                  "time.step or "
                  "raise tiles.size",
                  name.text);
}

/* A run finds this out in its first search. Entries stand for the particles that are not there yet. */
static bool check_sweeps(Simulation *simulation, Error *error) {
    const Scene *scene = simulation->scene;
    for (size_t i = 0; i < scene->particles.count; i++) {
        const ParticleEntry *entry = &scene->particles.at[i];
        if (entry->count > 0 || scene_pour_total(scene, entry) > 0)
            check_sweep(
                scene, entry->name,
                bounds_around(vec3_all(0), vec3_all(entry->shape.enclosing * sizes_moment(&entry->scale, 1))),
                entry->initial.velocity, error);
    }
    for (size_t i = simulation->domain.global_end; i < simulation->domain.owned_end; i++) {
        const Body *body = &simulation->domain.bodies.at[i];
        if (!check_sweep(scene, scene_entry_name(scene, body->entry), scene_body_bounds(scene, body),
                         body->velocity.linear, error))
            break;
    }
    return comm_agree(simulation->comm, error);
}

static void print_mesh(void *name, const Shape *shape, Pose pose) {
    if (!shape->file.path)
        return;
    const char *slash = strrchr(shape->file.path, '/');
    Vec3 size = bounds_size(shape->bounds), centre = pose_place(pose, bounds_centre(shape->bounds));
    printf("%s: %s of '%s', extent %.4g x %.4g x %.4g about (%.4g, %.4g, %.4g)", shape_names[shape->type],
           slash ? slash + 1 : shape->file.path, ((const Word *)name)->text, size.x, size.y, size.z, centre.x,
           centre.y, centre.z);
    if (shape->type == SHAPE_MESH)
        printf(", %zu triangles, %s", shape->mesh.triangles.count,
               shape->mesh.inward      ? "closed"
               : shape->pieces->shells ? "partly open"
                                       : "open");
    printf("\n");
}

static void print_meshes_of(BodyEntry *bodies, size_t count) {
    for (size_t i = 0; i < count; i++)
        shape_visit_parts(&bodies[i].shape, bodies[i].pose, print_mesh, &bodies[i].name);
}

/* A file has no unit, so its extent shows whether it needs a `scale`. */
static void print_meshes(const Scene *scene) {
    print_meshes_of(scene->bodies.at, scene->own_bodies);
    for (size_t i = 0; i < scene->assemblies.count; i++)
        print_meshes_of(scene->assemblies.at[i].bodies.at, scene->assemblies.at[i].bodies.count);
    for (size_t i = 0; i < scene->particles.count; i++)
        shape_visit_parts(&scene->particles.at[i].shape, POSE_IDENTITY, print_mesh,
                          &scene->particles.at[i].name);
}

static void print_memory(const Scene *scene, int64_t at_start, int ranks) {
    Footprint needed = footprint_of(scene, at_start, true, ranks);
    printf("memory: %.0f MB in all, on %d rank%s\n", needed.on_nodes / 1e6, ranks, ranks == 1 ? "" : "s");
    if (scene->solves_on_device)
        printf("shared memory: %.0f MB of that\ndevice memory: %.0f MB in all\n", needed.shared / 1e6,
               needed.on_devices / 1e6);
}

static void print_needs(const Simulation *simulation, int64_t at_start, bool placed) {
    const Scene *scene = simulation->scene;
    int64_t poured = footprint_poured(scene);
    printf("scene: %s is valid\n", scene->path);
    printf("bodies: %zu\nparticles: %" PRId64 "\n", scene->bodies.count, at_start + poured);
    if (poured > 0)
        printf("poured: %" PRId64 " of those%s\n", poured,
               footprint_pours_stay(scene)
                   ? ""
                   : "; fewer will be there at once if some leave or the pour is stopped");
    if (!placed)
        printf("placement: not tried; only volumes were compared\n");
    if (scene->joints.count > 0)
        printf("joints: %zu\n", scene->joints.count);
    print_meshes(scene);
    if (scene_has_auto_step(scene))
        printf("steps: automatic; about %.0f, if they stay at %.3g\n",
               ceil(scene->time.end / simulation->ledger.clock->allowed), simulation->ledger.clock->allowed);
    else
        printf("steps: %" PRId64 "\n", scene_steps(scene, scene->time.end));
    printf("solver: %s, with friction %s\n", simulation->solving.solver.method->name,
           friction_law_names[simulation->system.law]);
    printf("tile size: %g\n", scene->tiles.size);
    print_memory(scene, at_start, simulation->comm->size);
    printf("useful ranks: %" PRId64 "\n", footprint_useful_ranks(scene, at_start + poured));
    fflush(stdout);
}

static void warn_of_idle_ranks(const Simulation *simulation, int64_t at_start) {
    int64_t useful =
        footprint_useful_ranks(simulation->scene, at_start + footprint_poured(simulation->scene));
    if (simulation->comm->rank == 0 && simulation->comm->size > IDLE_RANKS_FACTOR * useful)
        fprintf(stderr,
                "warning: on %d ranks most would wait, because there are too few tiles to share out; use "
                "about %" PRId64 "\n",
                simulation->comm->size, useful);
}

/* Outside a job this machine's memory says little about the run's, so a lack of it is only a warning. */
static bool check_memory(const Simulation *simulation, int64_t at_start, Error *shortage, Error *error) {
    const Scene *scene = simulation->scene;
    if (footprint_check(scene, simulation->comm, at_start, footprint_pours_stay(scene), shortage) ||
        !footprint_is_in_job(simulation->comm))
        return true;
    *error = *shortage;
    return false;
}

static void warn_of_memory(const Simulation *simulation, int64_t at_start, Error shortage) {
    const char *lead =
        shortage.status == TALUS_OK ? "if all poured particles stay" : "a run here would be refused";
    if (shortage.status == TALUS_OK)
        footprint_check(simulation->scene, simulation->comm, at_start, true, &shortage);
    if (shortage.status != TALUS_OK && simulation->comm->rank == 0)
        fprintf(stderr, "warning: %s: %s\n", lead, shortage.message);
}

static bool check_start(Simulation *simulation, Scene *scene, Error *error) {
    Inputs inputs;
    Error shortage = {0};
    if (!inputs_survey(&inputs, scene, simulation->comm, false, error) ||
        !check_memory(simulation, inputs.particles, &shortage, error))
        return false;
    bool fits = shortage.status == TALUS_OK, draws = fits && is_cheap_to_place(scene, simulation->comm->size);
    if (!populate_load(simulation, scene, &inputs, draws, error) || !check_sweeps(simulation, error))
        return false;
    int64_t at_start = simulation_particles(simulation);
    bool places = draws && !any_tile_is_overfull(scene, &simulation->domain);
    if (!populate_finish(simulation, places, error))
        return false;
    if (simulation->comm->rank == 0)
        print_needs(simulation, at_start, places || !populate_places_particles(scene));
    warn_of_memory(simulation, inputs.particles, shortage);
    warn_of_idle_ranks(simulation, at_start);
    /* Events at time 0 have fired. */
    Scene start = *scene;
    start.initial = simulation->controls;
    warn_of_long_step(&start, &simulation->domain);
    warn_of_odd_laws(&start, &simulation->domain, simulation->ledger.events);
    if (fits)
        warn_of_overlap(&simulation->search, &simulation->narrow.shaped.room);
    return true;
}

bool check_scene(Scene *scene, Communicator *comm, const char *device, Error *error) {
    DeviceKind kind = DEVICE_CPU;
    if (!solving_read_device(device, &kind, comm, error))
        return false;
    scene->solves_on_device = kind != DEVICE_CPU;
    Simulation simulation;
    bool valid = simulation_open(&simulation, scene, comm, wall_clock(), error) &&
                 check_start(&simulation, scene, error);
    simulation_close(&simulation);
    return valid;
}
