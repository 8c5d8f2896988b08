/* The laws that belong to a pair and not to each of its points: the points share one pull, one stiffness and
   one remembered torque, so that nothing depends on how many of them the envelope holds. */
#include "sim/stages.h"

/* A bond is made within its range, and breaks once it has opened or slipped by as much again. */
double pair_law_reach(const Laws *laws, double size) {
    return greater(laws->cohesion > 0 ? law_range(laws->cohesion_range, size) : 0,
                   laws->bond_strength > 0 ? 2 * law_range(laws->bond_range, size) : 0);
}

static size_t count_within(const NewContact *contacts, size_t count, double range) {
    size_t within = 0;
    for (size_t i = 0; i < count; i++)
        within += contacts[i].point.gap <= range;
    return within;
}

static void share_pull(NewContact *contacts, size_t count, double impulse, double range) {
    double sharers = (double)count_within(contacts, count, range);
    for (size_t i = 0; i < count && impulse > 0; i++)
        contacts[i].pull += contacts[i].point.gap <= range ? impulse / sharers : 0;
}

/* A bond pulls its points back to the gap that they had when it was made, or errors would ratchet it open. */
static void hold_by_bond(Simulation *simulation, const Laws *laws, const Load *load, NewContact *contacts,
                         size_t count, double size) {
    double range = law_range(laws->bond_range, size);
    if (!(load || simulation->bonding) || count_within(contacts, count, load ? 2 * range : range) == 0)
        return;
    double least = INFINITY;
    for (size_t i = 0; i < count; i++)
        least = lesser(least, contacts[i].point.gap);
    /* Its numbers change sign when the host and the guest trade places. */
    Bond bond = {.contact =
                     simulation->system.contacts.count + (size_t)(contacts - simulation->new_contacts.at),
                 .slip = load ? fabs(load->impulse.y) : 0,
                 .rest = load ? fabs(load->impulse.z) : greater(least, 0)};
    *array_push(&simulation->bonds) = bond;
    share_pull(contacts, count, simulation->scene->time.step * laws->bond_strength, 2 * range);
    for (size_t i = 0; i < count; i++)
        if (contacts[i].point.gap > 0 && contacts[i].point.gap <= 2 * range)
            contacts[i].point.gap = greater(least - bond.rest, 0x1p-40 * size);
}

static void share_torque(NewContact *contacts, size_t count, Vec3 torque) {
    double total = 0;
    for (size_t i = 0; i < count; i++)
        total += contacts[i].pull + vec3_dot(contacts[i].impulse, contacts[i].point.normal);
    for (size_t i = 0; i < count && total > 0; i++)
        contacts[i].torque = vec3_scale(
            (contacts[i].pull + vec3_dot(contacts[i].impulse, contacts[i].point.normal)) / total, torque);
}

void apply_pair_laws(Simulation *simulation, PairMemory memory, NewContact *contacts, size_t count) {
    const Body *host = &simulation->domain.bodies.at[contacts->host],
               *guest = &simulation->domain.bodies.at[contacts->guest];
    const Laws *laws = scene_laws(simulation->scene, host->entry, guest->entry);
    double size = lesser(host->radius, guest->radius);
    share_pull(contacts, count, simulation->scene->time.step * laws->cohesion,
               law_range(laws->cohesion_range, size));
    if (laws->bond_strength > 0)
        hold_by_bond(simulation, laws, memory.bond, contacts, count, size);
    if (memory.torque)
        share_torque(contacts, count, memory.torque->impulse);
    double closed = (double)count_within(contacts, count, 0);
    for (size_t i = 0; i < count; i++)
        contacts[i].give = laws->compliance * (closed > 0 ? closed : (double)count);
}

bool bond_lasts(const Simulation *simulation, Bond *bond, const Contact *contacts, size_t count,
                const double *velocity) {
    const ContactSystem *system = &simulation->system;
    const Body *host = &simulation->domain.bodies.at[contacts->host],
               *guest = &simulation->domain.bodies.at[contacts->guest];
    double step = simulation->scene->time.step, opening = INFINITY, slip = INFINITY;
    for (const Contact *contact = contacts; contact < contacts + count; contact++) {
        size_t at = vector_index((size_t)contact->lane, law_rows(system->law));
        if (system->pull.at[at] == 0)
            continue;
        /* Only a point that has given way counts, so that the solver's small errors do not add up. */
        bool slides = system->law != LAW_NONE && contact_system_slides(system, contact);
        opening = lesser(opening, system->impulse.at[at] > 0 ? 0 : step * velocity[at]);
        slip = lesser(
            slip,
            slides ? step * vec3_length((Vec3){velocity[at + LANES], velocity[at + LANES + LANES], 0}) : 0);
    }
    bond->opening = greater(opening, 0);
    bond->slip += slip;
    return greater(bond->opening, bond->slip) <=
           law_range(scene_laws(simulation->scene, host->entry, guest->entry)->bond_range,
                     lesser(host->radius, guest->radius));
}
