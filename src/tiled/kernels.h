/* The inner loops. One source is compiled for each instruction set, with the same operations in the same
   order on each lane, so that all give the same bits. */
#pragma once

#include "tiled/layout.h"
#include "tiled/sums.h"

typedef struct Kernels {
    const char *name;
    const struct Kernels *single; /* the same in single precision; null in those */

    /* Over contacts and the bodies' slots. Push adds M^-1 D (x - less) to the slots, and pull is
       D^T slots + add. Both `less` and `add` may be null. */
    void (*sweep)(BatchRun run, const Cones *cones, const Vector *offset, Sweep sweep, void *slots,
                  SweepSums *sums);
    void (*push)(BatchRun run, int rows, const Vector *impulse, const Vector *less, void *slots);
    void (*pull)(BatchRun run, int rows, const void *slots, const Vector *add, Vector *velocity);

    /* Gives each group of slots its mean velocity, by their shares. A group is its size, then its members. */
    void (*average)(const int32_t *groups, size_t length, void *slots);

    /* Over contacts alone. Descend is the projection of impulse - step * velocity, in the metric. */
    void (*descend)(Span span, const Cones *cones, StepMetric metric, double step, const Vector *impulse,
                    const Vector *velocity, Vector *result);
    ErrorSums (*error)(Span span, const Cones *cones, const Vector *impulse, const Vector *velocity);
    TrialSums (*measure)(Span span, const Cones *cones, Trial trial);
    /* Without `has_slope`, the span is of torques. */
    ScalingSums (*scaling)(Span span, const Cones *cones, bool has_slope, const Vector *impulse,
                           const Vector *velocity, const Vector *offset);
    /* Adds what the contacts' compliance gives to N x. */
    void (*comply)(Span span, const Cones *cones, const Vector *impulse, Vector *velocity);

    /* Over whole blocks of numbers, of vectors or of slots: result = x + factor (x - y). */
    void (*extrapolate)(size_t count, const void *x, const void *y, double factor, void *result);
    void (*scale)(size_t count, void *x, double factor);

    /* From one precision to the other, times `scale`. */
    void (*narrow)(size_t count, const double *exact, double scale, float *single);
    void (*widen)(size_t count, const float *single, double scale, double *exact);
} Kernels;

static inline bool kernels_are_single(const Kernels *kernels) {
    return !kernels->single;
}

static inline size_t kernels_slot_size(const Kernels *kernels) {
    return kernels_are_single(kernels) ? sizeof(SingleSlot) : sizeof(Slot);
}

extern const char *const kernel_names[];

/* The named kernels, or the fastest for a null name. Null if this processor cannot run them. */
const Kernels *kernels_find(const char *name);
