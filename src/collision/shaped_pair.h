/* The contacts of two moving bodies of any shapes. They are taken where the bodies are, or for a fast pair
   where they would strike, and are then carried back to the start of the step. */
#pragma once

#include "collision/collider.h"
#include "collision/meeting.h"

typedef ARRAY(ContactPoint) ContactPoints;

typedef struct ShapedPair {
    Collider host, guest;
    double step;
    MeetingRoom *room;
} ShapedPair;

/* Appends the points that may come within `envelope` at the free velocities. Their clearance is not set. A
   body that has sunk into a compliant support lies `sinkage` lower than what is level with that. Returns the
   signed distance or a lower bound on it, with a normal for later searches to start from, and with a point
   that counts from the smaller body's centre. */
Separation shaped_contacts(const ShapedPair *pair, double sinkage, double envelope, ContactPoints *points);

/* Whether the gap falls below `least_gap` during the step, at the latest velocities. If so, this appends the
   points at which that happens. If not, it may raise `end_gap`, a lower bound on the gap at the end of the
   step. The normal of `start` may be zero. */
bool shaped_strikes(const ShapedPair *pair, double sinkage, Separation start, double least_gap,
                    ContactPoints *points, double *end_gap);

/* The gap as the bodies are now, if that is below `reach`. */
Separation shaped_nearness(ShapedPair pair, Vec3 guess, double reach);

/* Whether the pair is too fast for its path to be followed. */
bool shaped_is_too_fast(const ShapedPair *pair);
