/* The motion of one rigid body. */
#pragma once

#include "geometry/shape.h"
#include "model/body.h"

/* Changes the velocity as one step without contacts would. */
void body_move_freely(Body *body, const Shape *shape, Vec3 gravity, double step);

/* Moves and turns the body at `velocity` for one step. */
void body_advance(Body *body, Twist velocity, double step);

double body_kinetic_energy(const Body *body, const Shape *shape);

/* A symmetric 3 x 3 matrix. */
typedef struct Symmetric3 {
    double xx, yy, zz, xy, xz, yz;
} Symmetric3;

static inline Vec3 symmetric_times(Symmetric3 m, Vec3 v) {
    return (Vec3){m.xx * v.x + m.xy * v.y + m.xz * v.z, m.xy * v.x + m.yy * v.y + m.yz * v.z,
                  m.xz * v.x + m.yz * v.y + m.zz * v.z};
}

/* The inverse inertia in the world frame, times the mass and the square of the enclosing radius. */
Symmetric3 body_unit_inverse_inertia(const Body *body, const Shape *shape);
