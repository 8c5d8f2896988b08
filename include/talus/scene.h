/* A scene, loaded from a file or built by calls. Its keys and units are those of a scene file.

   Every rank makes the same changes. The values are judged when the scene is checked or simulated, and so is
   whether the ranks agree. */
#ifndef TALUS_SCENE_H
#define TALUS_SCENE_H

#include <stdbool.h>
#include <stdint.h>

#include "talus/runtime.h"

typedef struct TalusScene TalusScene;

/* As a time_step: Talus chooses the length of each step. */
#define TALUS_AUTO_STEP 0.0

typedef struct TalusSceneDef {
    double time_step, end_time; /* 0.001 and 1 */
    double gravity[3];          /* 9.81 down z */
} TalusSceneDef;

typedef struct TalusMaterialDef {
    const char *name;
    double density, friction, restitution; /* 2500, 0.5 and 0 */
} TalusMaterialDef;

typedef enum TalusShapeType {
    TALUS_SPHERE,   /* radius */
    TALUS_BOX,      /* size */
    TALUS_CYLINDER, /* radius and height, along z */
    TALUS_CAPSULE,  /* the same */
    TALUS_PLANE,    /* normal */
    TALUS_MESH      /* file */
} TalusShapeType;

/* By default a sphere. Its lengths are 1, and its normal is z. */
typedef struct TalusShape {
    TalusShapeType type;
    double radius, height, size[3], normal[3];
    const char *file;
} TalusShape;

/* By default at rest at the origin, and not turned. */
typedef struct TalusBodyDef {
    const char *name, *material;
    TalusShape shape;
    double position[3], orientation[4]; /* w, x, y, z */
    double velocity[3], angular_velocity[3];
    double mass; /* 0 for the density times the volume */
    bool fixed;  /* a plane is so anyway */
} TalusBodyDef;

/* What a motor holds. About an axis, a force is a torque. */
typedef enum TalusMotorMode {
    TALUS_NO_MOTOR,
    TALUS_MOTOR_SPEED,
    TALUS_MOTOR_POSITION,
    TALUS_MOTOR_FORCE
} TalusMotorMode;

typedef struct TalusMotor {
    TalusMotorMode mode;
    double target;
    double max_force; /* 0 for no limit */
} TalusMotor;

typedef enum TalusJointType {
    TALUS_REVOLUTE,    /* point and axis */
    TALUS_PRISMATIC,   /* axis */
    TALUS_CYLINDRICAL, /* point and axis */
    TALUS_BALL,        /* point */
    TALUS_FIXED
} TalusJointType;

/* By default a hinge to "world", about z through the origin, without a motor. */
typedef struct TalusJointDef {
    const char *name, *bodies[2];
    TalusJointType type;
    double point[3], axis[3];
    TalusMotor motor;
} TalusJointDef;

/* Either the particles of `file`, or `count` that are placed at random in a box, by default the unit cube. */
typedef struct TalusParticlesDef {
    const char *name, *material;
    TalusShape shape; /* a file gives the radii of spheres */
    int64_t count;
    double low[3], high[3];
    const char *file;
    double velocity[3];
} TalusParticlesDef;

TALUS_API TalusSceneDef talus_scene_def(void);
TALUS_API TalusMaterialDef talus_material_def(void);
TALUS_API TalusBodyDef talus_body_def(void);
TALUS_API TalusJointDef talus_joint_def(void);
TALUS_API TalusParticlesDef talus_particles_def(void);

typedef struct TalusParticle {
    double position[3], orientation[4]; /* w, x, y, z; all 0 for none */
    double velocity[3], angular_velocity[3];
    double radius; /* of the sphere about the centre of mass that encloses it */
} TalusParticle;

/* Collective over `comm`, which Talus duplicates. Paths in a new scene are relative to the current directory,
   and those in a loaded one to its file. */
TALUS_API TalusStatus talus_scene_create(const TalusRuntime *runtime, MPI_Comm comm, const TalusSceneDef *def,
                                         TalusScene **scene, TalusError *error);
TALUS_API TalusStatus talus_scene_load(const TalusRuntime *runtime, MPI_Comm comm, const char *path,
                                       TalusScene **scene, TalusError *error);

/* Collective. Its simulations can go on. */
TALUS_API void talus_scene_free(TalusScene *scene);

TALUS_API TalusStatus talus_scene_add_material(TalusScene *scene, const TalusMaterialDef *def,
                                               TalusError *error);
TALUS_API TalusStatus talus_scene_add_body(TalusScene *scene, const TalusBodyDef *def, TalusError *error);
TALUS_API TalusStatus talus_scene_add_joint(TalusScene *scene, const TalusJointDef *def, TalusError *error);
TALUS_API TalusStatus talus_scene_add_particles(TalusScene *scene, const TalusParticlesDef *def,
                                                TalusError *error);

/* Sets any key, as `talus run --set` does: "bodies.cart.free=[x]", "measures=[{name: e, type: energy}]". */
TALUS_API TalusStatus talus_scene_set(TalusScene *scene, const char *assignment, TalusError *error);

/* Collective. Reads the scene's files too, and prints on rank 0 what a run would need. */
TALUS_API TalusStatus talus_scene_check(TalusScene *scene, TalusError *error);

/* Likewise, for a run with this `device` of TalusSimulationDef. The device need not be present. */
TALUS_API TalusStatus talus_scene_check_for_device(TalusScene *scene, const char *device, TalusError *error);

/* Collective. Like talus_scene_load, from the `text` of a file. Paths are relative to the current directory.
 */
TALUS_API TalusStatus talus_scene_parse(const TalusRuntime *runtime, MPI_Comm comm, const char *text,
                                        TalusScene **scene, TalusError *error);

/* Supplies the particles of an entry that has `given: true`. They are copied. Every rank gives them all. */
TALUS_API TalusStatus talus_scene_give_particles(TalusScene *scene, const char *entry,
                                                 const TalusParticle *particles, size_t count,
                                                 TalusError *error);

#endif
