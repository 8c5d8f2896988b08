#include "contact/tile_selection.h"

#include "contact/laws/registry.h"

/* A pair's resisting torque starts out shared as its normal load is. */
static void share_torque(NewContact *contacts, size_t count, const Vec3 *torque) {
    if (!torque)
        return;
    double total = 0;
    for (size_t i = 0; i < count; i++)
        total += contacts[i].pull + vec3_dot(contacts[i].impulse, contacts[i].point.normal);
    for (size_t i = 0; i < count && total > 0; i++)
        contacts[i].torque = vec3_scale(
            (contacts[i].pull + vec3_dot(contacts[i].impulse, contacts[i].point.normal)) / total, *torque);
}

static inline void apply_laws(PairPoints *points) {
    const Body *host = points->host.body, *guest = points->guest.body;
    laws_apply(points);
    for (size_t i = 0; i < points->count && points->step->controls->uses.spring_history; i++)
        spring_follow_overlap(&points->at[i], spins_of(host, guest),
                              new_contact_rate(&points->at[i], host, guest), points->mobility, points->step);
}

void selection_apply_laws(const Selection *selection, Collider host, Collider guest, CachedPair memory,
                          size_t first) {
    PairPoints points;
    selection_gather_points(selection, &host, &guest, &memory, first, &points);
    apply_laws(&points);
    share_torque(points.at, points.count, cached_history(memory, TORQUE_FEATURE));
}

void selection_apply_laws_to_grains(const Selection *selection, const NewContact *contact,
                                    CachedPair memory) {
    Collider host = search_collider(selection->search, contact->host),
             guest = search_collider(selection->search, contact->guest);
    PairPoints points;
    selection_gather_points(selection, &host, &guest, &memory, selection->narrow->chosen.count - 1, &points);
    apply_laws(&points);
}
