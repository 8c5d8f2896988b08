/* What the laws have made of each contact, for the stages that need to know more than its force. */
#pragma once

#include "contact/table.h"

/* The normal force with which its surfaces press, which includes any pull. */
static inline double contact_pressure(const ContactTable *table, size_t contact, double span) {
    return greater(vec3_dot(table->impulses.at[contact], table->geometry.at[contact].normal) / span +
                       table->elasticity.at[contact].pull,
                   0);
}

/* Hertz's force is this times the overlap to the power 3/2. `width` is the root of a length, such as the
   effective radius. */
static inline double hertz_stiffness(double modulus, double width) {
    return 4 * modulus * width / 3;
}

/* The root of the load under which Hertz's contact would be as wide as one that adheres. */
static inline double hertz_load_root(double pressure, double pull_off) {
    return sqrt(pressure) + sqrt(pull_off);
}

/* In the springs and the pulls of the table's contacts from `first` to `end`. With `before`, as the step
   began, as far as the overlaps tell. */
double stored_energy(const ContactTable *table, size_t first, size_t end, const Step *step);
double stored_energy_before(const ContactTable *table, size_t first, size_t end);

/* Of a contact that is welded. */
const Weld *weld_of(const ContactTable *table, size_t contact);

static inline Twist contact_load(const ContactTable *table, size_t contact, double span) {
    return twist_scale(1 / span, (Twist){table->impulses.at[contact], contact_torque(table, contact)});
}
