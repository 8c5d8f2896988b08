#include "tiled/single_stand_in.h"

/* Beyond this, squares of impulses could leave the range of a float. */
#define WIDEST_MASS_RATIO 1e12

/* The unit of mass is the lightest copy's. */
static bool choose_mass_unit(ContactSystem *system) {
    double least = INFINITY, most = 0;
    for (size_t i = 1; i < system->origins.count; i++) {
        least = lesser(least, system->slots.at[i].inverse_mass);
        most = greater(most, system->slots.at[i].inverse_mass);
    }
    double extremes[] = {most, -least};
    comm_max_each(system->comm, extremes, COUNT_OF(extremes));
    if (!(extremes[0] > 0 && extremes[0] <= -extremes[1] * WIDEST_MASS_RATIO))
        return false;
    system->single.units.mass = 1 / power_of_two_near(extremes[0]);
    return true;
}

/* The entries of the contacts, which come before those of the joints. */
static size_t contact_entries(const ContactSystem *system, int rows) {
    return system->joints.lanes.first * LANES * (size_t)rows;
}

static Vector *narrowed(const ContactSystem *system, SingleVector *single, const Vector *exact, int rows,
                        double unit) {
    size_t first_joint = contact_entries(system, rows), all = system->blocks * LANES * (size_t)rows;
    single->count = 0;
    array_resize(single, all * (system->total_joint_rows > 0 ? sizeof(double) : sizeof(float)));
    system->kernels->narrow(first_joint, as_doubles(exact), 1 / unit, (float *)single->at);
    if (all > first_joint)
        memcpy(single->at + first_joint * sizeof(double), as_doubles(exact) + first_joint,
               (all - first_joint) * sizeof(double));
    return (Vector *)single->at;
}

/* For a struct of doubles that ends in mobilities, which begin at `first_mobility`. Both count bytes. */
static void narrow_record(const ContactSystem *system, const void *exact, size_t first_mobility, size_t size,
                          void *single) {
    size_t plain = first_mobility / sizeof(double);
    system->kernels->narrow(plain, exact, 1, single);
    system->kernels->narrow(size / sizeof(double) - plain, (const double *)exact + plain,
                            system->single.units.mass, (float *)single + plain);
}

static void narrow_batches(ContactSystem *system) {
    SinglePrecision *single = &system->single;
    const Kernels *kernels = system->kernels;
    single->batches.count = 0;
    array_resize(&single->batches, system->alike.count);
    for (size_t i = 0; i < single->batches.count; i++) {
        for (int side = 0; side < 2; side++)
            for (int lane = 0; lane < LANES; lane++)
                single->batches.at[i].slot[side][lane] =
                    SINGLE_SLOT_STRIDE * system->batches.at[i].slot[side][lane];
        kernels->narrow(sizeof system->batches.at->normal / sizeof(double),
                        (const double *)&system->batches.at[i].normal, 1,
                        (float *)&single->batches.at[i].normal);
    }
}

static void narrow_geometry(ContactSystem *system) {
    SinglePrecision *single = &system->single;
    const Kernels *kernels = system->kernels;
    single->levers.count = single->slides.count = single->images.count = 0;
    array_resize(&single->levers, system->levers.count);
    array_resize(&single->slides, system->slides.count);
    array_resize(&single->images, system->coupling.images.count);
    for (size_t i = 0; i < single->levers.count; i++)
        narrow_record(system, &system->levers.at[i], offsetof(Levers, block), sizeof(Levers),
                      &single->levers.at[i]);
    kernels->narrow(single->slides.count * sizeof(Slides) / sizeof(double), (const double *)system->slides.at,
                    1, (float *)single->slides.at);
    kernels->narrow(single->images.count * sizeof(Images) / sizeof(double),
                    (const double *)system->coupling.images.at, 1, (float *)single->images.at);
}

static void narrow_resistances(ContactSystem *system) {
    SinglePrecision *single = &system->single;
    const ResistanceSystem *exact = &system->resistances;
    single->resistances.count = single->torque_levers.count = 0;
    array_resize(&single->resistances, exact->batches.count);
    array_resize(&single->torque_levers, exact->levers.count);
    for (size_t i = 0; i < exact->batches.count; i++)
        narrow_record(system, &exact->batches.at[i], offsetof(Resistances, mobility), sizeof(Resistances),
                      &single->resistances.at[i]);
    for (size_t i = 0; i < exact->levers.count; i++)
        narrow_record(system, &exact->levers.at[i], offsetof(TorqueLevers, mobility), sizeof(TorqueLevers),
                      &single->torque_levers.at[i]);
}

static void narrow_masses(ContactSystem *system) {
    SinglePrecision *single = &system->single;
    single->slots.count = 0;
    array_resize(&single->slots, system->slots.count);
    for (size_t i = 0; i < system->slots.count; i++)
        single->slots.at[i] =
            (SingleSlot){.inverse_mass = (float)(single->units.mass * system->slots.at[i].inverse_mass),
                         .share = (float)system->slots.at[i].share};
}

static void narrow_mobilities(ContactSystem *system) {
    SinglePrecision *single = &system->single;
    double unit = 1 / single->units.mass;
    narrowed(system, &single->mobility, as_vector(system->mobility.at), 1, unit);
    narrowed(system, &single->tangent_mobility, as_vector(system->tangent_mobility.at), 1, unit);
    if (!system->uses.compliance)
        return;
    narrowed(system, &single->compliance, as_vector(system->compliance.at), 1, unit);
    narrowed(system, &single->tangent_compliance, as_vector(system->tangent_compliance.at), 1, unit);
}

static bool may_be_stood_in(const ContactSystem *system) {
    return !system->is_lean && system->total_contacts >= FEWEST_CONTACTS_STOOD_IN;
}

void single_judge(ContactSystem *system) {
    SinglePrecision *single = &system->single;
    if (single->is_judged || !may_be_stood_in(system))
        return;
    single->is_possible = choose_mass_unit(system);
    single->is_judged = true;
}

bool single_choose_units(ContactSystem *system, const Problem *problem, double speed) {
    if (problem->is_single || !may_be_stood_in(system) || !isnormal(speed))
        return false;
    single_judge(system);
    system->single.units.speed = power_of_two_near(speed);
    return system->single.is_possible;
}

void single_follow_assembly(ContactSystem *system) {
    if (system->single.is_current)
        return;
    narrow_geometry(system);
    narrow_resistances(system);
    if (!system->is_lean) {
        narrow_masses(system);
        narrow_batches(system);
        narrow_mobilities(system);
    }
    array_reset_zeroed(&system->single.earlier_slots, 1);
    array_resize(&system->single.earlier_slots, system->single.slots.count);
    system->single.is_current = true;
}

bool single_stand_in(const Problem *problem, const Vector *impulse, double speed, StandIn *stand_in) {
    ContactSystem *system = problem->source;
    SinglePrecision *single = &system->single;
    if (!single_choose_units(system, problem, speed))
        return false;
    single_follow_assembly(system);
    double impulse_unit = single->units.speed * single->units.mass;
    single->layout = *problem->layout;
    single->layout.kernels = problem->layout->kernels->single;
    Cones *cones = &single->layout.cones;
    cones->units = single->units;
    cones->friction = narrowed(system, &single->friction, problem_cones(problem).friction, 1,
                               law_has_fixed_bounds(problem->law) ? impulse_unit : 1);
    cones->mobility = (Vector *)single->mobility.at;
    cones->tangent_mobility = (Vector *)single->tangent_mobility.at;
    cones->compliance = cones->compliance ? (Vector *)single->compliance.at : NULL;
    cones->tangent_compliance = (Vector *)single->tangent_compliance.at;
    cones->resisted.at = cones->resisted.at ? single->resistances.at : NULL;
    int rows = law_rows(problem->law);
    *stand_in = (StandIn){*problem, narrowed(system, &single->impulse, impulse, rows, impulse_unit)};
    Problem *twin = &stand_in->problem;
    twin->is_single = true;
    twin->layout = &single->layout;
    twin->offset = narrowed(system, &single->offset, problem->offset, rows, single->units.speed);
    twin->bounds = NULL;
    if (problem->pressures)
        twin->pressures = narrowed(system, &single->pressures, problem->pressures, rows, impulse_unit);
    return true;
}

void single_take_back(const Problem *problem, const Vector *single, Vector *impulse) {
    const ContactSystem *system = problem->source;
    size_t first_joint = contact_entries(system, law_rows(problem->law));
    system->kernels->widen(first_joint, (const float *)single,
                           system->single.units.speed * system->single.units.mass, as_doubles(impulse));
    for (size_t i = first_joint; i < problem->length; i++)
        as_doubles(impulse)[i] = as_doubles(single)[i];
}
