/* Clumps of one to hundreds of spheres, and a mesh, against a look at every one of those spheres. */
#include "check.h"
#include "collision/cluster.h"
#include "collision/shaped_pair.h"
#include "draw.h"
#include "mechanics/rigid_motion.h"

#define REACH 0.1
enum { POSES = 40 };

static Shape clump_of(Random *random, size_t count, Arena *arena) {
    Shape clump = {.type = SHAPE_COMPOUND, .parts = {arena_zeroed(arena, count, sizeof(Part)), count}};
    for (Part *part = clump.parts.at; part < clump.parts.at + count; part++) {
        part->shape = (Shape){.type = SHAPE_SPHERE, .radius = random_between(random, 0.05, 0.2)};
        part->pose = (Pose){vec3_times((Vec3){1, 0.5, 0.3}, draw_vector(random, 1)), QUAT_IDENTITY};
        shape_prepare(&part->shape, arena);
    }
    shape_prepare(&clump, arena);
    shape_centre_on_mass(&clump);
    return clump;
}

/* `collider_nearest` takes a mesh for its bounds, which this one is. */
static Shape meshed_box(Arena *arena) {
    Polytope box = polytope_of_box((Vec3){1, 0.6, 0.05}, arena);
    Soup soup = {0};
    for (const Face *face = box.faces.at; face < box.faces.at + box.faces.count; face++) {
        Vec3 corners[4];
        for (int32_t i = 0; i < 4; i++)
            corners[i] = face_corner(&box, face, i);
        polygon_triangulate(corners, COUNT_OF(corners), &soup);
    }
    Shape mesh = {.type = SHAPE_MESH, .mesh = mesh_weld(&soup, arena)};
    array_free(&soup);
    shape_prepare(&mesh, arena);
    return mesh;
}

static Bead bead_of(Collider clump, size_t number) {
    const Part *part = &clump.shape->parts.at[number];
    double scale = collider_scale(clump);
    return (Bead){pose_place(body_pose(clump.body),
                             vec3_scale(scale, vec3_sub(part->pose.position, clump.shape->origin))),
                  scale * part->shape.radius};
}

static double least_gap(Collider a, Collider b) {
    double least = INFINITY;
    for (size_t i = 0; i < a.shape->parts.count; i++) {
        Bead one = bead_of(a, i);
        if (b.shape->type == SHAPE_MESH)
            least = lesser(least, fabs(collider_nearest(b, one.centre).distance) - one.radius);
        for (size_t k = 0; k < b.shape->parts.count; k++) {
            Bead other = bead_of(b, k);
            least =
                lesser(least, vec3_length(vec3_sub(one.centre, other.centre)) - one.radius - other.radius);
        }
    }
    return least;
}

/* Returns whether they are within reach. */
static bool check_pose(ShapedPair pair, ContactPoints *points) {
    double gap = least_gap(pair.host, pair.guest), deepest = REACH;
    CHECK_NEAR(lesser(shaped_nearness(pair, vec3_all(0), REACH).gap, REACH), lesser(gap, REACH), 1e-12);
    if (gap < 0)
        CHECK_NEAR(shaped_nearness(pair, vec3_all(0), gap / 2).gap, gap, 1e-12);
    points->count = 0;
    shaped_contacts(&pair, 0, REACH, points);
    for (size_t i = 0; i < points->count; i++)
        deepest = lesser(deepest, points->at[i].gap);
    CHECK_NEAR(deepest, lesser(gap, REACH), 1e-12);
    return gap < REACH;
}

/* From b's bead to a's, once both bodies have moved for this share of a step. */
static Vec3 couple_apart(const Collider both[2], Partners couple, double share) {
    const size_t places[] = {couple.place, (size_t)__builtin_ctzll(couple.set)};
    Vec3 centres[2];
    for (int side = 0; side < 2; side++) {
        Body moved = *both[side].body;
        body_advance(&moved, moved.velocity, share);
        centres[side] = bead_of((Collider){&moved, both[side].shape, NULL}, places[side]).centre;
    }
    return vec3_sub(centres[0], centres[1]);
}

static size_t count_near_couples(Collider a, Collider b) {
    size_t count = 0;
    for (size_t i = 0; i < a.shape->parts.count; i++)
        for (size_t k = 0; k < b.shape->parts.count; k++) {
            Bead one = bead_of(a, i), other = bead_of(b, k);
            count += vec3_length(vec3_sub(one.centre, other.centre)) < one.radius + other.radius + REACH;
        }
    return count;
}

/* Returns how many couples are within reach. */
static size_t check_clusters(const Collider both[2]) {
    const double instant = 1e-7;
    BeadGroups groups = {0};
    PartnerList near = {0};
    Cluster a = cluster_of(both[0], 1, &groups), b = cluster_of(both[1], 1, &groups);
    size_t promised = clusters_list_couples(&a, &b, groups.at, REACH, 0, &near), count = 0;
    FOR_COUPLES (couple, &near) {
        CouplePath met = couple_path(&a, &b, groups.at, couple);
        CHECK(vec3_length(met.path.start) < met.of_a.radius + met.of_b.radius + REACH);
        CHECK(vec3_length(vec3_sub(centre_at(met.path, instant), couple_apart(both, couple, instant))) <
              1e-13);
        count++;
    }
    CHECK(count == promised && count == count_near_couples(both[0], both[1]));
    double sag = a.sag + b.sag;
    FOR_COUPLES (couple, &near)
        CHECK(vec3_length(vec3_sub(centre_at(couple_path(&a, &b, groups.at, couple).path, 1),
                                   couple_apart(both, couple, 1))) <= sag + 1e-12);
    cluster_follow_chords(&a, both[0], 1, groups.at);
    cluster_follow_chords(&b, both[1], 1, groups.at);
    FOR_COUPLES (couple, &near) {
        SpherePath chord = couple_path(&a, &b, groups.at, couple).path;
        CHECK(vec3_length(vec3_sub(centre_at(chord, 1), couple_apart(both, couple, 1))) < 1e-12);
        CHECK(vec3_length(chord.travel) <= clusters_travel(&a, &b) + 1e-12);
    }
    free_all(groups.at, near.at);
    return count;
}

int main(void) {
    Arena arena = {0};
    Random random = {1, 0};
    Shape mesh = meshed_box(&arena);
    const Shape clumps[] = {clump_of(&random, 1, &arena),
                            clump_of(&random, 4, &arena),
                            clump_of(&random, 7, &arena),
                            clump_of(&random, 41, &arena),
                            clump_of(&random, MOST_CLUSTERED_BEADS, &arena),
                            clump_of(&random, 600, &arena)};
    enum { CLUMPS = COUNT_OF(clumps), TRIALS = CLUMPS * (CLUMPS + 1) * POSES };
    MeetingRoom room = {0};
    ContactPoints points = {0};
    int near = 0;
    size_t couples = 0;
    for (int trial = 0; trial < TRIALS; trial++) {
        int second = trial / CLUMPS % (CLUMPS + 1);
        const Shape *shapes[] = {&clumps[trial % CLUMPS], second < CLUMPS ? &clumps[second] : &mesh};
        Body bodies[2];
        Collider both[2];
        for (int side = 0; side < 2; side++) {
            Vec3 position = draw_vector(&random, 0.7);
            Quat orientation = draw_orientation(&random);
            bodies[side] = (Body){.id = side,
                                  .position = position,
                                  .orientation = orientation,
                                  .radius = random_between(&random, 0.6, 1.4) * shapes[side]->enclosing,
                                  .mass = 1};
            bodies[side].radius *= shapes[side] == &mesh ? 4 : 1;
            bodies[side].velocity.linear = draw_vector(&random, 0.2);
            bodies[side].velocity.angular = draw_vector(&random, 0.2);
            both[side] = (Collider){&bodies[side], shapes[side], &bodies[side].velocity};
        }
        near += check_pose((ShapedPair){both[0], both[1], 0, &room}, &points);
        if (shape_is_cluster(shapes[0]) && shape_is_cluster(shapes[1]))
            couples += check_clusters(both);
    }
    CHECK(couples > TRIALS);
    CHECK(near > TRIALS / 5 && near < 4 * TRIALS / 5);
    meeting_room_free(&room);
    array_free(&points);
    arena_free(&arena);
    return check_status();
}
