/* Two shapes that are made of a few spheres. Trying every pair of those costs less than a descent of their
   trees. */
#include "collision/meeting.h"

enum { MOST_CLUMPED = 32 };

/* In sizes. A gap up to this costs next to nothing more to know, and spares later looks at the pair. */
#define LEAST_LOOK 0.01

typedef struct Bead {
    Vec3 centre;
    double radius;
} Bead;

typedef struct Beads {
    size_t count;
    Bead at[MOST_CLUMPED];
} Beads;

bool shape_is_small_clump(const Shape *shape) {
    return shape->pieces ? shape->pieces->is_clump && shape->pieces->solids.count <= MOST_CLUMPED
                         : shape->type == SHAPE_SPHERE;
}

static void place_beads(Beads *beads, const Placed *placed) {
    const Pieces *pieces = placed->shape->pieces;
    beads->count = pieces ? pieces->solids.count : 1;
    if (!pieces) {
        beads->at[0] = (Bead){placed->position, placed->scale * placed->shape->radius};
        return;
    }
    const Placed frame = *placed;
    for (size_t i = 0; i < pieces->solids.count; i++) {
        beads->at[i].centre = placed_point(&frame, pieces->solids.at[i].pose.position);
        beads->at[i].radius = frame.scale * pieces->solids.at[i].shape->radius;
    }
}

static inline bool is_within(const Bead *one, const Bead *other, double reach) {
    Vec3 apart = vec3_sub(one->centre, other->centre);
    double within = one->radius + other->radius + reach;
    return (within > 0) & (vec3_dot(apart, apart) < within * within);
}

/* Which they are is unpredictable, so they are listed without a branch. */
static inline size_t list_within(uint8_t *listed, const Beads *beads, const Bead *other, double reach) {
    size_t count = 0;
    for (size_t i = 0; i < beads->count; i++) {
        listed[count] = (uint8_t)i;
        count += is_within(&beads->at[i], other, reach);
    }
    return count;
}

static Separation beads_separation(const Bead *a, const Bead *b, Vec3 guess) {
    Vec3 apart = vec3_sub(a->centre, b->centre), normal = vec3_direction(apart, guess);
    return (Separation){normal, vec3_length(apart) - (a->radius + b->radius),
                        vec3_add_scaled(a->centre, -a->radius, normal)};
}

static inline void visit_pairs(const Meeting *meeting, double reach, CandidateTaker *take, void *context) {
    Beads of_a, of_b;
    uint8_t near_a[MOST_CLUMPED] = {0}, near_b[MOST_CLUMPED] = {0};
    place_beads(&of_b, &meeting->b);
    place_beads(&of_a, &meeting->a);
    size_t count = list_within(near_b, &of_b, &(Bead){meeting->centre, meeting->radius}, greater(reach, 0));
    for (const uint8_t *b = near_b; b < near_b + count; b++) {
        const uint8_t *end = near_a + list_within(near_a, &of_a, &of_b.at[*b], reach);
        for (const uint8_t *a = near_a; a < end; a++) {
            Separation separation = beads_separation(&of_a.at[*a], &of_b.at[*b], meeting->guess);
            take(context, &(Candidate){separation.gap, {~*a, ~*b}, true, separation});
        }
    }
}

void clumps_offer_pairs(const Meeting *meeting, CandidateTaker *take) {
    visit_pairs(meeting, meeting->reach, take, meeting->room);
}

static void keep_nearer(void *context, const Candidate *candidate) {
    Separation *least = context;
    if (candidate->separation.gap < least->gap)
        *least = candidate->separation;
}

Separation clumps_nearest(const Meeting *meeting) {
    Separation least = {meeting->guess, greater(meeting->reach, LEAST_LOOK * meeting->size), meeting->centre};
    visit_pairs(meeting, least.gap, keep_nearer, &least);
    return least;
}
