/* What a user says about the contact problem and how well to solve it. */
#pragma once

#include <stdint.h>

#include "base/error.h"
#include "base/memory.h"
#include "model/friction_law.h"

extern const char *const friction_law_names[]; /* by FrictionLaw */

/* Where the normal impulses come from that set fixed friction bounds. */
typedef enum BoundSource { BOUNDS_FRICTIONLESS, BOUNDS_PREVIOUS } BoundSource;

/* How overlap is removed: by a shift after the step, or by a velocity that is scaled or clamped. */
typedef enum Stabilisation { STABILISE_POST, STABILISE_SCALED, STABILISE_CLAMPED } Stabilisation;

/* A word of the input that is checked later, by the layer that knows the choices. */
typedef struct Word {
    const char *text;
    Place place;
} Word;

/* A setting that belongs to one method. */
typedef struct MethodOption {
    const char *key;
    Word value;
} MethodOption;

typedef struct MethodOptions {
    MethodOption *at;
    size_t count;
    const char *const *common_keys; /* that every method has, for advice on a wrong one */
} MethodOptions;

/* Stands for a default that depends on the scene, until the grains' size is known. */
#define FROM_SCENE (-1.0)

typedef struct SolverSettings {
    Word method;
    FrictionLaw law;
    BoundSource bounds;
    double tolerance;          /* on the relative residual; 0 runs exactly max_iterations */
    double load_tolerance;     /* on the errors as a share of the loads; unless 0, it replaces `tolerance` */
    double absolute_tolerance; /* an rms error, as a speed, that is enough by itself */
    double contact_tolerance;  /* a speed that no single contact's error may exceed; 0 for no such bound */
    int64_t min_iterations;    /* before which only absolute_tolerance can end a solve */
    double resting_tolerance;  /* a speed; while an error exceeds it, those are several times as many. 0 for
                                  none */
    double ample_fall; /* a solve need not wait for those once its error has fallen by this factor; or 0 */
    int64_t max_iterations;
    double outer_tolerance;   /* the share of its error that a fixed point's inner solve leaves, */
    int64_t outer_iterations; /* and the most iterations that it takes */
    int stabilisation;        /* a Stabilisation. The next three are 0 for their defaults */
    double recovery_share, recovery_speed;
    int64_t position_iterations;
    bool strict, warm_start, sleep;
    bool double_only;  /* no iterations in single precision */
    int64_t lean_from; /* the particles from which a problem may be kept in single precision alone */
    MethodOptions options;
} SolverSettings;

SolverSettings solver_settings_default(void);

#define DEFAULT_LOAD_TOLERANCE 0.005

/* The default error bounds, as the share of a grain's radius that the error covers in one step. */
#define DEFAULT_RMS_DRIFT 1e-7
#define DEFAULT_CONTACT_DRIFT 0.01

/* Gives the error bounds that are FROM_SCENE their values: once for given steps, and for each automatic one.
 */
void solver_settings_fit_step(SolverSettings *settings, double grain_radius, double step);
