#include "tiled/lean.h"

/* The least tolerances: of the residual, of the loads, and for one contact in grain radii a step. */
#define LEAST_TOLERANCE 1e-2
#define LEAST_LOAD_TOLERANCE 1e-3
#define LEAST_CONTACT_DRIFT 1e-3

/* Without a tolerance. More are asked for only to reach the last digits. */
enum { MOST_FIXED_ITERATIONS = 1000 };

/* As a speed, in grain radii a step. Its rounding is then below a hundredth of a contact's default bound. */
#define HEAVIEST_LOAD 50

/* From the unit, either way. Beyond this, squares of impulses could leave the range of a float. */
#define WIDEST_MOBILITY_RATIO 1e9

static bool is_rough(SolverSettings settings, const Step *step) {
    solver_settings_fit_step(&settings, step->scene->grain_radius, step->length);
    if (settings.contact_tolerance > 0 &&
        settings.contact_tolerance * step->length < LEAST_CONTACT_DRIFT * step->scene->grain_radius)
        return false;
    if (settings.tolerance == 0)
        return settings.max_iterations <= MOST_FIXED_ITERATIONS;
    return settings.load_tolerance > 0 ? settings.load_tolerance >= LEAST_LOAD_TOLERANCE
                                       : settings.tolerance >= LEAST_TOLERANCE;
}

/* Joints and welds need all digits, and a pull is the difference of two large impulses. */
bool lean_suits(const Scene *scene, const Controls *controls, int64_t particles) {
    return particles >= controls->solver.lean_from && !controls->solver.double_only &&
           scene->joints.count == 0 && !controls->uses.welds && !controls->uses.pull &&
           !law_has_fixed_bounds(controls->solver.law);
}

bool lean_is_allowed(const Step *step, int64_t particles) {
    return lean_suits(step->scene, step->controls, particles) && is_rough(step->controls->solver, step);
}

Units lean_units(const Step *step) {
    const Scene *scene = step->scene;
    double radius = scene->grain_radius, density = 0;
    for (size_t i = 0; i < scene->materials.count; i++)
        density = greater(scene->materials.at[i].density, density);
    return (Units){power_of_two_near(radius / step->length),
                   power_of_two_near((density > 0 ? density : 1) * radius * radius * radius)};
}

bool lean_is_outgrown(const ContactSystem *system) {
    Units units = lean_units(system->step);
    const LaneExtremes *seen = &system->extremes;
    return !(seen->load * system->step->length <= HEAVIEST_LOAD * system->scene->grain_radius &&
             seen->most_mobility * units.mass <= WIDEST_MOBILITY_RATIO &&
             seen->least_mobility * units.mass >= 1 / WIDEST_MOBILITY_RATIO);
}

bool lean_answer_is_blurred(const ContactSystem *system) {
    if (!system->is_lean)
        return false;
    static const float rigid[LANES];
    float heaviest = (float)(HEAVIEST_LOAD * system->scene->grain_radius / system->step->length /
                             system->single.units.speed);
    int too_heavy = 0;
    for (size_t first = 0; first < system->alike.count * LANES; first += LANES) {
        const float *impulse = (const float *)system->impulse.at + vector_index(first, law_rows(system->law)),
                    *mobility = (const float *)system->mobility.at + first,
                    *compliance =
                        system->uses.compliance ? (const float *)system->compliance.at + first : rigid;
        for (int lane = 0; lane < LANES; lane++)
            too_heavy |= !(impulse[lane] * (mobility[lane] - compliance[lane]) <= heaviest);
    }
    return too_heavy;
}
