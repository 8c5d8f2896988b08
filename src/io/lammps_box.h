/* The box that a stored state has in a LAMMPS file. */
#pragma once

#include "io/scene/document.h"
#include "io/stored_particles.h"

typedef struct LammpsBox {
    double low[3], high[3];
    double tilt[3]; /* xy, xz and yz */
    unsigned periodic;
} LammpsBox;

/* The cell along the periodic axes of the resolved `scene`, and along the others what holds the `particles`.
   It warns of a cell that cannot be given, and then has no periodic axis. */
LammpsBox lammps_box(StoredParticles *state, const Node *scene, Bounds particles);

static inline bool lammps_box_is_tilted(const LammpsBox *box) {
    return box->tilt[0] != 0 || box->tilt[1] != 0 || box->tilt[2] != 0;
}
