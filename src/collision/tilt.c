/* The active-set method: it climbs until a further corner ties, and lets go of one that only holds it back.
 */
#include "collision/tilt.h"

#include "base/memory.h"

/* A corner that falls against the footing by less than this share of the most that it could is in line with
   it, and would make it flat. */
#define IN_LINE 1e-12

enum { MOST_PIVOTS = 12 };

static inline double breadth(Vec3 a) {
    return fabs(a.x) + fabs(a.y);
}

/* To the best tilt at which the one or two corners of the footing still tie. */
static inline Vec3 free_move(const TiltModel *model, const Footing *footing, Vec3 tilt) {
    const Stiffness *form = &model->stiffness;
    Vec3 base = model->corners[footing->corners[0]], slope = vec3_sub(base, stiffness_times(form, tilt));
    if (footing->count == 1)
        return stiffness_solve(form, slope);
    Vec3 across = vec3_cross(vec3_axis(2), vec3_sub(model->corners[footing->corners[1]], base));
    return vec3_scale(vec3_dot(across, slope) / vec3_dot(across, stiffness_times(form, across)), across);
}

/* Returns whether a corner has stopped it, and joined the footing. */
static inline bool climb(const TiltModel *model, Footing *footing, Vec3 *tilt) {
    Vec3 move = free_move(model, footing, *tilt), base = model->corners[footing->corners[0]];
    double lead = 1, fall = 1, noise = IN_LINE * breadth(move);
    int stop = -1;
    for (int i = 0; i < model->count; i++) {
        Vec3 apart = vec3_sub(model->corners[i], base);
        double own_lead = greater(vec3_dot(*tilt, apart), 0), own_fall = -vec3_dot(move, apart);
        if ((own_fall > noise * breadth(apart)) & (own_lead * fall < lead * own_fall)) {
            lead = own_lead;
            fall = own_fall;
            stop = i;
        }
    }
    *tilt = vec3_add_scaled(*tilt, lead / fall, move);
    if (stop >= 0)
        footing->corners[footing->count++] = stop;
    return stop >= 0;
}

static inline bool let_go(const TiltModel *model, Footing *footing, Vec3 tilt) {
    double weights[3] = {0};
    footing_weigh(model, footing, stiffness_times(&model->stiffness, tilt), weights);
    size_t lightest = 0;
    for (size_t i = 1; i < COUNT_OF(weights); i++)
        lightest = weights[i] < weights[lightest] ? i : lightest;
    if (!(weights[lightest] < 0))
        return false;
    footing->corners[lightest] = footing->corners[--footing->count];
    return true;
}

Vec3 best_tilt(const TiltModel *model, int lowest, Footing *footing) {
    Vec3 tilt = vec3_axis(2);
    *footing = (Footing){1, {lowest}};
    for (int pivot = 0; pivot < MOST_PIVOTS; pivot++)
        if (!(footing->count < 3 && climb(model, footing, &tilt)) && !let_go(model, footing, tilt))
            break;
    return tilt;
}
