#include "contact/laws/law.h"

#include <assert.h>

#define SAME_PATCH 0.995 /* the cosine between normals */

double mix_least(const double *a, const double *b, int key) {
    return lesser(a[key], b[key]);
}

double mix_least_given(const double *a, const double *b, int key) {
    return a[key] > 0 && b[key] > 0 ? lesser(a[key], b[key]) : a[key] + b[key];
}

double mix_mean(const double *a, const double *b, int key) {
    return (a[key] + b[key]) / 2;
}

double mix_in_series(const double *a, const double *b, int key) {
    return a[key] > 0 && b[key] > 0 ? 2 / (1 / a[key] + 1 / b[key]) : 2 * (a[key] + b[key]);
}

void pair_remember(const PairPoints *pair, int32_t feature, Vec3 numbers, Lifetime lifetime) {
    PairHistory *place = array_push(&pair->table->histories);
    for (; place > pair->table->histories.at && place[-1].contact == pair->first &&
           place[-1].feature >= feature;
         place--) {
        assert(place[-1].feature != feature);
        place[0] = place[-1];
    }
    *place = (PairHistory){pair->first, feature, pair->law, lifetime, numbers};
}

bool share_patch(const NewContact *a, const NewContact *b) {
    return vec3_dot(a->point.normal, b->point.normal) > SAME_PATCH;
}

void share_pull(const PairPoints *pair, double force, double range) {
    for (NewContact *contact = pair->at; contact < pair->at + pair->count; contact++) {
        if (contact->point.gap > range)
            continue;
        double sharers = 0;
        for (const NewContact *other = pair->at; other < pair->at + pair->count; other++)
            sharers += other->point.gap <= range && share_patch(contact, other);
        contact->pull += pair->step->span * force / sharers;
    }
}

const NewContact *nearest_contact(const PairPoints *pair) {
    const NewContact *nearest = pair->at;
    for (size_t i = 1; i < pair->count; i++)
        nearest = pair->at[i].point.gap < nearest->point.gap ? &pair->at[i] : nearest;
    return nearest;
}

Elasticity *pair_elasticity(const PairPoints *pair, const NewContact *contact) {
    return pair->table->has_elasticity
               ? contact_table_elasticity(pair->table, pair->first + (size_t)(contact - pair->at))
               : NULL;
}

void pair_stores(const PairPoints *pair, double energy) {
    Elasticity *own = pair_elasticity(pair, pair->at);
    if (own)
        own->potential += energy;
}
