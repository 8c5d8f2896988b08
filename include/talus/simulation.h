/* A scene in motion. Vectors are in the world frame.

   What a program applies or sets lasts for one step, and is not in a checkpoint. Whatever it reads is the
   same on any number of ranks and after a restart, apart from which rank has which body and contact. */
#ifndef TALUS_SIMULATION_H
#define TALUS_SIMULATION_H

#include <signal.h>

#include "talus/files.h"
#include "talus/scene.h"

typedef struct TalusSimulation TalusSimulation;

/* What is done with a directory that already holds a run. */
typedef enum TalusStart { TALUS_REFUSE_RUN, TALUS_RESUME_RUN, TALUS_REPLACE_RUN } TalusStart;

/* All are null, 0 or false by default. */
typedef struct TalusSimulationDef {
    const char *directory; /* for the logs, frames and checkpoints of `talus run`; null for no files */
    TalusStart start;
    bool prints_progress; /* on rank 0 */

    /* The run stops in time for a checkpoint before `max_wall_seconds`, unless that is 0, and after a step in
       which any rank's flag is set. The flag must outlive the simulation. */
    double max_wall_seconds;
    double wall_seconds_spent; /* before this call; they count as set-up */
    const volatile sig_atomic_t *stop_flag;

    const char *kernel; /* "avx512", "avx2" or "plain"; null for the fastest */
    bool checks_invariants;
    const int64_t *export_steps; /* whose contact problems are written to the directory, as FCLIB */
    size_t export_count;
    const char
        *device; /* where the solves run: "cpu", "gpu", or "opencl" for any OpenCL device; null for "cpu" */
} TalusSimulationDef;

/* The same on all ranks. Counts are over all of them. */
typedef struct TalusProgress {
    TalusRunState state; /* it can step while it is TALUS_RUN_RUNNING */
    int64_t step;
    int64_t checkpointed_step;               /* -1 for none */
    double time, time_step;                  /* the length is that of the next step */
    int64_t particles, contacts;             /* the contacts that the solver saw in the last step */
    int64_t unconverged_steps, outrun_steps; /* since time 0 */
    double max_overlap;                      /* likewise */
    double end_time;
    bool steps_vary; /* whether they are automatic, or have been set since the start */
} TalusProgress;

typedef struct TalusBody {
    int64_t id;       /* named bodies come first, in the scene's order */
    const char *name; /* its own, or that of its entry of particles; it lasts as long as the simulation */
    bool is_particle;
    double position[3], orientation[4]; /* of the centre of mass; w, x, y, z */
    double velocity[3], angular_velocity[3];
    double radius; /* of the sphere about the centre of mass that encloses it */
    double mass;   /* 0 if no force moves it */
} TalusBody;

/* A contact that bore load in the last step. */
typedef struct TalusContact {
    int64_t a, b;    /* ids */
    int32_t feature; /* tells apart the contacts of one pair */
    double force[3]; /* on a */
} TalusContact;

typedef struct TalusJoint {
    double position, speed;     /* of the first body against the second, along or about the axis */
    double force[3], moment[3]; /* on the first body in the last step, and about its centre of mass */
} TalusJoint;

typedef struct TalusForce {
    int64_t id;
    double force[3], torque[3]; /* at and about the centre of mass */
} TalusForce;

TALUS_API TalusSimulationDef talus_simulation_def(void);

/* Collective over the scene's communicator. Later changes to the scene do not reach the simulation. */
TALUS_API TalusStatus talus_simulation_create(TalusScene *scene, const TalusSimulationDef *def,
                                              TalusSimulation **simulation, TalusError *error);

/* Collective. Writes the last checkpoint, unless a step has failed, and the summary. Frees the handle
   whatever the status. */
TALUS_API TalusStatus talus_simulation_close(TalusSimulation *simulation, TalusError *error);

/* Collective. One time step, with the logs, frames and checkpoints that are due. After a failure the
   step before is in the checkpoint, where that is possible, and the simulation can only be closed. */
TALUS_API TalusStatus talus_simulation_step(TalusSimulation *simulation, TalusError *error);

/* Collective. Needs a directory. If it fails, the last checkpoint is kept, and the simulation can go on. */
TALUS_API TalusStatus talus_simulation_checkpoint(TalusSimulation *simulation, TalusError *error);

TALUS_API TalusProgress talus_simulation_progress(const TalusSimulation *simulation);

/* This rank's share; each body and each contact is on one rank. An array lasts until the next step. */
TALUS_API const TalusBody *talus_simulation_bodies(TalusSimulation *simulation, size_t *count);
TALUS_API const TalusContact *talus_simulation_contacts(TalusSimulation *simulation, size_t *count);

/* Collective. Give every rank a named body, with the sum of the contacts' forces on it unless `contact_force`
   is null; or a joint. */
TALUS_API TalusStatus talus_simulation_body(TalusSimulation *simulation, const char *name, TalusBody *body,
                                            double contact_force[3], TalusError *error);
TALUS_API TalusStatus talus_simulation_joint(TalusSimulation *simulation, const char *name, TalusJoint *joint,
                                             TalusError *error);

/* Collective, and each rank gives its own list: forces on its own particles, and on any named bodies. All
   that are given for a body add up, and act during the next step, along its free axes. If the call fails,
   none of its forces acts. */
TALUS_API TalusStatus talus_simulation_apply_forces(TalusSimulation *simulation, const TalusForce *forces,
                                                    size_t count, TalusError *error);

/* Collective. For the next step, stands in for the motor that the scene gives that joint. With TALUS_NO_MOTOR
   it exerts nothing. */
TALUS_API TalusStatus talus_simulation_set_motor(TalusSimulation *simulation, const char *joint,
                                                 TalusMotor motor, TalusError *error);

#endif
