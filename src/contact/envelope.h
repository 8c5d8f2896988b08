/* The envelope decides which contacts the solver sees. It is a guess at how far the solve will change the
   velocities, so it is checked afterwards. All lengths here are in radii of the smaller body. */
#pragma once

#include "contact/search.h"
#include "model/step.h"

#define SKIN 0.02         /* always in the envelope */
#define WIDEST 0.5        /* what speed may add to that */
#define TRAVEL_SHARE 0.25 /* of a pair's relative travel, which a third body may deflect */

/* An impact runs through a whole bed in one step, so this share of a tile's greatest jolt widens all of its
   envelopes. With less, the rounds for missed contacts cost more than the open contacts do. */
#define SPREADING_JOLT 0.4

/* Particles that are not spheres tumble into a second round anyway, and their contacts cost more. */
#define SHARE_AMONG_TUMBLERS 0.5

/* That share. Nothing spreads among sleepers. */
static inline double spreading_jolt(const Search *search, const Tile *tile) {
    return search->lists_dormant
               ? 0
               : SPREADING_JOLT *
                     search->halo.neighbours.reaches.at[tile - search->domain->tiles.at].greatest_jolt;
}

static inline double envelope_at(double size, double travel) {
    return SKIN * size + lesser(travel, WIDEST * size);
}

/* The gap below which the solver is given a contact. `jolt` is what has spread in the host's tile. */
static inline double envelope_of(Collider host, Collider guest, double jolt, double step) {
    double speed = greater(jolt, greater(host.body->jolt, guest.body->jolt)) +
                   TRAVEL_SHARE * vec3_length(vec3_sub(host.next->linear, guest.next->linear));
    return envelope_at(pair_size(host, guest), step * speed);
}

/* The path of a body that has bounced in an earlier round no longer leads to what it struck. This is its part
   of the gap that may be left, so that a new search finds that again. */
static inline double recoil_of(const Search *search, int32_t body, const Step *step) {
    if (!step->controls->uses.restitution || step->rounds == 0)
        return 0;
    Collider self = search_collider(search, body);
    return step->length * vec3_length(vec3_sub(self.next->linear, self.body->velocity.linear)) / 2;
}
