#include "problem/contact_system.h"

/* Beyond this, squares of impulses could leave the range of a float. */
#define WIDEST_MASS_RATIO 1e12

/* Scaling by it changes no digit. */
static double power_of_two_near(double value) {
    return ldexp(1, ilogb(value));
}

/* The unit of mass is the lightest copy's. */
static bool choose_mass_unit(ContactSystem *system) {
    double least = INFINITY, most = 0;
    for (size_t i = 1; i < system->origins.count; i++) {
        least = lesser(least, system->slots.at[i].inverse_mass);
        most = greater(most, system->slots.at[i].inverse_mass);
    }
    double extremes[] = {most, -least};
    team_max_each(system->team, extremes, COUNT_OF(extremes));
    if (!(extremes[0] > 0 && extremes[0] <= -extremes[1] * WIDEST_MASS_RATIO))
        return false;
    system->rough.units.mass = 1 / power_of_two_near(extremes[0]);
    return true;
}

/* The entries of the contacts, which come before those of the joints. */
static size_t contact_entries(const ContactSystem *system, int rows) {
    return system->joints.lanes.first * LANES * (size_t)rows;
}

static double *narrowed(const ContactSystem *system, Doubles *rough, const double *exact, int rows,
                        double unit) {
    size_t first_joint = contact_entries(system, rows), all = system->batches.count * LANES * (size_t)rows;
    rough->count = 0;
    array_resize(rough, system->total_joint_rows > 0 ? all : all / 2);
    system->kernels->narrow(first_joint, exact, 1 / unit, (float *)rough->at);
    if (all > first_joint)
        memcpy(rough->at + first_joint, exact + first_joint, (all - first_joint) * sizeof(double));
    return rough->at;
}

static void narrow_geometry(ContactSystem *system) {
    Rough *rough = &system->rough;
    const Kernels *kernels = system->kernels;
    rough->batches.count = rough->levers.count = rough->slides.count = 0;
    array_resize(&rough->batches, system->joints.lanes.first);
    array_resize(&rough->levers, system->levers.count);
    array_resize(&rough->slides, system->slides.count);
    for (size_t i = 0; i < rough->batches.count; i++) {
        for (int side = 0; side < 2; side++)
            for (int lane = 0; lane < LANES; lane++)
                rough->batches.at[i].slot[side][lane] =
                    ROUGH_SLOT_STRIDE * system->batches.at[i].slot[side][lane];
        kernels->narrow(sizeof system->batches.at->normal / sizeof(double),
                        (const double *)&system->batches.at[i].normal, 1,
                        (float *)&rough->batches.at[i].normal);
    }
    for (size_t i = 0; i < rough->levers.count; i++) {
        const Levers *levers = &system->levers.at[i];
        kernels->narrow(sizeof levers->arm / sizeof(double), (const double *)&levers->arm, 1,
                        (float *)&rough->levers.at[i].arm);
        kernels->narrow(sizeof levers->block / sizeof(double), (const double *)&levers->block,
                        rough->units.mass, (float *)&rough->levers.at[i].block);
    }
    kernels->narrow(rough->slides.count * sizeof(Slides) / sizeof(double), (const double *)system->slides.at,
                    1, (float *)rough->slides.at);
}

static void narrow_masses(ContactSystem *system) {
    Rough *rough = &system->rough;
    rough->slots.count = rough->earlier_slots.count = 0;
    array_resize(&rough->slots, system->slots.count);
    array_resize(&rough->earlier_slots, system->slots.count);
    for (size_t i = 0; i < system->slots.count; i++)
        rough->slots.at[i] =
            (RoughSlot){.inverse_mass = (float)(rough->units.mass * system->slots.at[i].inverse_mass),
                        .share = (float)system->slots.at[i].share};
    rough->earlier_slots.at[0] = (RoughSlot){0};
    double unit = 1 / rough->units.mass;
    narrowed(system, &rough->mobility, system->mobility.at, 1, unit);
    narrowed(system, &rough->tangent_mobility, system->tangent_mobility.at, 1, unit);
    if (system->uses.compliance)
        narrowed(system, &rough->compliance, system->compliance.at, 1, unit);
}

static bool follow_assembly(ContactSystem *system) {
    Rough *rough = &system->rough;
    if (!rough->is_current && (rough->is_possible = choose_mass_unit(system))) {
        narrow_geometry(system);
        narrow_masses(system);
    }
    rough->is_current = true;
    return rough->is_possible;
}

bool rough_stand_in(const Problem *problem, const double *impulse, double speed, StandIn *stand_in) {
    ContactSystem *system = problem->source;
    Rough *rough = &system->rough;
    if (kernels_are_rough(problem->kernels) || system->total_contacts < FEWEST_CONTACTS_STOOD_IN ||
        system->uses.resistance || problem->coupling || !isnormal(speed) || !follow_assembly(system))
        return false;
    rough->units.speed = power_of_two_near(speed);
    FrictionLaw law = problem->cones.law;
    double impulse_unit = rough->units.speed * rough->units.mass;
    *stand_in = (StandIn){*problem, narrowed(system, &rough->impulse, impulse, law_rows(law), impulse_unit)};
    Problem *twin = &stand_in->problem;
    twin->kernels = problem->kernels->rough;
    twin->offset = narrowed(system, &rough->offset, problem->offset, law_rows(law), rough->units.speed);
    twin->cones.units = rough->units;
    twin->cones.friction = narrowed(system, &rough->friction, problem->cones.friction, 1,
                                    law_has_fixed_bounds(law) ? impulse_unit : 1);
    twin->cones.mobility = rough->mobility.at;
    twin->cones.tangent_mobility = rough->tangent_mobility.at;
    twin->cones.compliance = problem->cones.compliance ? rough->compliance.at : NULL;
    return true;
}

void rough_take_back(const Problem *problem, const double *rough, double *impulse) {
    const ContactSystem *system = problem->source;
    size_t first_joint = contact_entries(system, law_rows(problem->cones.law));
    problem->kernels->widen(first_joint, (const float *)rough,
                            system->rough.units.speed * system->rough.units.mass, impulse);
    if (problem_length(problem) > first_joint)
        memcpy(impulse + first_joint, rough + first_joint,
               (problem_length(problem) - first_joint) * sizeof(double));
}

static void copy_velocities(const ContactSystem *system, const JointBlock *block, const void *from, void *to,
                            bool to_rough) {
    double scale = to_rough ? 1 / system->rough.units.speed : system->rough.units.speed;
    for (size_t i = 0; i < block->mechanism->bodies.count; i++) {
        size_t index = (size_t)system->joints.slot_of[block->mechanism->bodies.at[i]];
        Slot slot = slots_get(from, !to_rough, index);
        slots_set_velocity(to, to_rough, index, twist_scale(scale, slot_velocity(&slot)));
    }
}

void rough_lend_slots(ContactSystem *system, const JointBlock *block) {
    copy_velocities(system, block, system->rough.slots.at, system->slots.at, false);
}

void rough_take_slots_back(ContactSystem *system, const JointBlock *block) {
    copy_velocities(system, block, system->slots.at, system->rough.slots.at, true);
}

void rough_free(Rough *rough) {
    void *arrays[] = {
        rough->batches.at,       rough->levers.at,   rough->slides.at,           rough->slots.at,
        rough->earlier_slots.at, rough->mobility.at, rough->tangent_mobility.at, rough->compliance.at,
        rough->friction.at,      rough->offset.at,   rough->impulse.at};
    for (size_t i = 0; i < COUNT_OF(arrays); i++)
        free(arrays[i]);
}
