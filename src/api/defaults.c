#include "talus/talus.h"

static const TalusShape unit_sphere = {
    .type = TALUS_SPHERE, .radius = 1, .height = 1, .size = {1, 1, 1}, .normal = {0, 0, 1}};

TalusRuntimeDef talus_runtime_def(void) {
    return (TalusRuntimeDef){.ranks = MPI_COMM_WORLD};
}

TalusSceneDef talus_scene_def(void) {
    return (TalusSceneDef){.time_step = 0.001, .end_time = 1, .gravity = {0, 0, -9.81}};
}

TalusMaterialDef talus_material_def(void) {
    return (TalusMaterialDef){.density = 2500, .friction = 0.5};
}

TalusBodyDef talus_body_def(void) {
    return (TalusBodyDef){.shape = unit_sphere, .orientation = {1, 0, 0, 0}};
}

TalusJointDef talus_joint_def(void) {
    return (TalusJointDef){.bodies = {NULL, "world"}, .type = TALUS_REVOLUTE, .axis = {0, 0, 1}};
}

TalusParticlesDef talus_particles_def(void) {
    return (TalusParticlesDef){.shape = unit_sphere, .high = {1, 1, 1}};
}

TalusSimulationDef talus_simulation_def(void) {
    return (TalusSimulationDef){.start = TALUS_REFUSE_RUN};
}

TalusDumpDef talus_dump_def(void) {
    return (TalusDumpDef){.frame = -1, .format = TALUS_DUMP_CSV};
}

TalusProblemDef talus_problem_def(void) {
    return (TalusProblemDef){0};
}

TalusSolveDef talus_solve_def(void) {
    return (TalusSolveDef){0};
}
