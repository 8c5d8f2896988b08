/* Two shapes that are made of spheres, or *beads*. Most beads are ruled out by the other shape as a whole. To
   try every pair of the rest costs far less than a descent of both trees, whose boxes overlap where the beads
   do. */
#include "collision/cluster.h"
#include "collision/meeting.h"

/* With fewer beads, a tree is slower than a look at each. With fewer pairs, so is a further cull. */
enum { FEWEST_BY_TREE = 256, FEWEST_PAIRS_CULLED = 24 };

static inline bool is_within(const Bead *one, const Bead *other, double reach) {
    Vec3 apart = vec3_sub(one->centre, other->centre);
    double within = one->radius + other->radius + reach;
    return (within > 0) & (vec3_dot(apart, apart) < within * within);
}

/* Which they are is unpredictable, so they are listed without a branch. */
static inline size_t list_within(int32_t *listed, const Bead *beads, size_t count, Bead ball, double reach) {
    size_t found = 0;
    for (size_t i = 0; i < count; i++) {
        listed[found] = (int32_t)i;
        found += is_within(&beads[i], &ball, reach);
    }
    return found;
}

static void list_under_node(Indices *listed, const Pieces *pieces, const TreeNode *node, const Bead *ball) {
    Vec3 offset = bounds_offset(&node->box, ball->centre);
    if (vec3_dot(offset, offset) > ball->radius * ball->radius)
        return;
    for (int child = 0; child < 2 && node->count == 0; child++)
        list_under_node(listed, pieces, &pieces->nodes[node->first + child], ball);
    for (int32_t i = node->first; i < node->first + node->count; i++)
        if (is_within(&pieces->beads[pieces->items[i]], ball, 0))
            listed->at[listed->count++] = pieces->items[i];
}

/* Those that touch the ball. */
static inline void gather_beads(NearBeads *near, const Placed *placed, Bead ball) {
    const Pieces *pieces = placed->shape->pieces;
    size_t count = clump_bead_count(placed->shape);
    array_reserve(&near->numbers, count);
    array_reserve(&near->beads, count);
    if (!pieces) {
        near->numbers.count = near->beads.count = 1;
        near->numbers.at[0] = 0;
        near->beads.at[0] = (Bead){placed->position, placed->scale * placed->shape->radius};
        return;
    }
    const Placed frame = *placed;
    Bead local = {placed_localise(&frame, ball.centre), ball.radius / frame.scale};
    near->numbers.count = 0;
    if (count >= FEWEST_BY_TREE)
        list_under_node(&near->numbers, pieces, pieces->nodes, &local);
    else
        near->numbers.count = list_within(near->numbers.at, pieces->beads, count, local, 0);
    near->beads.count = near->numbers.count;
    for (size_t i = 0; i < near->beads.count; i++) {
        const Bead *own = &pieces->beads[near->numbers.at[i]];
        near->beads.at[i] = (Bead){placed_point(&frame, own->centre), frame.scale * own->radius};
    }
}

static double bead_extent(const Bead *bead, Vec3 direction) {
    return vec3_dot(bead->centre, direction) + bead->radius;
}

static double beads_extent(const NearBeads *near, Vec3 direction) {
    double extent = -INFINITY;
    for (size_t i = 0; i < near->beads.count; i++)
        extent = greater(bead_extent(&near->beads.at[i], direction), extent);
    return extent;
}

static void keep_beyond(NearBeads *near, Vec3 direction, double level) {
    size_t kept = 0;
    for (size_t i = 0; i < near->beads.count; i++) {
        Bead bead = near->beads.at[kept] = near->beads.at[i];
        near->numbers.at[kept] = near->numbers.at[i];
        kept += bead_extent(&bead, direction) >= level;
    }
    near->beads.count = near->numbers.count = kept;
}

/* A bead can be no nearer to the other shape than to the plane that bounds it. */
static void cull_along(NearBeads *of_a, NearBeads *of_b, Vec3 normal, double reach) {
    keep_beyond(of_a, vec3_negated(normal), -beads_extent(of_b, normal) - reach);
    keep_beyond(of_b, normal, -beads_extent(of_a, vec3_negated(normal)) - reach);
}

static void gather_both(const Meeting *meeting, double reach) {
    NearBeads *of_a = &meeting->room->near_beads[0], *of_b = &meeting->room->near_beads[1];
    const Placed *b = &meeting->b;
    double beyond = greater(reach, 0);
    gather_beads(of_b, b, (Bead){meeting->centre, meeting->radius + beyond});
    if (of_b->beads.count == 0)
        return;
    gather_beads(of_a, &meeting->a,
                 (Bead){placed_point(b, b->shape->origin), b->scale * b->shape->enclosing + beyond});
    if (of_a->beads.count * of_b->beads.count >= FEWEST_PAIRS_CULLED)
        cull_along(of_a, of_b, meeting->guess, reach);
}

static Separation beads_separation(const Bead *a, const Bead *b, Vec3 guess) {
    Vec3 apart = vec3_sub(a->centre, b->centre), normal = vec3_direction(apart, guess);
    return (Separation){normal, vec3_length(apart) - (a->radius + b->radius),
                        vec3_add_scaled(a->centre, -a->radius, normal)};
}

/* The taker may shorten the reach. */
static inline void visit_pairs(const Meeting *meeting, const double *reach, CandidateTaker *take,
                               void *context) {
    MeetingRoom *room = meeting->room;
    NearBeads *of_a = &room->near_beads[0], *of_b = &room->near_beads[1];
    gather_both(meeting, *reach);
    bool are_many = of_a->beads.count >= FEWEST_BY_TREE;
    for (size_t b = 0; b < of_b->beads.count; b++) {
        if (are_many)
            gather_beads(of_a, &meeting->a,
                         (Bead){of_b->beads.at[b].centre, of_b->beads.at[b].radius + *reach});
        array_reserve(&room->partners, of_a->beads.count);
        size_t count =
            list_within(room->partners.at, of_a->beads.at, of_a->beads.count, of_b->beads.at[b], *reach);
        for (const int32_t *a = room->partners.at; a < room->partners.at + count; a++) {
            Separation separation = beads_separation(&of_a->beads.at[*a], &of_b->beads.at[b], meeting->guess);
            take(context,
                 &(Candidate){
                     separation.gap, {~of_a->numbers.at[*a], ~of_b->numbers.at[b]}, true, separation});
        }
    }
}

void clumps_offer_pairs(const Meeting *meeting, CandidateTaker *take) {
    visit_pairs(meeting, &meeting->reach, take, meeting->room);
}

static void keep_nearer(void *context, const Candidate *candidate) {
    Separation *least = context;
    if (candidate->separation.gap < least->gap)
        *least = candidate->separation;
}

Separation clumps_nearest(const Meeting *meeting) {
    Separation least = {meeting->guess, greater(meeting->reach, LEAST_LOOK * meeting->size), meeting->centre};
    visit_pairs(meeting, &least.gap, keep_nearer, &least);
    return least;
}
