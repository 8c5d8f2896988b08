/* Where a scene's bodies come from: regions, particle files and other runs. All is collective. */
#pragma once

#include "formats/particles/particle_file.h"
#include "model/scene.h"

typedef struct Inputs {
    ParticleFile *files; /* by particle entry */
    int64_t particles;   /* in all; at most so many, where only some of a run's or a file's are taken */
} Inputs;

/* Counts and hashes, without holding any body. With `may_be_gone`, a missing file is passed over. */
bool inputs_survey(Inputs *inputs, Scene *scene, Communicator *comm, bool may_be_gone, Error *error);

/* Appends this rank's share of the particles, with their ids, and gives the next free id. Placed ones are
   left out unless `draw`, though their ids are kept for them, and they still overlap. Ids count on from
   `next_id`. */
bool inputs_load(const Inputs *inputs, Scene *scene, Communicator *comm, bool draw, Bodies *particles,
                 int64_t *next_id, Error *error);

/* Shears the periodic cell by the scene's `tilt`, or else by that of the box that its particles come in: a
   LAMMPS file's, or an earlier run's cell. A tilted box that does not fit the domain is refused. */
bool inputs_set_tilt(const Inputs *inputs, Scene *scene, Communicator *comm, CellState *cell, Error *error);
