/* What a point's springs remember from step to step: the force in the tangential one, which turns with the
   contact, and the normal load. It is a record of the cache, beside the point's own. */
#pragma once

#include "contact/new_contact.h"
#include "model/step.h"

/* Below those of the laws. Checkpoints store a feature, so this can never change. */
static inline int32_t spring_feature(int32_t point_feature) {
    return -64 - point_feature;
}

/* A contact's row of the table. Forces are on the host, in the world frame. */
typedef struct SpringHistory {
    /* The shear and the load that the step began with, from which another round starts again. Once its
       impulses are final, the shear that it ends with. */
    Vec3 force;
    double share; /* of a change in the tangential force, what the spring takes and not its dashpot */
    double
        energy; /* as the step began: in the tangential spring, and in the normal one beyond its tangent's */
} SpringHistory;

/* What the cache has for one point, or for all those that it is the heir of. */
typedef struct Heritage {
    Vec3 impulse, spring;
} Heritage;

static inline Heritage heritage_of(CachedPair pair, const CachedContact *point) {
    const Vec3 *spring = cached_history(pair, spring_feature(point->feature));
    return (Heritage){point->impulse, spring ? *spring : vec3_all(0)};
}

static inline Vec3 spins_of(const Body *host, const Body *guest) {
    return vec3_add(host->velocity.angular, guest->velocity.angular);
}

static inline Vec3 mean_turn(Vec3 spins, const Step *step) {
    return vec3_scale(step->previous_length / 2, spins);
}

/* Gives the contact its load and its shear. */
static inline void spring_recall(NewContact *contact, Heritage heritage, Vec3 spins, const Step *step) {
    if (vec3_dot(heritage.spring, heritage.spring) == 0) {
        contact->load = step->rounds > 0 ? 0 : vec3_dot(heritage.impulse, contact->point.normal) / step->span;
        contact->shear = vec3_all(0);
        return;
    }
    Vec3 normal = contact->point.normal, shear = vec3_across(heritage.spring, normal);
    if (step->rounds > 0) {
        contact->load = vec3_dot(heritage.spring, normal);
        contact->shear = shear;
        return;
    }
    contact->load = vec3_dot(heritage.impulse, normal) / step->span;
    shear = vec3_add_scaled(shear, vec3_dot(mean_turn(spins, step), normal), vec3_cross(normal, shear));
    double square = vec3_dot(shear, shear);
    contact->shear =
        square > 0 ? vec3_scale(sqrt(vec3_dot(heritage.spring, heritage.spring) / square), shear) : shear;
}

/* Follows the laws, which have set its stiffness. `rate` is by new_contact_rate. */
static inline void spring_follow_overlap(NewContact *contact, Vec3 spins, double rate, double mobility,
                                         const Step *step) {
    double overlap = -contact->point.gap - contact->sunk;
    if (step->rounds > 0 || contact->shear_give == 0 || contact->load == 0 || overlap <= 0)
        return;
    /* As Hertz's contact shrinks, the same force would hold more energy in it (Thornton et al. 2011). Only a
       contact that the step follows knows its rate well enough for this. */
    double swing = step->length * step->length * mobility / contact->give,
           opened = swing < 1 ? step->previous_length * rate : 0;
    if (contact->slack > 0 && opened > 0)
        contact->shear = vec3_scale(sqrt(overlap / (overlap + (1 - swing) * opened)), contact->shear);
    /* The rows measure slip between the two surfaces, which lie apart by the overlap. Without this, a pair
       that turns as one body would seem to slip. */
    contact->shear = vec3_add_scaled(contact->shear, -overlap / contact->shear_give,
                                     vec3_cross(mean_turn(spins, step), contact->point.normal));
}

/* At most. Hertz's law holds a fifth more than its tangent does. */
static inline double spring_energy(const NewContact *contact) {
    return (contact->shear_give * vec3_dot(contact->shear, contact->shear) +
            contact->give * contact->load * contact->load / 5) /
           2;
}

static inline SpringHistory spring_history_of(const NewContact *contact, double share) {
    return (SpringHistory){vec3_add_scaled(contact->shear, contact->load, contact->point.normal), share,
                           spring_energy(contact)};
}

static inline Vec3 spring_final_shear(const SpringHistory *spring, Vec3 normal, Vec3 impulse, double span) {
    return vec3_across(
        vec3_add_scaled(vec3_scale(spring->share / span, impulse), 1 - spring->share, spring->force), normal);
}
