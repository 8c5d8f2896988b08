#include "collision/cluster.h"

#include <assert.h>

#include "base/wide.h"

static_assert(MOST_CLUSTERED_BEADS <= 64, "a set of a cluster's beads is the bits of one word");

/* With fewer beads, it does not pay to rule some out by the other cluster's ball. */
enum { FEWEST_CULLED = 9 };

/* Returns how far it turns. */
static Vec3 set_motion(Cluster *cluster, const Twist *velocity, double step) {
    Vec3 turn = vec3_scale(step, velocity->angular);
    double angle = vec3_length(turn);
    cluster->travel = vec3_scale(step, velocity->linear);
    cluster->arc = angle * greater(cluster->radius - cluster->thinnest, 0);
    cluster->sag = angle * cluster->arc / 2;
    return turn;
}

static inline uint32_t groups_of(const Cluster *cluster) {
    return (cluster->count + BEADS_IN_GROUP - 1) / BEADS_IN_GROUP;
}

static void put_bead(BeadGroup *groups, uint32_t place, Bead bead, Vec3 travel) {
    BeadGroup *own = &groups[place / BEADS_IN_GROUP];
    uint32_t i = place % BEADS_IN_GROUP;
    own->x[i] = bead.centre.x;
    own->y[i] = bead.centre.y;
    own->z[i] = bead.centre.z;
    own->radius[i] = bead.radius;
    own->travel[i] = travel;
}

Cluster cluster_of(Collider body, double step, BeadGroups *groups) {
    const Shape *shape = body.shape;
    const Bead whole = {shape->origin, shape->radius}, *beads = shape->pieces ? shape->pieces->beads : &whole;
    double scale = collider_scale(body);
    Cluster cluster = {(uint32_t)groups->count, (uint32_t)clump_bead_count(shape), scale * shape->thickness,
                       body.body->radius, .centre = body.body->position};
    array_resize(groups, (size_t)cluster.first_group + groups_of(&cluster));
    BeadGroup *own = groups->at + cluster.first_group;
    Vec3 turn = set_motion(&cluster, &body.body->velocity, step);
    Mat3 rotation = mat3_scale(scale, mat3_of_quat(body.body->orientation));
    for (uint32_t i = 0; i < cluster.count; i++) {
        Vec3 centre = mat3_times(&rotation, vec3_sub(beads[i].centre, shape->origin));
        put_bead(own, i, (Bead){centre, scale * beads[i].radius},
                 vec3_add(cluster.travel, vec3_cross(turn, centre)));
    }
    /* Nothing comes near a spare place. */
    for (uint32_t i = cluster.count; i % BEADS_IN_GROUP != 0; i++)
        put_bead(own, i, (Bead){vec3_all(INFINITY), 0}, vec3_all(0));
    return cluster;
}

void cluster_follow_chords(Cluster *cluster, Collider body, double step, BeadGroup *groups) {
    Mat3 turned = mat3_of_quat(quat_from_turn(set_motion(cluster, body.next, step)));
    BeadGroup *own = groups + cluster->first_group;
    for (uint32_t i = 0; i < cluster->count; i++) {
        Vec3 centre = bead_at(own, i).centre;
        own[i / BEADS_IN_GROUP].travel[i % BEADS_IN_GROUP] =
            vec3_add(cluster->travel, vec3_sub(mat3_times(&turned, centre), centre));
    }
}

typedef double GroupReals
    __attribute__((vector_size(BEADS_IN_GROUP * sizeof(double)), aligned(sizeof(double)), may_alias));
typedef uint64_t GroupBits __attribute__((vector_size(BEADS_IN_GROUP * sizeof(uint64_t))));

/* The set of those that overlap the ball. A sign bit serves for a comparison, which every processor can do in
 * vectors. */
static inline uint64_t beads_within(const BeadGroup *groups, uint32_t count, Bead ball) {
    GroupBits found = {0}, places = {1, 2, 4, 8};
    for (const BeadGroup *own = groups; own < groups + count; own++, places <<= BEADS_IN_GROUP) {
        GroupReals x = *(const GroupReals *)own->x - ball.centre.x,
                   y = *(const GroupReals *)own->y - ball.centre.y,
                   z = *(const GroupReals *)own->z - ball.centre.z,
                   within = *(const GroupReals *)own->radius + ball.radius;
        found |= places & -((GroupBits)(x * x + y * y + z * z - within * within) >> 63);
    }
    return found[0] | found[1] | found[2] | found[3];
}

/* Which they are is unpredictable, so they are listed without a branch. */
WIDE size_t clusters_list_couples(const Cluster *a, const Cluster *b, const BeadGroup *groups, double reach,
                                  uint32_t pair, PartnerList *near) {
    const BeadGroup *of_a = groups + a->first_group, *of_b = groups + b->first_group;
    Vec3 apart = vec3_sub(a->centre, b->centre);
    uint64_t left = a->count < FEWEST_CULLED
                        ? (UINT64_C(1) << a->count) - 1
                        : beads_within(of_a, groups_of(a), (Bead){vec3_negated(apart), b->radius + reach});
    array_reserve(near, near->count + a->count);
    size_t couples = 0;
    Partners *next = near->at + near->count;
    for (const uint32_t groups_of_b = groups_of(b); left; left &= left - 1) {
        uint32_t place = (uint32_t)__builtin_ctzll(left);
        Bead own = bead_at(of_a, place);
        uint64_t set =
            beads_within(of_b, groups_of_b, (Bead){vec3_add(apart, own.centre), own.radius + reach});
        *next = (Partners){set, place, pair};
        next += set != 0;
        couples += (size_t)__builtin_popcountll(set);
    }
    near->count = (size_t)(next - near->at);
    return couples;
}
