/* The loads and the wear on each triangle of a mesh. */
#pragma once

#include "measure/measure.h"

typedef struct SurfaceSettings {
    MeasureEntry entry;
    Word body;
    double archard, finnie;
} SurfaceSettings;

/* The first two are impulses since the sample before the latest. The others count from time 0. */
enum { NORMAL_LOAD, SHEAR_LOAD, IMPACT_ENERGY, ARCHARD_WEAR, FINNIE_WEAR, TRIANGLE_WORDS };

typedef struct SurfaceState {
    double duration; /* that the impulses stand for */
    Pose pose;       /* of the body, at the latest sample */
    double triangles[][TRIANGLE_WORDS];
} SurfaceState;

static inline const Shape *surface_shape(const Scene *scene, const SurfaceSettings *settings) {
    return &scene->bodies.at[measure_body(scene, settings->body)].shape;
}

bool surface_write(const MeasureFiles *files, Error *error);
