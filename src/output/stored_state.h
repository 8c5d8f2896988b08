/* A run's last state or one of its frames: its particles, in order of id, and its periodic cell. It needs no
   MPI, and little memory for a state of any size. */
#pragma once

#include "formats/document.h"
#include "output/checkpoint.h"
#include "output/frame_file.h"
#include "output/run_directory.h"

typedef struct StoredState {
    Checkpoint checkpoint; /* for a frame, only its store, format, entries and arena are used */
    bool is_frame;
    FrameIndex frame;
    double time;
} StoredState;

/* A `frame` of -1 is the last state. It is read whole once, so that nothing is printed from a damaged file: a
   script may not look at the exit status. Close it whether or not this succeeds. */
bool stored_state_open(StoredState *state, const RunDirectory *run, int64_t frame, Error *error);
void stored_state_close(StoredState *state);

/* Those that its scene used. */
ColumnSet stored_state_columns(StoredState *state);

typedef void ParticleVisitor(void *context, const Body *particle);

/* Without a visitor it only checks. */
bool stored_particles_visit(StoredState *state, ParticleVisitor *visitor, void *context, Error *error);

typedef struct StoredCell {
    unsigned periodic;
    double low[3], high[3]; /* along the periodic axes */
    int flow, gradient;
    double tilt; /* how far the images along the gradient axis have slid along the flow axis */
} StoredCell;

/* `scene` is the run's resolved scene. */
StoredCell stored_cell_of_checkpoint(Checkpoint *checkpoint, const Node *scene);

/* False, and a cell without a periodic axis, for a cell that changes in frames that do not record it. */
bool stored_cell_of_state(StoredState *state, const Node *scene, StoredCell *cell);

void stored_cell_edges(const StoredCell *cell, Vec3 edges[3]);
