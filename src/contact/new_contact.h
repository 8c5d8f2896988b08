/* A contact as the narrow phase hands it to the laws, and then to the assembly of the problem. */
#pragma once

#include "collision/collider.h"

/* How likely a contact is to bear load. The last two are both cold, but lie apart, since one contact that
   closes wakes its whole block. */
typedef enum Warmth { WARM, COOL, COLD, WARMTHS } Warmth;

/* The bodies are indices in the domain, and the host is the point's body a. */
typedef struct NewContact {
    int32_t host, guest;
    ContactPoint point;
    double size;          /* of the pair */
    Vec3 impulse, torque; /* to start from */
    double pull, give;    /* its shares of the pair's pull, as an impulse, and of its compliance */
    double sunk;          /* of a compliant overlap, the part that no force has paid for */
    double slack;         /* of that overlap, a part that has no force and is left as it is */
    double liveliness; /* from 0 to 1: how far the method spares its spring, if that is stiff, any damping */
    double load;       /* the normal force that the last step ended with, if springs have a history */
    Vec3 shear;        /* likewise the force in its tangential spring, turned to the present normal */
    double shear_give; /* that spring's compliance */
    Warmth warmth;
    uint8_t leeway;       /* see leeway.h */
    bool resolves_impact; /* whether its spring and dashpot decide how it rebounds, and not Newton's law */
    bool is_brief; /* whether its spring is new, and so stiff that a blow passes it as a rigid contact */
    bool adheres, is_welded;
    bool is_old, is_uneven; /* as in a Contact */
    bool is_between_grains; /* two spherical particles, under no pull */
} NewContact;

/* How fast it opens at the free velocities. The spins of two grains add nothing to that. */
static inline double new_contact_rate(const NewContact *contact, const Body *host, const Body *guest) {
    return contact->is_between_grains
               ? vec3_dot(contact->point.normal, vec3_sub(host->velocity.linear, guest->velocity.linear))
               : free_opening_rate(host, guest, &contact->point);
}

/* What is remembered of a pair: the histories of its laws, and the impulses at its points. */
typedef struct CachedPair {
    const CachedContact *histories, *points, *end;
} CachedPair;

/* Null if the pair has no such history. */
static inline const Vec3 *cached_history(CachedPair cached, int32_t feature) {
    for (const CachedContact *history = cached.histories; history < cached.points; history++)
        if (history->feature == feature)
            return &history->impulse;
    return NULL;
}
