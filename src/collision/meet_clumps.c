/* Two shapes that are made of a few spheres. Trying every pair of those costs less than a descent of their
   trees. */
#include "collision/meeting.h"

enum { MOST_CLUMPED = 32 };

typedef struct Bead {
    Vec3 centre;
    double radius;
    int32_t piece;
} Bead;

typedef struct Beads {
    size_t count;
    Bead at[MOST_CLUMPED];
} Beads;

bool shape_is_small_clump(const Shape *shape) {
    return shape->pieces ? shape->pieces->is_clump && shape->pieces->solids.count <= MOST_CLUMPED
                         : shape->type == SHAPE_SPHERE;
}

/* Those that come within `reach` of a point. */
static void list_beads(Beads *beads, const Placed *placed, Vec3 point, double reach) {
    const Pieces *pieces = placed->shape->pieces;
    size_t count = 0;
    for (int32_t i = 0; (size_t)i < (pieces ? pieces->solids.count : 1); i++) {
        Vec3 centre = pieces ? placed_point(placed, pieces->solids.at[i].pose.position) : placed->position,
             apart = vec3_sub(centre, point);
        double radius = placed->scale * (pieces ? pieces->solids.at[i].shape : placed->shape)->radius;
        Bead *bead = &beads->at[count];
        bead->centre = centre;
        bead->radius = radius;
        bead->piece = i;
        count += vec3_dot(apart, apart) < (radius + reach) * (radius + reach);
    }
    beads->count = count;
}

static Separation beads_separation(const Bead *a, const Bead *b, Vec3 guess) {
    Vec3 apart = vec3_sub(a->centre, b->centre), normal = vec3_direction(apart, guess);
    return (Separation){normal, vec3_length(apart) - (a->radius + b->radius),
                        vec3_add_scaled(a->centre, -a->radius, normal)};
}

void clumps_offer_pairs(const Meeting *meeting, CandidateTaker *take) {
    Beads of_a, of_b;
    list_beads(&of_b, &meeting->b, meeting->centre, meeting->radius + greater(meeting->reach, 0));
    if (of_b.count == 0)
        return;
    list_beads(&of_a, &meeting->a, meeting->centre, INFINITY);
    for (const Bead *b = of_b.at; b < of_b.at + of_b.count; b++) {
        for (const Bead *a = of_a.at; a < of_a.at + of_a.count; a++) {
            Vec3 apart = vec3_sub(a->centre, b->centre);
            double within = a->radius + b->radius + meeting->reach;
            if (within <= 0 || vec3_dot(apart, apart) >= within * within)
                continue;
            Separation separation = beads_separation(a, b, meeting->guess);
            take(meeting->room, &(Candidate){separation.gap, {~a->piece, ~b->piece}, true, separation});
        }
    }
}
