/* A periodic cell under a given stress is one more body in the problem: the contacts with images push on it,
   and feel it move. That adds B B^T / mass to N, where B has a column for each free length of the cell. The
   cell is as heavy as all its bodies together, so a sweep can take its velocity as fixed. Like a slot, it
   keeps its velocity for the impulses that the problem saw last. */
#pragma once

#include "base/tally.h"
#include "tiled/kernels.h"

/* What the impulses add to the cell's rates. */
typedef struct CellRates {
    double at[CELL_FREEDOMS];
} CellRates;

typedef struct CellCoupling {
    double inverse_mass; /* 0 unless a stress is given, and then the rest is unused */
    const Cell *cell;
    ARRAY(Images) images; /* for each block of contacts */
    CellRates rates, earlier_rates;
} CellCoupling;

static inline bool cell_is_coupled(const CellCoupling *coupling) {
    return coupling->inverse_mass > 0;
}

void cell_coupling_begin(CellCoupling *coupling, const Cell *cell);

/* For a contact at `arm` of a guest that may be an image, or a wall along `wall_axes`. Its block must have
   its place in `images`. */
static inline void cell_coupling_put(CellCoupling *coupling, size_t lane, const Body *guest,
                                     unsigned wall_axes, Vec3 arm) {
    Shift shift = cell_shift_of(coupling->cell, guest->tile);
    put_lane_vector(coupling->images.at[lane / LANES].shift, lane,
                    vec3_add((Vec3){shift.along[0], shift.along[1], shift.along[2]},
                             cell_wall_shift(coupling->cell, wall_axes, vec3_add(guest->position, arm))));
}

/* Makes `rates` the earlier ones, and goes on from them as momentum does. */
void cell_coupling_extrapolate(CellCoupling *coupling, double momentum);

/* The cell as kernels see it that work in those units. Nothing has pushed on it yet. */
CellMotion cell_coupling_motion(const CellCoupling *coupling, Units units);

/* What a tile has pushed goes into tallies, and moves the cell once those are reduced. */
void cell_motion_tally(CellMotion *motion, Tally tallies[CELL_FREEDOMS]);
void cell_coupling_respond(CellCoupling *coupling, const Tally tallies[CELL_FREEDOMS], Units units);
