/* The particles' packing, motion, stress and fabric, in the bins of a region. */
#pragma once

#include "measure/locator.h"
#include "measure/measure.h"

/* Tensors run xx, yy, zz, xy, xz, yz. */
enum {
    Q_PARTICLES,
    Q_PACKING,
    Q_COORDINATION,
    Q_BACKBONE,
    Q_RATTLERS,
    Q_SLIDING,
    Q_BONDS,
    Q_VELOCITY,
    Q_TEMPERATURE = Q_VELOCITY + 3,
    Q_PRESSURE,
    Q_STRESS,
    Q_KINETIC = Q_STRESS + 6,
    Q_FABRIC = Q_KINETIC + 6,
    QUANTITIES = Q_FABRIC + 6
};

#define QUANTITY_NAMES                                                                                    \
    "particles", "packing", "coordination", "backbone", "rattlers", "sliding", "bonds", "vx", "vy", "vz", \
        "temperature", "pressure", "sxx", "syy", "szz", "sxy", "sxz", "syz", "kxx", "kyy", "kzz", "kxy",  \
        "kxz", "kyz", "fxx", "fyy", "fzz", "fxy", "fxz", "fyz"

enum { ALONG_RADIUS = 3 };

/* The settings of a measure that has bins. */
typedef struct Bins {
    MeasureEntry entry;
    const Region *region; /* null for the domain */
    int64_t counts[3];    /* along its bounds' axes, the first running fastest; 0 where it is not divided */
    int along;            /* what the first runs along, if not x */
} Bins;

#define BINS_FIELDS                                                                                \
    MEASURE_FIELDS, FIELD(Bins, region, optional_region_type, "the domain", "Where it measures."), \
        FIELD(MeasureEntry, mean, optional_flag_type, PRESET(false),                               \
              "Whether a sample is the mean over all steps since the one before.")

extern const ValueType cells_type;
#define CELLS_FIELD(meaning) \
    { "cells", &cells_type, offsetof(Bins, counts), REQUIRED, meaning }

Region bins_region(const Bins *bins, const Cell *cell);

/* Around all that the bins may hold. */
Bounds bins_bounds(const Bins *bins);

/* The bin that holds a particle, for that region; -1 for any other body. */
int64_t bins_find(const Bins *bins, const Region *region, const Scene *scene, const Body *body);

bool bins_check_upright_box(const SceneIo *io, const Node *node, const Bins *bins);

/* For a MeasureType. The last gives each bin a row of QUANTITIES. */
bool bins_check(const SceneIo *io, const Node *node, const void *settings);
size_t bins_count(const void *settings);
void bins_sample(const void *settings, const StepView *view, double *values);

/* In the order of the logs: xx, yy, zz, xy, xz and yz. */
void symmetric_product(Vec3 a, Vec3 b, double tensor[6]);
