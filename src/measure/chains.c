#include "measure/chains.h"

#include "measure/view.h"

/* Each runs between the two centres, or to the point of contact with a named body. */
void list_chains(Chains *chains, const StepView *view) {
    const ContactTable *table = view->contacts;
    const Domain *domain = view->domain;
    chains->count = 0;
    bool *bonded = memory_zeroed(table->contacts.count, sizeof(bool));
    for (const PairHistory *history = table->histories.at;
         history < table->histories.at + table->histories.count; history++)
        bonded[history->contact] |= feature_is_bond(history->feature) && history->lifetime != HISTORY_ENDED;
    for (size_t i = 0; i < table->contacts.count; i++) {
        const Contact *contact = &table->contacts.at[i];
        if (i > 0 && contact->host == contact[-1].host && contact->guest == contact[-1].guest)
            bonded[i] = bonded[i - 1];
        if (!contact->bears || !(bonded[i] || view->step->scene->output.contacts))
            continue;
        Body host = domain->bodies.at[contact->host],
             guest = search_guest_near(view->search, &domain->bodies.at[contact->guest], &host);
        Vec3 point = vec3_add(host.position, table->geometry.at[i].arm[0]),
             force = vec3_scale(1 / view->step->span, table->impulses.at[i]);
        *array_push(chains) = (Chain){
            {host.tile, contact->feature, host.id, id_without_alias(guest.id), force},
            {host.position, scene_entry_is_named(view->step->scene, guest.entry) ? point : guest.position},
            bonded[i]};
    }
    free(bonded);
}
