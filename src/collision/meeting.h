/* Two shapes at one instant: how near they are, and where they touch. */
#pragma once

#include "collision/closest_memo.h"
#include "collision/passing.h"
#include "geometry/nearby.h"

/* Two pieces, or two nodes of trees, that are still to be looked at. */
typedef struct Candidate {
    double order;
    int32_t part[2]; /* a node, or the complement of a piece's number */
    bool measured;   /* whether the separation is the true one, or only a bound */
    Separation separation;
} Candidate;

/* A normal that has been accepted, and the pieces that gave it. */
typedef struct Cover {
    Separation separation;
    int32_t part[2];
    bool whole; /* whether a's piece has all the touches that it can have along this normal */
} Cover;

/* A plane that a piece of a does not reach in the step, if it is `closing` away. */
typedef struct Bypass {
    Vec3 normal;
    double closing;
    int32_t part;
} Bypass;

/* Some of a clump's spheres, as they lie in space. */
typedef struct NearBeads {
    ARRAY(Bead) beads;
    Indices numbers; /* among its pieces */
} NearBeads;

/* Scratch space that is worth keeping. */
typedef struct MeetingRoom {
    Touches touches;
    ARRAY(Candidate) queue;
    ARRAY(Cover) covers;
    ARRAY(Bypass) bypasses;
    int32_t last_under[64]; /* by a corner of a: the triangle that was found under it, or -1 */
    Nearby nearby;          /* all triangles within reach of a sphere, */
    bool has_nearby;        /* if they are few */
    NearBeads near_beads[2];
    Indices partners; /* the beads of a that are near one of b */
    ClosestMemo memo;
} MeetingRoom;

/* a is the smaller shape, and is never a plane. */
typedef struct Meeting {
    Placed a, b;
    Vec3 centre;   /* of a sphere around a, */
    double radius; /* and its radius */
    double reach, size;
    Vec3 guess;
    bool wants_touches;
    const Course *course; /* null for shapes that stand still */
    MeetingRoom *room;
    MemoPlace kept; /* for two shapes that have features, and else without ways */
} Meeting;

/* Returns the least gap with its normal, or `reach` or more if it is no less. The touches are left in the
 * room. */
Separation meeting_measure(const Meeting *meeting);

void meeting_room_free(MeetingRoom *room);

/* Two ways to measure. The first is false unless b is a plane, or a tube that a meets as a smooth wall. */
bool meet_wall(const Meeting *meeting, Separation *least);
Separation meet_pieces(const Meeting *meeting);

/* For two clumps. It hands on each pair of their spheres that is within reach, with
 * the room as the context. */
typedef void CandidateTaker(void *context, const Candidate *candidate);
void clumps_offer_pairs(const Meeting *meeting, CandidateTaker *take);

/* What `meeting_measure` returns for them, without any touches. */
Separation clumps_nearest(const Meeting *meeting);

static inline Harvest meeting_harvest(const Meeting *meeting) {
    return (Harvest){&meeting->room->touches, meeting->reach, meeting->size};
}

static inline double placed_node_extent(const Placed *placed, const TreeNode *node, Vec3 direction) {
    return vec3_dot(direction, placed->position) +
           placed->scale * node_extent(node, mat3_transposed_times(&placed->rotation, direction)) +
           placed->skin;
}
