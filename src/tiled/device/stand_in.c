#include "tiled/device/stand_in.h"

#include "tiled/device/launch.h"
#include "tiled/single_stand_in.h"

/* A struct of doubles, in bytes, with the members that are mobilities. */
typedef struct Record {
    size_t size, first_scaled, end_scaled;
} Record;

static void narrow_records(const Problem *problem, HeapPlace exact, HeapPlace single, size_t count,
                           Record record, double factor) {
    Job job = {.vectors = {exact, single},
               .factor = factor,
               .record = record.size / sizeof(double),
               .first_scaled = record.first_scaled / sizeof(double),
               .end_scaled = record.end_scaled / sizeof(double)};
    launch_items(problem, "narrow_records", FOR_ANY, job, count * job.record);
}

static size_t contact_entries(const Backend *backend, int rows) {
    return backend->system->joints.lanes.first * LANES * (size_t)rows;
}

static void copy_joint_entries(Backend *backend, HeapPlace to, HeapPlace from, int rows) {
    size_t first = sizeof(double) * contact_entries(backend, rows);
    device_copy(&backend->device, to + first, from + first,
                sizeof(double) * backend->system->blocks * LANES * (size_t)rows - first);
}

static void narrow_vector(const Problem *problem, HeapPlace exact, HeapPlace single, int rows, double unit) {
    if (!exact)
        return;
    narrow_records(problem, exact, single, contact_entries(problem->source, rows),
                   (Record){sizeof(double), 0, sizeof(double)}, 1 / unit);
    copy_joint_entries(problem->source, single, exact, rows);
}

static void follow_assembly(const Problem *problem) {
    Backend *backend = problem->source;
    const ContactSystem *system = backend->system;
    const PrecisePlaces *exact = &backend->precise[EXACT], *single = &backend->precise[SINGLE_PRECISION];
    double mass = system->single.units.mass;
    launch_items(problem, "narrow_batches", FOR_ANY, (Job){.vectors = {exact->batches, single->batches}},
                 system->alike.count * LANES);
#define NARROW(member, array, first_scaled, end_scaled)                   \
    narrow_records(problem, exact->member, single->member, (array).count, \
                   (Record){sizeof *(array).at, first_scaled, end_scaled}, mass)
    NARROW(levers, system->levers, offsetof(Levers, block), sizeof(Levers));
    NARROW(slides, system->slides, 0, 0);
    NARROW(images, system->coupling.images, 0, 0);
    NARROW(resistances, system->resistances.batches, offsetof(Resistances, mobility), sizeof(Resistances));
    NARROW(torque_levers, system->resistances.levers, offsetof(TorqueLevers, mobility), sizeof(TorqueLevers));
    NARROW(slots, system->slots, offsetof(Slot, inverse_mass), offsetof(Slot, rim));
    device_copy(&backend->device, single->earlier_slots, single->slots,
                system->slots.count * sizeof(SingleSlot));
    narrow_vector(problem, exact->mobility, single->mobility, 1, 1 / mass);
    narrow_vector(problem, exact->tangent_mobility, single->tangent_mobility, 1, 1 / mass);
    narrow_vector(problem, exact->compliance, single->compliance, 1, 1 / mass);
    narrow_vector(problem, exact->tangent_compliance, single->tangent_compliance, 1, 1 / mass);
    backend->single_is_current = true;
}

bool device_stand_in(const Problem *problem, const Vector *impulse, double speed, StandIn *stand_in) {
    Backend *backend = problem->source;
    if (!single_choose_units(backend->system, problem, speed))
        return false;
    if (!backend->single_is_current)
        follow_assembly(problem);
    Units units = backend->system->single.units;
    Vectors *own = &backend->vectors[SINGLE_PRECISION];
    int rows = law_rows(problem->law);
    narrow_vector(problem, job_of(problem).own.friction, backend->precise[SINGLE_PRECISION].friction, 1,
                  law_has_fixed_bounds(problem->law) ? units.speed * units.mass : 1);
    narrow_vector(problem, place_of(impulse), own->impulse, rows, units.speed * units.mass);
    narrow_vector(problem, place_of(problem->offset), own->offset, rows, units.speed);
    narrow_vector(problem, place_of(problem->pressures), own->pressures, rows, units.speed * units.mass);
    *stand_in = (StandIn){*problem, vector_at(&own->impulse)};
    stand_in->problem.is_single = true;
    stand_in->problem.offset = vector_at(&own->offset);
    stand_in->problem.bounds = NULL;
    stand_in->problem.pressures = problem->pressures ? vector_at(&own->pressures) : NULL;
    return true;
}

void device_take_back(const Problem *problem, const Vector *single, Vector *impulse) {
    Backend *backend = problem->source;
    Units units = backend->system->single.units;
    int rows = law_rows(problem->law);
    launch_items(problem, "widen_numbers", FOR_ANY,
                 (Job){.vectors = {place_of(single), place_of(impulse)}, .factor = units.speed * units.mass},
                 contact_entries(backend, rows));
    copy_joint_entries(backend, place_of(impulse), place_of(single), rows);
}
