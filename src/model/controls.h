/* All that events and a program may change during a run. Stages read it as `step->controls`. */
#pragma once

#include "model/cell.h"
#include "model/entries.h"
#include "model/material.h"

typedef struct CellControls {
    const Signal *strain_rate[CELL_FREEDOMS], *stress[CELL_FREEDOMS];
    CellHold hold;
    const Signal *mean_stress; /* that it holds */
} CellControls;

/* What a scene has any of, so that others do not pay for it. */
typedef struct Uses {
    bool friction, restitution, resistance, pull, compliance;
    bool spring_history; /* whether any contact remembers the force in its springs */
    bool pair_laws;      /* whether any law looks at the points of each pair */
    bool pivots;         /* whether any body that moves can rock from one point of contact onto another */
    bool bonds, welds;
    bool heat, crushing;
    double longest_range; /* that is given for a pull */
    double stretch;       /* the most of any Laws */
} Uses;

/* What a step must know of the named bodies and joints as a whole. Tiled bodies are those not global. */
typedef struct Roster {
    int64_t blocks; /* that forces move, and that are neither round nor joined */
    bool has_free_bodies, has_distance_joints, has_tiled_enclosures;
    bool logs_bodies, logs_tiled_bodies, logs_joints;
    bool has_signals; /* whether any force, drive, stress or moving surface acts on a body */
    bool fixes_frame; /* whether a wall, a guide or a joint to the world tells one frame from another */
} Roster;

typedef struct Controls {
    double step, max_step; /* as in the scene's `time` */
    Vec3 gravity;
    SolverSettings solver;
    CellControls cell;
    const Material *materials;
    Laws *laws; /* by pair of materials */
    size_t material_count;
    Uses uses;
    Roster roster;
    BodyType *types;      /* by entry */
    BodyControls *bodies; /* by named body */
    PourControls *pours;  /* by entry of particles */
    JointControls *joints;
    LIST(Mechanism) mechanisms; /* their matrices follow the joints' rows */
    bool *sink_removed;
    bool has_filters, has_moving_surfaces, loses_particles;
    bool bonding; /* whether this step makes bonds */
    bool stopped; /* by an event */
} Controls;

static inline const Material *controls_material(const Controls *controls, int32_t entry) {
    return &controls->materials[controls->types[entry].material];
}

static inline const Laws *controls_laws(const Controls *controls, int32_t entry, int32_t other) {
    return &controls->laws[(size_t)controls->types[entry].material * controls->material_count +
                           (size_t)controls->types[other].material];
}

/* The law in force: without any friction, all laws are the same as none. */
static inline FrictionLaw controls_friction_law(const Controls *controls) {
    return controls->uses.friction || controls->uses.resistance ? controls->solver.law : LAW_NONE;
}

static inline bool type_ignores(const BodyType *type, int32_t entry, int32_t group) {
    for (size_t i = 0; i < type->ignored.count; i++)
        if (type->ignored.at[i] == entry || type->ignored.at[i] == group)
            return true;
    return false;
}

/* Whether the bodies of two entries pass through each other. */
static inline bool controls_ignore(const Controls *controls, int32_t entry, int32_t other) {
    const BodyType *types = controls->types;
    return types[entry].removed || types[other].removed ||
           type_ignores(&types[entry], other, types[other].group) ||
           type_ignores(&types[other], entry, types[entry].group);
}
