/* What a fluid does to the bodies in it. Both are collective. */
#pragma once

#include "dynamics/pushes.h"
#include "measure/view.h"

/* Of one body, in one step. */
typedef struct Bath {
    double coefficient; /* the drag over the slip */
    Vec3 flow;
    Twist before; /* its velocity in the last step */
} Bath;

typedef ARRAY(Bath) Baths;

/* Before the free motion: adds buoyancy and drag to the pushes. `baths` then runs parallel to the bodies. */
void immerse_bodies(Baths *baths, Pushes *pushes, const Domain *domain, const Step *step);

/* After the solves: the energy that the drags have dissipated. */
double drag_loss(const Baths *baths, const StepView *view);
