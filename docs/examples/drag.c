/* Drag from a flow field. Glass beads sink through oil that is sheared, under buoyancy and Stokes's force and
   torque. Each ends up sinking at 2 (2500 - 900) g r^2 / (9 viscosity) = 0.03488, and turning at half the
   shear rate. A fluid code would look up the flow in its own grid, and take the opposite forces.

   usage: drag [DIRECTORY]    (alone, or under mpirun; with a directory, it writes or resumes a run there) */
#include <stdlib.h>

#include <talus/talus.h>

#define PI 3.14159265358979323846
#define VISCOSITY 0.4
#define OIL_DENSITY 900.0
#define SHEAR_RATE 0.5 /* the oil moves along x, at this times y */

static void must(TalusStatus status, const TalusError *error) {
    if (status != TALUS_OK) {
        fprintf(stderr, "%s\n", error->message);
        MPI_Abort(MPI_COMM_WORLD, (int)status);
    }
}

static TalusScene *build_beads(const TalusRuntime *runtime, MPI_Comm comm) {
    TalusError error;
    TalusScene *scene = NULL;
    /* The drag is explicit, so a step must be short beside the time in which it stops a bead's spin. */
    TalusSceneDef def = talus_scene_def();
    def.time_step = 0.0005;
    def.end_time = 0.1;
    must(talus_scene_create(runtime, comm, &def, &scene, &error), &error);

    TalusMaterialDef glass = talus_material_def();
    glass.name = "glass";
    must(talus_scene_add_material(scene, &glass, &error), &error);

    TalusParticlesDef beads = talus_particles_def();
    beads.name = "beads";
    beads.material = "glass";
    beads.shape.radius = 0.002;
    beads.count = 100;
    beads.high[0] = beads.high[1] = beads.high[2] = 0.25;
    must(talus_scene_add_particles(scene, &beads, &error), &error);
    return scene;
}

static TalusForce force_of_oil(const TalusBody *bead) {
    double r = bead->radius, flow[3] = {SHEAR_RATE * bead->position[1], 0, 0},
           swirl[3] = {0, 0, -SHEAR_RATE / 2};
    TalusForce force = {.id = bead->id, .force = {0, 0, OIL_DENSITY * 9.81 * 4 / 3 * PI * r * r * r}};
    for (int axis = 0; axis < 3; axis++) {
        force.force[axis] += 6 * PI * VISCOSITY * r * (flow[axis] - bead->velocity[axis]);
        force.torque[axis] = 8 * PI * VISCOSITY * r * r * r * (swirl[axis] - bead->angular_velocity[axis]);
    }
    return force;
}

static void drag_beads(TalusSimulation *simulation) {
    TalusError error;
    size_t count = 0;
    const TalusBody *beads = talus_simulation_bodies(simulation, &count);
    TalusForce *forces = malloc((count + 1) * sizeof *forces);
    for (size_t i = 0; i < count; i++)
        forces[i] = force_of_oil(&beads[i]);
    must(talus_simulation_apply_forces(simulation, forces, count, &error), &error);
    free(forces);
}

static void print_means(TalusSimulation *simulation, MPI_Comm comm) {
    size_t count = 0;
    const TalusBody *beads = talus_simulation_bodies(simulation, &count);
    double sums[2] = {0}, total = (double)talus_simulation_progress(simulation).particles;
    for (size_t i = 0; i < count; i++) {
        sums[0] -= beads[i].velocity[2];
        sums[1] -= beads[i].angular_velocity[2];
    }
    MPI_Allreduce(MPI_IN_PLACE, sums, 2, MPI_DOUBLE, MPI_SUM, comm);
    int rank = 0;
    MPI_Comm_rank(comm, &rank);
    if (rank == 0)
        printf("sinking %.8g\nturning %.8g\n", sums[0] / total, sums[1] / total);
}

int main(int count, char **words) {
    MPI_Init(&count, &words);
    TalusError error;
    TalusRuntime *runtime = NULL;
    TalusRuntimeDef runtime_def = talus_runtime_def();
    must(talus_start(&runtime_def, &runtime, &error), &error);
    TalusScene *scene = build_beads(runtime, MPI_COMM_WORLD);
    TalusSimulation *simulation = NULL;
    TalusSimulationDef def = talus_simulation_def();
    if (count > 1) {
        def.directory = words[1];
        def.start = TALUS_RESUME_RUN;
    }
    must(talus_simulation_create(scene, &def, &simulation, &error), &error);

    while (talus_simulation_progress(simulation).state == TALUS_RUN_RUNNING) {
        drag_beads(simulation);
        must(talus_simulation_step(simulation, &error), &error);
    }

    print_means(simulation, MPI_COMM_WORLD);
    must(talus_simulation_close(simulation, &error), &error);
    talus_scene_free(scene);
    talus_finish(runtime);
    MPI_Finalize();
    return 0;
}
