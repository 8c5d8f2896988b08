/* A cell, which is periodic or has walls that follow it. It stays a box about a fixed centre. In shear, the
   images along the gradient axis slide along the flow axis, as Lees and Edwards had it. */
#pragma once

#include "model/body.h"

/* The cell's three edges, and then the offset of the sliding images. */
enum { CELL_SHEAR = 3, CELL_FREEDOMS };

/* What lasts from step to step. */
typedef struct CellState {
    double length[CELL_FREEDOMS], rate[CELL_FREEDOMS];
    double shear_strain;
} CellState;

typedef enum HoldKind { HOLD_NOTHING, HOLD_VOLUME, HOLD_MEAN_STRESS, HOLD_STRESS_RATIO } HoldKind;

/* What some of the cell's edges keep, whatever the others do. */
typedef struct CellHold {
    HoldKind kind;
    unsigned axes, others; /* a bit for each */
    double ratio;
} CellHold;

typedef struct Cell {
    unsigned periodic, walled; /* a bit for each axis */
    bool is_round;             /* a cylinder along z, within a tube */
    CellHold hold;             /* in this step */
    int flow, gradient;
    Vec3 centre;
    CellState *state;
    double next_rate[CELL_FREEDOMS]; /* the latest estimate; during a step the state has the free one */
    double kick[CELL_FREEDOMS];      /* what the stress has added to that in this step */
    unsigned stressed;               /* a bit for each freedom that is under a stress in this step */
    double inverse_mass;             /* with which those move; 0 if there are none */
} Cell;

/* How many cells away an image is, along each axis. */
typedef struct Shift {
    int32_t along[3];
} Shift;

static inline bool shift_is_zero(Shift shift) {
    return !(shift.along[0] | shift.along[1] | shift.along[2]);
}

static inline bool shift_equal(Shift a, Shift b) {
    return a.along[0] == b.along[0] && a.along[1] == b.along[1] && a.along[2] == b.along[2];
}

/* An image's tile is its body's, moved by this many tiles for each cell, which keeps the order of tiles the
   same from either body's side. So a periodic scene must lie within half as many tiles of the origin. */
enum { IMAGE_STRIDE = 1 << 22, MOST_SHIFT = 250 };

static inline TileKey tile_shifted(TileKey key, Shift shift, int sign) {
    return (TileKey){key.x + sign * IMAGE_STRIDE * shift.along[0],
                     key.y + sign * IMAGE_STRIDE * shift.along[1],
                     key.z + sign * IMAGE_STRIDE * shift.along[2]};
}

/* The image of a global body keeps the global tile's z, and has its shift in the other two numbers. Such a
   body is never wrapped, so it may be many more cells away. */
enum { WALL_SHIFT_BITS = 21, MOST_WALL_SHIFT = (1 << (WALL_SHIFT_BITS - 1)) - 1 };
TileKey global_tile_shifted(Shift shift);
Shift global_tile_shift(TileKey key);

static inline Shift cell_shift_of(const Cell *cell, TileKey key) {
    if (!cell->periodic)
        return (Shift){{0, 0, 0}};
    if (tile_is_global(key))
        return global_tile_shift(key);
    return (Shift){{(key.x + IMAGE_STRIDE / 2) >> 22, (key.y + IMAGE_STRIDE / 2) >> 22,
                    (key.z + IMAGE_STRIDE / 2) >> 22}};
}

static inline Vec3 cell_size(const Cell *cell) {
    return (Vec3){cell->state->length[0], cell->state->length[1], cell->state->length[2]};
}

static inline Bounds cell_box(const Cell *cell) {
    return bounds_around(cell->centre, vec3_scale(0.5, cell_size(cell)));
}

static inline bool cell_deforms(const Cell *cell) {
    return cell->periodic | cell->walled;
}

double cell_volume(const Cell *cell);

/* How far from the centre a point of a wall is, in edges, along the `axes` that the wall follows. A contact
   feels it as it would an image that is so many cells away. */
static inline Vec3 cell_wall_shift(const Cell *cell, unsigned axes, Vec3 point) {
    Vec3 size = cell_size(cell), offset = vec3_sub(point, cell->centre);
    return (Vec3){axes & 1 ? offset.x / size.x : 0, axes & 2 ? offset.y / size.y : 0,
                  axes & 4 ? offset.z / size.z : 0};
}

static inline Vec3 cell_wall_velocity(const Cell *cell, unsigned axes, Vec3 point,
                                      const double rates[CELL_FREEDOMS]) {
    return vec3_times(cell_wall_shift(cell, axes, point), (Vec3){rates[0], rates[1], rates[2]});
}

/* From the lengths, how far an image is from its body; from the rates, how much faster it moves. */
Vec3 cell_image(const Cell *cell, Shift shift, const double amounts[CELL_FREEDOMS]);

/* The velocity of uniform flow at `point`, for the given rates. */
Vec3 cell_flow(const Cell *cell, Vec3 point, const double rates[CELL_FREEDOMS]);

/* The shift that makes `offset` shortest along each periodic axis. */
Shift cell_nearest(const Cell *cell, Vec3 offset);

static inline Vec3 cell_nearest_offset(const Cell *cell, Vec3 offset) {
    return cell->periodic
               ? vec3_add(offset, cell_image(cell, cell_nearest(cell, offset), cell->state->length))
               : offset;
}

/* If so, that shift is zero. It is true of nearly all pairs of neighbours, and known without a division. */
static inline bool cell_is_plainly_nearest(const Cell *cell, Vec3 offset) {
    const double *length = cell->state->length;
    return (!(cell->periodic & 1U) || 3 * fabs(offset.x) < length[0]) &&
           (!(cell->periodic & 2U) || 3 * fabs(offset.y) < length[1]) &&
           (!(cell->periodic & 4U) || 3 * fabs(offset.z) < length[2]);
}

/* Moves a body to its image, but leaves its tile. */
void cell_move(const Cell *cell, Body *body, Shift shift);

/* The image of `body` that is nearest to `point`, with an image's tile. A global body stays as it is. */
Body cell_image_near(const Cell *cell, const Body *body, Vec3 point);

typedef ARRAY(Shift) Shifts;

/* Lists the shifts, zero among them, that may take `bounds` into `region`. */
void cell_shifts_into(const Cell *cell, Bounds bounds, Bounds region, Shifts *shifts);

/* Where the image of `bounds` is during a step. */
Bounds cell_sweep(const Cell *cell, Bounds bounds, Shift shift, double step);
