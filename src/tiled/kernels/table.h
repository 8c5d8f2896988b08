/* Turns the templates into one table of kernels, with a loop of its own for each law and kind of batch. */
#pragma once

#include "tiled/kernels/dispatch.h"
#include "tiled/kernels/sweep.h"

#ifdef SLOT_KERNELS

static void average(const int32_t *groups, size_t length, void *slots) {
    SLOT_KERNELS.average(groups, length, slots);
}
#else
#include "tiled/kernels/average.h"
#endif

typedef void SweepFunction(const BatchRun *, const Cones *, const Vector *, const Sweep *, void *,
                           SweepSums *);

/* Functions of their own, since the time to compile one grows faster than its length. */
#define SWEEP_FUNCTION(name, law, round)                                                              \
    static void name(const BatchRun *run, const Cones *cones, const Vector *offset, const Sweep *job, \
                     void *slots, SweepSums *sums) {                                                  \
        sweep_run(*run, law, round, cones->compliance, false, cones, offset, *job, slots, sums);      \
    }
#define SWEEP_FUNCTIONS(law, unused) \
    SWEEP_FUNCTION(sweep_##law, law, false) SWEEP_FUNCTION(sweep_round_##law, law, true)
#define SWEEP_ENTRY(law, unused) [law] = {sweep_##law, sweep_round_##law},
EACH_LAW(SWEEP_FUNCTIONS, )

/* Most of a run's time goes to free bodies under three laws, with no cell and no resistances. Loops that need
   not ask for those, or for compliance, keep their numbers in registers. */
#define BARE_FUNCTION(name, law, round, is_compliant)                                                   \
    static void name(const BatchRun *run, const Cones *cones, const Vector *offset, const Sweep *job,   \
                     void *slots, SweepSums *sums) {                                                    \
        sweep_run(run_as_bare(*run), law, round, is_compliant, true, cones, offset, *job, slots, sums); \
    }
#define BARE_PAIR(name, law, round)                      \
    BARE_FUNCTION(name##_rigid_##law, law, round, false) \
    BARE_FUNCTION(name##_compliant_##law, law, round, true)
#define BARE_FUNCTIONS(law) BARE_PAIR(sweep, law, false) BARE_PAIR(sweep_round, law, true)
#define BARE_ENTRY(law)                                  \
    [law] = {{sweep_rigid_##law, sweep_compliant_##law}, \
             {sweep_round_rigid_##law, sweep_round_compliant_##law}}
#ifdef SINGLE
BARE_FUNCTIONS(LAW_COULOMB)
BARE_FUNCTIONS(LAW_RELAXED)
BARE_FUNCTIONS(LAW_NONE)
static SweepFunction *const bare_sweeps[LAW_COUNT][2][2] = {BARE_ENTRY(LAW_COULOMB), BARE_ENTRY(LAW_RELAXED),
                                                            BARE_ENTRY(LAW_NONE)};
#else
static SweepFunction *const bare_sweeps[LAW_COUNT][2][2];
#endif

static void sweep(BatchRun run, const Cones *cones, const Vector *offset, Sweep job, void *slots,
                  SweepSums *sums) {
    static SweepFunction *const sweeps[LAW_COUNT][2] = {EACH_LAW(SWEEP_ENTRY, )};
    FrictionLaw law = sweep_law(cones->law, &job);
    SweepFunction *bare =
        run_is_bare(run, law) ? bare_sweeps[law][!run.levers][cones->compliance != NULL] : NULL;
    (bare ? bare : sweeps[law][!run.levers])(&run, cones, offset, &job, slots, sums);
}

static ErrorSums error(Span span, const Cones *cones, const Vector *impulse, const Vector *velocity) {
    ErrorSums sums = {0};
    WITH_LAW(cones->law, sums = errors_total(error_span(span, cones, law, impulse, velocity), cones))
    return sums;
}

static TrialSums measure(Span span, const Cones *cones, Trial trial) {
    return trial_total(cones->law == LAW_NONE ? measure_span(span, cones, 1, trial)
                                              : measure_span(span, cones, 3, trial),
                       cones);
}

static ScalingSums scaling(Span span, const Cones *cones, bool has_slope, const Vector *impulse,
                           const Vector *velocity, const Vector *offset) {
    return scaling_total(scaling_span(span, cones, has_slope, impulse, velocity, offset), cones);
}

#ifdef SINGLE
#define SINGLE_TWIN NULL
#else
extern const Kernels SINGLE_KERNELS;
#define SINGLE_TWIN (&SINGLE_KERNELS)
#endif

const Kernels KERNELS = {KERNELS_NAME, SINGLE_TWIN, sweep,  push,        pull,  average, descend, error,
                         measure,      scaling,     comply, extrapolate, scale, narrow,  widen};
