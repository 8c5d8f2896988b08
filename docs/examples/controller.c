/* A feedback controller. A motor swings a hanging arm up to 60 degrees and holds it there, without knowing
   the arm's weight. The torque that it settles on is m g l sin(60 degrees) = 8.4957.

   usage: controller          (alone, or under mpirun; Talus starts MPI) */
#include <stdlib.h>

#include <talus/talus.h>

#define GOAL (3.14159265358979323846 / 3)
#define PROPORTIONAL 60.0
#define INTEGRAL 150.0
#define DERIVATIVE 9.0

static void must(TalusStatus status, const TalusError *error) {
    if (status != TALUS_OK) {
        fprintf(stderr, "%s\n", error->message);
        exit((int)status);
    }
}

static TalusScene *build_arm(const TalusRuntime *runtime) {
    TalusError error;
    TalusScene *scene = NULL;
    TalusSceneDef def = talus_scene_def();
    def.time_step = 0.005;
    def.end_time = 5;
    must(talus_scene_create(runtime, MPI_COMM_WORLD, &def, &scene, &error), &error);

    TalusMaterialDef steel = talus_material_def();
    steel.name = "steel";
    must(talus_scene_add_material(scene, &steel, &error), &error);

    TalusBodyDef arm = talus_body_def();
    arm.name = "arm";
    arm.material = "steel";
    arm.shape = (TalusShape){.type = TALUS_BOX, .size = {0.05, 0.05, 1}};
    arm.position[2] = -0.5;
    arm.mass = 2;
    must(talus_scene_add_body(scene, &arm, &error), &error);

    TalusJointDef shoulder = talus_joint_def();
    shoulder.name = "shoulder";
    shoulder.bodies[0] = "arm";
    shoulder.axis[1] = 1;
    shoulder.axis[2] = 0;
    shoulder.motor.mode = TALUS_MOTOR_FORCE;
    must(talus_scene_add_joint(scene, &shoulder, &error), &error);
    return scene;
}

int main(void) {
    TalusError error;
    TalusRuntime *runtime = NULL;
    TalusRuntimeDef runtime_def = talus_runtime_def();
    must(talus_start(&runtime_def, &runtime, &error), &error);
    TalusScene *scene = build_arm(runtime);
    TalusSimulation *simulation = NULL;
    TalusSimulationDef def = talus_simulation_def();
    must(talus_simulation_create(scene, &def, &simulation, &error), &error);

    /* Every rank reads the same angle, and so sets the same torque. */
    TalusJoint joint = {0};
    TalusMotor motor = {.mode = TALUS_MOTOR_FORCE, .max_force = 30};
    double lag_sum = 0, step = talus_simulation_progress(simulation).time_step;
    while (talus_simulation_progress(simulation).state == TALUS_RUN_RUNNING) {
        must(talus_simulation_joint(simulation, "shoulder", &joint, &error), &error);
        double lag = GOAL - joint.position;
        lag_sum += step * lag;
        motor.target = PROPORTIONAL * lag + INTEGRAL * lag_sum - DERIVATIVE * joint.speed;
        must(talus_simulation_set_motor(simulation, "shoulder", motor, &error), &error);
        must(talus_simulation_step(simulation, &error), &error);
    }

    int rank = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    if (rank == 0)
        printf("angle %.17g\ntorque %.17g\n", joint.position, motor.target);
    must(talus_simulation_close(simulation, &error), &error);
    talus_scene_free(scene);
    talus_finish(runtime);
    return 0;
}
