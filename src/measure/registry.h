/* Every type of measure. `X(flow)` is the type `flow` of a scene, which some file defines as flow_measure. */
#pragma once

#define EACH_MEASURE(X) \
    X(region)           \
    X(profile)          \
    X(field)            \
    X(flow)             \
    X(energy)           \
    X(heat)             \
    X(residence)        \
    X(mixing)           \
    X(free_surface)     \
    X(surface)

#define DECLARE_MEASURE(name) extern const struct MeasureType name##_measure;
EACH_MEASURE(DECLARE_MEASURE)

#define NUMBER_MEASURE(name) MEASURE_##name,
enum { EACH_MEASURE(NUMBER_MEASURE) MEASURE_TYPES };
