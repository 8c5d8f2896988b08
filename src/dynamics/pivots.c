#include "dynamics/pivots.h"

#include "collision/point_feature.h"
#include "tiled/rows.h"

typedef struct RockingPair {
    ContactSystem *system;
    size_t first, end; /* its contacts */
    double open;       /* the gap beyond which one is */
} RockingPair;

typedef struct Strike {
    double time; /* of the first, in steps */
    double lost; /* the energy that they have taken */
    Vec3 kick;
} Strike;

/* Along the normal, at the end of a step without contacts. */
static double free_rate(const ContactSystem *system, size_t contact, double step) {
    const ContactTable *table = system->table;
    return table->closings.count > 0
               ? table->closings.at[contact].free_rate
               : rows_offset(system, contact).x - greater(table->contacts.at[contact].gap, 0) / step;
}

/* A load that was itself a blow does not last. */
static bool was_calm(const Machinery *machinery, const Body *body) {
    return body_is_held(body) || body->jolt <= 1.5 * vec3_length(machinery_kick(machinery, body));
}

static Strike find_strike(const RockingPair *pair, const Machinery *machinery, double step) {
    const ContactSystem *system = pair->system;
    Strike strike = {.time = INFINITY};
    for (size_t i = pair->first; i < pair->end; i++) {
        const Contact *contact = &system->table->contacts.at[i];
        if (contact->gap <= pair->open || !contact->presses)
            continue;
        const Body *host = &machinery->bodies->at[contact->host],
                   *guest = &machinery->bodies->at[contact->guest];
        if (!was_calm(machinery, host) || !was_calm(machinery, guest))
            break;
        strike.kick = vec3_sub(machinery_kick(machinery, host), machinery_kick(machinery, guest));
        double approach =
            vec3_dot(strike.kick, contact_system_normal(system, i)) - free_rate(system, i, step);
        if (approach * step < contact->gap / 2)
            continue;
        strike.time = lesser(strike.time, lesser(contact->gap / (approach * step), 1));
        strike.lost += rows_impulse(system, i).x * (approach + contact->gap / step) / 2;
    }
    return strike;
}

/* The pair's end, if no closed contact continues it. */
static size_t heir_of(const RockingPair *pair, const CachedContact *cached) {
    size_t heir = pair->end;
    double least = 0.01;
    for (size_t i = pair->first; i < pair->end; i++) {
        const Contact *contact = &pair->system->table->contacts.at[i];
        double distance = feature_distance(cached->feature, contact->feature);
        if (contact->gap <= pair->open && distance < least) {
            least = distance;
            heir = i;
        }
    }
    return heir;
}

/* What a pivot is owed, by row. A step's impulse stands for the time from half a step before its start. */
static Vec3 owed_to(const ContactSystem *system, size_t pivot, const CachedContact *cached, double time) {
    const Step *step = system->step;
    double stood = time * (step->length / step->span) + step->previous_length / step->span / 2;
    Vec3 normal = contact_system_normal(system, pivot), first, second;
    vec3_tangents(normal, &first, &second);
    double borne = vec3_dot(cached->impulse, normal),
           missing = stood * borne - greater(vec3_dot(contact_system_impulse(system, pivot), normal), 0);
    if (borne <= 0 || missing <= 0)
        return vec3_all(0);
    return vec3_scale(missing / borne,
                      (Vec3){borne, vec3_dot(cached->impulse, first), vec3_dot(cached->impulse, second)});
}

static bool hand_over(const RockingPair *pair, Strike strike, CachedPair last) {
    ContactSystem *system = pair->system;
    double owed = 0, speed = 0, kick = 0;
    for (const CachedContact *cached = last.points; cached < last.end; cached++) {
        size_t pivot = heir_of(pair, cached);
        if (pivot == pair->end)
            continue;
        double missing = vec3_length(owed_to(system, pivot, cached, strike.time));
        owed += missing;
        speed += missing * rows_mobility(system, pivot);
        kick = vec3_dot(strike.kick, contact_system_normal(system, pivot));
    }
    if (owed == 0)
        return false;
    /* It may not give more energy than the strike took. Less than a kick of gravity gives none. */
    double share = lesser((sqrt(2 * strike.lost * speed / owed) - lesser(kick, 0)) / speed, 1);
    for (const CachedContact *cached = last.points; cached < last.end; cached++) {
        size_t pivot = heir_of(pair, cached);
        if (pivot < pair->end)
            rows_add_impulse(system, pivot, vec3_scale(share, owed_to(system, pivot, cached, strike.time)));
    }
    return true;
}

bool hand_over_pivots(ContactSystem *system, const PastContacts *past, const Machinery *machinery,
                      const Step *step) {
    const ContactTable *table = system->table;
    if (!step->controls->uses.pivots)
        return false;
    bool any = false;
    for (size_t first = 0, end = 0, next_cached = 0; first < table->contacts.count; first = end) {
        end = contact_pair_end(table, first);
        if (end - first < 2)
            continue;
        const Contact *contact = &table->contacts.at[first];
        RockingPair pair = {system, first, end, CLOSED * contact->size};
        Strike strike = find_strike(&pair, machinery, step->length);
        if (isfinite(strike.time))
            any |= hand_over(&pair, strike, past_pair(past, system->domain, contact, &next_cached));
    }
    if (!comm_any(system->comm, any))
        return false;
    contact_system_take_impulses(system);
    return true;
}
