/* A plane or a disc that particles cross, and which of them count. */
#pragma once

#include "measure/measure.h"

typedef struct Gate {
    MeasureEntry entry;
    Vec3 point, normal;
    double radius; /* 0 for a whole plane */
    Word only;
    double min_radius, max_radius; /* of the particles; the second is 0 for no bound */
} Gate;

extern const Field gate_keys[];
bool gate_check(const SceneIo *io, const Node *node, const void *settings);

/* Calls `visit` for each of this rank's particles that has crossed in the step, forward (1) or back (-1). */
typedef void CrossingVisitor(void *context, const Body *particle, double way);
void gate_visit_crossings(const Gate *gate, const StepView *view, CrossingVisitor *visit, void *context);
