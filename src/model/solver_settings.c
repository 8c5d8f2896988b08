#include "model/solver_settings.h"

const char *const friction_law_names[] = {"coulomb", "relaxed", "none",     "pyramid", "polygon",
                                          "box",     "prism",   "cylinder", NULL};

SolverSettings solver_settings_default(void) {
    return (SolverSettings){.method = {"accelerated-gs", COMMAND_LINE},
                            .law = LAW_COULOMB,
                            .tolerance = 0.025,
                            .absolute_tolerance = FROM_SCENE,
                            .contact_tolerance = FROM_SCENE,
                            .min_iterations = 50,
                            .max_iterations = 5000,
                            .outer_tolerance = 0.3,
                            .outer_iterations = 50,
                            .warm_start = true,
                            .sleep = true,
                            .lean_from = 20000};
}

void solver_settings_fit_step(SolverSettings *settings, double grain_radius, double step) {
    if (settings->absolute_tolerance == FROM_SCENE)
        settings->absolute_tolerance = DEFAULT_RMS_DRIFT * grain_radius / step;
    if (settings->contact_tolerance == FROM_SCENE)
        settings->contact_tolerance = DEFAULT_CONTACT_DRIFT * grain_radius / step;
}
