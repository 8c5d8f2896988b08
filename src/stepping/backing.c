#include "stepping/backing.h"

/* Grains from the struck one to what backs it, both ends included. A longer chain shares the squeeze of a step
   among its contacts, and there is time to see that grow. */
enum { LONGEST_CHAIN = 3 };

/* A named body may have joints or guides, and the search does not list what a sleeper rests on. */
static bool is_loose_grain(const Search *search, const Body *body) {
    return !scene_entry_is_named(search->scene, body->entry) && !body_is_held(body);
}

static Backing backing_by(const Body *body) {
    double id = (double)id_without_alias(body->id);
    return (Backing){id, -id};
}

static void add_backing(Backing *own, Backing more) {
    *own = (Backing){greater(own->greatest, more.greatest), greater(own->least_negated, more.least_negated)};
}

static inline void pass_on(Backing *next, const Backing *last, const Search *search, int32_t to, int32_t from) {
    const Body *self = &search->domain->bodies.at[to], *other = &search->domain->bodies.at[from];
    add_backing(&next[to], is_loose_grain(search, other) && !outweighs(other, self) ? last[from] : backing_by(other));
}

Backing *backings_find(Search *search) {
    const Domain *domain = search->domain;
    size_t count = domain->bodies.count;
    Backing *next = memory_zeroed(count, sizeof *next), *last = memory_zeroed(count, sizeof *last);
    for (size_t i = 0; i < count; i++)
        next[i] = (Backing){-INFINITY, -INFINITY};
    for (int link = 0; link < LONGEST_CHAIN; link++) {
        memcpy(last, next, count * sizeof *last);
        for (const Pair *pair = search->pairs.at; pair < search->pairs.at + search->pairs.count; pair++) {
            pass_on(next, last, search, pair->host, pair->guest);
            pass_on(next, last, search, pair->guest, pair->host);
        }
        forest_raise(&search->halo.forest, sizeof *next, next + domain->owned_end, next);
        halo_update(&search->halo, domain, next, sizeof *next);
    }
    free(last);
    return next;
}

bool is_backed(const Backing *backings, const Search *search, int32_t light, const Body *heavy) {
    Backing own = backings[light], by_heavy = backing_by(heavy);
    return !is_loose_grain(search, &search->domain->bodies.at[light]) || own.greatest > by_heavy.greatest ||
           own.least_negated > by_heavy.least_negated;
}
