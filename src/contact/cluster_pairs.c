#include "contact/cluster_pairs.h"

#include "collision/point_feature.h"

/* In radii of the thinnest bead: how far turning may bend a path, where that decides whether it strikes. */
#define UNHEEDED_SAG 1e-3

/* With more, as between flat faces or at a high speed, most lie behind others, and it pays to find out which.
 */
enum { MOST_COUPLES = 48 };

void clusters_forget(Clusters *clusters) {
    clusters->by_body.count = clusters->bodies.count = clusters->groups.count = 0;
}

void clusters_free(Clusters *clusters) {
    free_all(clusters->by_body.at, clusters->bodies.at, clusters->groups.at, clusters->pairs.at,
             clusters->couples.at);
}

static inline const Cluster *cluster_at(Clusters *clusters, const Search *search, int32_t body, double step) {
    Cluster *own = &clusters->by_body.at[body];
    if (own->count == 0) {
        *own = cluster_of(search_collider(search, body), step, &clusters->groups);
        *array_push(&clusters->bodies) = body;
    }
    return own;
}

static inline ClusterPair *push_pair(Clusters *clusters, const Search *search, Pair pair, size_t record) {
    const Body *bodies = search->domain->bodies.at;
    const int32_t both[] = {pair.host, pair.guest};
    bool is_swapped = !bears_features(&bodies[pair.host], &bodies[pair.guest]);
    ClusterPair *own = array_push(&clusters->pairs);
    *own = (ClusterPair){record, {both[is_swapped], both[!is_swapped]}, is_swapped, -INFINITY};
    return own;
}

/* For the last of the pairs. */
static inline size_t list_couples(Clusters *clusters, const Cluster *a, const Cluster *b, double reach) {
    return clusters_list_couples(a, b, clusters->groups.at, reach, (uint32_t)clusters->pairs.count - 1,
                                 &clusters->couples);
}

void clusters_add_pair(Clusters *clusters, const Search *search, ShapedRecord *records, size_t record,
                       double envelope, double step) {
    if (clusters->by_body.count == 0)
        array_reset_zeroed(&clusters->by_body, search->domain->bodies.count);
    ShapedRecord *own = &records[record];
    const ClusterPair *pair = push_pair(clusters, search, search->pairs.at[own->pair], record);
    const Cluster *a = cluster_at(clusters, search, pair->body[0], step),
                  *b = cluster_at(clusters, search, pair->body[1], step);
    own->is_of_clusters = true;
    own->is_pending = !clusters_turn_gently(a, b);
    if (own->is_pending)
        return;
    own->start = (Separation){.gap = envelope + clusters_travel(a, b)};
    size_t before = clusters->couples.count;
    own->is_pending = list_couples(clusters, a, b, own->start.gap) > MOST_COUPLES;
    if (own->is_pending)
        clusters->couples.count = before;
}

/* A bead's tangent may graze what its arc clears. */
static inline bool strike_is_doubtful(const Cluster *a, const Cluster *b, const CouplePath *met, double gap,
                                      Approach approach) {
    double sag = a->sag + b->sag, unheeded = UNHEEDED_SAG * lesser(a->thinnest, b->thinnest);
    if (!((lesser(sag, gap) > unheeded) & (approach.clearance < 0)))
        return false;
    return sqrt(least_square_distance(met->path.start, met->path.travel)) + sag >
           met->of_a.radius + met->of_b.radius;
}

static inline void keep_nearer(Separation *least, const Bead *own, Nearest other) {
    Separation unused, *places[] = {&unused, least},
                       *place = places[other.distance - own->radius < least->gap];
    place->normal = other.normal;
    place->gap = other.distance - own->radius;
    place->point = vec3_add_scaled(own->centre, -own->radius, other.normal);
}

static inline void put_point(ContactPoint *point, bool is_swapped, const Vec3 arms[2], Approach approach) {
    point->normal = vec3_scale(1 - 2 * is_swapped, approach.normal);
    Vec3 *places[] = {&point->arm_a, &point->arm_b};
    *places[is_swapped] = arms[0];
    *places[!is_swapped] = arms[1];
    point->gap = approach.gap;
    point->clearance = approach.clearance;
    point->curved_wall = point->held = false;
}

/* A couple that is going to pass by still gets a plane, which its path does not reach. Without that, a third
   body that deflects the path would cost a round. */
static inline void meet_couple(const Clusters *clusters, const Search *search, Partners couple,
                               ShapedRecord *records, ContactPoints *points) {
    const ClusterPair *pair = &clusters->pairs.at[couple.pair];
    const Cluster *a = &clusters->by_body.at[pair->body[0]], *b = &clusters->by_body.at[pair->body[1]];
    CouplePath met = couple_path(a, b, clusters->groups.at, couple);
    const Bead *one = &met.of_a, *other = &met.of_b;
    ShapedRecord *record = &records[pair->record];
    Nearest now = ball_nearest(other->radius, met.path.start);
    keep_nearer(&record->start, one, now);
    Approach approach = approach_sphere(other->radius, met.path);
    record->is_pending |= strike_is_doubtful(a, b, &met, now.distance - one->radius, approach);
    const Vec3 arms[] = {vec3_add_scaled(one->centre, -one->radius, approach.normal),
                         vec3_add_scaled(other->centre, other->radius, approach.normal)};
    record->first = (uint32_t)points->count - record->count++;
    ContactPoint *point = array_push(points);
    put_point(point, pair->is_swapped, arms, approach);
    Collider smaller = search_collider(search, pair->body[0]);
    point->feature = feature_at(smaller, smaller.body->orientation, arms[0]);
}

void clusters_make_points(Clusters *clusters, const Search *search, ShapedRecord *records,
                          ContactPoints *points) {
    FOR_COUPLES (couple, &clusters->couples)
        meet_couple(clusters, search, couple, records, points);
}

void clusters_follow_solve(Clusters *clusters, const Search *search, double step) {
    for (const int32_t *body = clusters->bodies.at; body < clusters->bodies.at + clusters->bodies.count;
         body++)
        cluster_follow_chords(&clusters->by_body.at[*body], search_collider(search, *body), step,
                              clusters->groups.at);
}

void clusters_add_suspect(Clusters *clusters, const Search *search, ShapedRecord *records, size_t record) {
    ShapedRecord *own = &records[record];
    ClusterPair *pair = push_pair(clusters, search, search->pairs.at[own->pair], record);
    const Cluster *a = &clusters->by_body.at[pair->body[0]], *b = &clusters->by_body.at[pair->body[1]];
    if (!clusters_turn_gently(a, b))
        return;
    pair->clearance = own->end_gap = LEAST_LOOK * own->size;
    list_couples(clusters, a, b, clusters_travel(a, b) + pair->clearance);
}

void clusters_measure_suspects(Clusters *clusters, ShapedRecord *records) {
    FOR_COUPLES (couple, &clusters->couples) {
        ClusterPair *pair = &clusters->pairs.at[couple.pair];
        CouplePath met = couple_path(&clusters->by_body.at[pair->body[0]],
                                     &clusters->by_body.at[pair->body[1]], clusters->groups.at, couple);
        double touching = met.of_a.radius + met.of_b.radius, *end_gap = &records[pair->record].end_gap;
        pair->clearance =
            lesser(sqrt(least_square_distance(met.path.start, met.path.travel)) - touching, pair->clearance);
        *end_gap = lesser(vec3_length(centre_at(met.path, 1)) - touching, *end_gap);
    }
}
