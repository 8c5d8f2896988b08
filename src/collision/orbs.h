/* Balls on straight paths, in single precision, so that many pairs of them can be told apart at once. */
#pragma once

#include "collision/sieve.h"

enum { ORB_CENTRE, ORB_RADIUS = 3, ORB_TRAVEL, ORB_MARGIN = 7, ORB_NUMBERS };

typedef struct Orb {
    float at[ORB_NUMBERS];
} Orb;

/* Orbs are seen from a point that lies and travels among them, which keeps their digits. */
typedef struct OrbFrame {
    Vec3 origin, travel;
    double per_unit; /* of length */
} OrbFrame;

/* Of an orb's own numbers: more than all the rounding of a clearance. */
#define ORB_SLACK 1e-6

/* It is larger than the ball by that slack. */
static inline Orb orb_of(const OrbFrame *frame, Vec3 position, Vec3 travel, double radius, double margin) {
    Vec3 centre = vec3_scale(frame->per_unit, vec3_sub(position, frame->origin)),
         way = vec3_scale(frame->per_unit, vec3_sub(travel, frame->travel)),
         far = vec3_add(vec3_abs(centre), vec3_abs(way));
    double size = frame->per_unit * radius, slack = ORB_SLACK * (far.x + far.y + far.z + size);
    return (Orb){{(float)centre.x, (float)centre.y, (float)centre.z, (float)(size + slack), (float)way.x,
                  (float)way.y, (float)way.z, (float)(frame->per_unit * margin)}};
}

/* In the frame's unit: the least gap along two orbs' paths, and the length of their relative travel. */
typedef struct OrbPass {
    float clearance, travel;
} OrbPass;

typedef struct NearOrbs {
    Couple couple;
    OrbPass pass;
} NearOrbs;

/* Lists, in order, the couples whose orbs come within their margins. Returns how many. */
size_t orbs_keep_near(const Orb *orbs, const Couple *couples, size_t count, NearOrbs *near);

/* The points whose distance along a normal lies in a range, which moves by `rise`. */
typedef struct OrbSlab {
    float normal[3], low, high, rise;
} OrbSlab;

OrbSlab orb_slab_of(const OrbFrame *frame, Vec3 normal, double low, double high, Vec3 travel);

/* Lists, in order, the orbs that come within their margin of any slab. Returns how many. */
size_t orbs_keep_in_slabs(const Orb *orbs, size_t count, const OrbSlab *slabs, size_t slab_count,
                          int32_t *kept);
