#include "stepping/squeezing.h"

/* In radii of the smaller body: a squeeze that counts, and how far it may change in a step. */
#define DEEP_SQUEEZE 0.04
#define LONGEST_SQUEEZE 0.03

#define MOST_SHORTENING 4

static double squeezing_at(const ContactTable *table, size_t index, const Body *bodies, const Step *step) {
    const Contact *contact = &table->contacts.at[index];
    const Closing *closing = &table->closings.at[index];
    const Body *host = &bodies[contact->host], *guest = &bodies[contact->guest];
    double size = contact->size, squeeze = -closing->gap;
    if (squeeze < DEEP_SQUEEZE * size || closing->give == 0 || !contact->presses ||
        controls_laws(step->controls, host->entry, guest->entry)->modulus == 0)
        return 0;
    double mobility = bodies_mobility(host, guest), rate = table->outcomes.at[index].rate,
           change = fabs(rate - closing_rate_before(closing));
    /* The steps follow a soft spring anyway. */
    if (step->length * step->length * mobility < closing->give)
        return 0;
    return sqrt(rate * rate + squeeze * change / step->span) / size;
}

double fastest_squeezing(const ContactTable *table, const Domain *domain, const Step *step) {
    if (!scene_has_auto_step(step->scene) || !step->controls->uses.compliance)
        return 0;
    double fastest = 0;
    for (size_t i = 0; i < table->contacts.count; i++)
        fastest = greater(squeezing_at(table, i, domain->bodies.at, step), fastest);
    return fastest;
}

double limit_by_squeezing(double fastest, double otherwise) {
    return clamp(LONGEST_SQUEEZE / fastest, otherwise / MOST_SHORTENING, otherwise);
}

double crushing_haste(const Body *light, const Body *heavy, double approach, const Controls *controls) {
    if (approach <= 0)
        return 0;
    double modulus = controls_laws(controls, light->entry, heavy->entry)->modulus, radius = light->radius,
           held = modulus * radius * radius * radius * DEEP_SQUEEZE * DEEP_SQUEEZE * sqrt(DEEP_SQUEEZE);
    return modulus > 0 && heavy->mass * approach * approach > held ? MOST_SHORTENING : 0;
}
