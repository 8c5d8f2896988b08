#include "stepping/backing.h"

/* Grains from the struck one to what backs it, both ends included. A longer chain shares the squeeze of a
   step among its contacts, and there is time to see that grow. */
enum { LONGEST_CHAIN = 3 };

/* All but loose grains give backing: a named body may have joints or guides, and the search does not list
   what a sleeper rests on. */
static Backing backing_by(const Body *body) {
    double id = (double)id_without_alias(body->id);
    return (Backing){id, -id};
}

static void add_backing(Backing *own, Backing more) {
    *own = (Backing){greater(own->greatest, more.greatest), greater(own->least_negated, more.least_negated)};
}

static const Backing no_backing = {-INFINITY, -INFINITY};

static void back_directly(Backing *backings, const Search *search) {
    const Bodies *bodies = &search->domain->bodies;
    double *masses = memory_zeroed(bodies->count, sizeof *masses);
    for (size_t i = 0; i < bodies->count; i++) {
        backings[i] = no_backing;
        masses[i] = is_loose_grain(search->scene, &bodies->at[i]) ? bodies->at[i].mass : INFINITY;
    }
    for (const Pair *pair = search->pairs.at; pair < search->pairs.at + search->pairs.count; pair++) {
        if (!masses_are_uneven(masses[pair->host], masses[pair->guest]))
            continue;
        bool host_is_light = masses[pair->host] < masses[pair->guest];
        int32_t light = host_is_light ? pair->host : pair->guest,
                heavy = host_is_light ? pair->guest : pair->host;
        add_backing(&backings[light], backing_by(&bodies->at[heavy]));
    }
    free(masses);
}

static void share_backings(Backing *backings, Search *search) {
    forest_raise(&search->halo.forest, sizeof *backings, backings + search->domain->owned_end, backings);
    halo_update(&search->halo, search->domain, backings, sizeof *backings);
}

static void back_through_grains(Backing *backings, const Search *search) {
    const Bodies *bodies = &search->domain->bodies;
    Backing *passed = memory_zeroed(bodies->count, sizeof *passed);
    for (size_t i = 0; i < bodies->count; i++)
        passed[i] = is_loose_grain(search->scene, &bodies->at[i]) ? backings[i] : no_backing;
    for (const Pair *pair = search->pairs.at; pair < search->pairs.at + search->pairs.count; pair++) {
        add_backing(&backings[pair->host], passed[pair->guest]);
        add_backing(&backings[pair->guest], passed[pair->host]);
    }
    free(passed);
}

Backing *backings_find(Search *search) {
    Backing *backings = memory_zeroed(search->domain->bodies.count, sizeof *backings);
    back_directly(backings, search);
    share_backings(backings, search);
    for (int grains = 1; grains < LONGEST_CHAIN; grains++) {
        back_through_grains(backings, search);
        share_backings(backings, search);
    }
    return backings;
}

bool is_backed(const Backing *backings, const Search *search, int32_t light, const Body *heavy) {
    Backing own = backings[light], by_heavy = backing_by(heavy);
    return !is_loose_grain(search->scene, &search->domain->bodies.at[light]) ||
           own.greatest > by_heavy.greatest || own.least_negated > by_heavy.least_negated;
}
