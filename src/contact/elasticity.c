/* Energies follow from the forces, as the overlap of a stiff contact is mostly the solver's error. */
#include "contact/elasticity.h"

#include "base/cube_root.h"

static int compare_weld_contacts(const void *a, const void *b) {
    return COMPARE(((const Weld *)a)->contact, ((const Weld *)b)->contact);
}

const Weld *weld_of(const ContactTable *table, size_t contact) {
    return bsearch(&(Weld){.contact = contact}, table->welds.at, table->welds.count, sizeof(Weld),
                   compare_weld_contacts);
}

/* With the surface energy of a contact that adheres. */
static double normal_energy(const Elasticity *own, double pressure) {
    double force = pressure - own->pull, linear = own->give * force * force / 2;
    if (own->stiffness == 0 || pressure + own->pull_off == 0)
        return linear;
    double load = hertz_load_root(pressure, own->pull_off), root = cube_root(load * load / own->stiffness);
    return linear +
           root * root * (2 * load * load / 5 - 4 * sqrt(own->pull_off) * load / 3 + 2 * own->pull_off / 3);
}

/* A force belongs to the start of the step, and the kinetic energy to its middle. The two meet where the step
   follows the spring. */
static double half_step_of_work(const ContactTable *table, size_t contact, double force, const Step *step) {
    return table->outcomes.count > 0 && table->elasticity.at[contact].is_followed
               ? -force * table->outcomes.at[contact].rate * step->length / 2
               : 0;
}

double stored_energy(const ContactTable *table, size_t first, size_t end, const Step *step) {
    double energy = 0;
    for (size_t i = first; i < end; i++) {
        const Elasticity *own = &table->elasticity.at[i];
        Twist load = contact_load(table, i, step->span);
        if (table->contacts.at[i].welded) {
            energy += weld_energy(weld_of(table, i), load);
            continue;
        }
        Vec3 shear = vec3_across(load.linear, table->geometry.at[i].normal);
        double pressure = contact_pressure(table, i, step->span);
        energy += own->potential + normal_energy(own, pressure) +
                  own->shear_give * vec3_dot(shear, shear) / 2 +
                  half_step_of_work(table, i, pressure - own->pull, step);
    }
    return energy;
}

double stored_energy_before(const ContactTable *table, size_t first, size_t end) {
    double energy = 0;
    for (const Elasticity *own = table->elasticity.at + first; own < table->elasticity.at + end; own++)
        energy += own->potential + normal_energy(own, own->pressure_before);
    return energy;
}
