/* Bodies taken from the last state of another run, for the key `from`. All is collective. */
#pragma once

#include "formats/document.h"
#include "output/checkpoint.h"

/* Close the checkpoint whether or not this succeeds. */
bool earlier_run_open(Checkpoint *checkpoint, Communicator *comm, Word folder, Error *error);

/* As resolved. */
const Node *earlier_run_scene(Checkpoint *checkpoint);

/* Not collective. It has the shape of that scene, and the caller frees its words. */
bool earlier_run_ledger(Checkpoint *checkpoint, Ledger *ledger, Error *error);

/* Not collective. Its scene as its events and its program have left it, and without them. The names of what
   they removed are appended to the list `removed`. Null on failure. */
Node *earlier_run_present_scene(const Checkpoint *checkpoint, const Ledger *ledger, Arena *arena,
                                Node *removed, Error *error);

/* Not collective. Of an entry's material, in the earlier run's `scene`. */
double earlier_run_density(const Checkpoint *checkpoint, const Node *scene, size_t entry);

/* As a scene gives it. */
const char *earlier_run_hash(const Checkpoint *checkpoint, Arena *arena);

/* Appends this rank's share, with ids from 0. Masses follow any change of the density. */
bool earlier_run_particles(Communicator *comm, const ParticleEntry *entry, double density, Bodies *bodies,
                           Error *error);

/* Gives a named body the pose and the velocity of its namesake. */
bool earlier_run_bodies(Communicator *comm, BodyEntries entries, Error *error);
