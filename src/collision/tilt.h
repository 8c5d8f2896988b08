/* One step of Newton's method for a normal: the tilt that most widens a gap which is bounded by a few
   corners, and curves as a quadratic. All is in a frame whose z is the present normal. */
#pragma once

#include "base/vec3.h"

enum { MOST_TILT_CORNERS = 8 };

/* A symmetric form on the x and y of vectors. */
typedef struct Stiffness {
    double xx, xy, yy;
} Stiffness;

static inline void stiffness_add(Stiffness *sum, double factor, Vec3 along) {
    sum->xx += factor * along.x * along.x;
    sum->xy += factor * along.x * along.y;
    sum->yy += factor * along.y * along.y;
}

static inline Vec3 stiffness_times(const Stiffness *form, Vec3 a) {
    return (Vec3){form->xx * a.x + form->xy * a.y, form->xy * a.x + form->yy * a.y, 0};
}

static inline Vec3 stiffness_solve(const Stiffness *form, Vec3 a) {
    return vec3_scale(1 / (form->xx * form->yy - form->xy * form->xy),
                      stiffness_times(&(Stiffness){form->yy, -form->xy, form->xx}, a));
}

/* Along t = (x, y, 1) the gap is the least t . corner, less half of t . stiffness t. */
typedef struct TiltModel {
    int count;
    Vec3 corners[MOST_TILT_CORNERS];
    Stiffness stiffness; /* positive definite */
} TiltModel;

/* The one, two or three corners that tie for the least. */
typedef struct Footing {
    int count;
    int corners[3];
} Footing;

/* The weights that make the x and y of `point` from the footing's, or come nearest to. Beyond the footing,
   some are negative. */
static inline void footing_weigh(const TiltModel *model, const Footing *footing, Vec3 point,
                                 double weights[3]) {
    weights[0] = 1;
    if (footing->count == 1)
        return;
    Vec3 base = model->corners[footing->corners[0]], offset = vec3_sub(point, base),
         first = vec3_sub(model->corners[footing->corners[1]], base);
    if (footing->count == 2) {
        weights[1] = (offset.x * first.x + offset.y * first.y) / (first.x * first.x + first.y * first.y);
        weights[0] = 1 - weights[1];
        return;
    }
    Vec3 second = vec3_sub(model->corners[footing->corners[2]], base);
    double inverse = 1 / vec3_cross(first, second).z;
    weights[1] = inverse * vec3_cross(offset, second).z;
    weights[2] = inverse * vec3_cross(first, offset).z;
    weights[0] = 1 - weights[1] - weights[2];
}

/* The best t, from the corner with the least z. Rounding may leave it short of that. */
Vec3 best_tilt(const TiltModel *model, int lowest, Footing *footing);
