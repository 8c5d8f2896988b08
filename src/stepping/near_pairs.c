/* Rates are in radii of the smaller body per unit of time. */
#include "stepping/near_pairs.h"

#include "contact/margins.h"
#include "stepping/backing.h"
#include "stepping/limits.h"
#include "stepping/speeds.h"
#include "stepping/squeezing.h"

/* Among grains, the limit on passing holds for the pairs that carry the energy of their relative motion. Any
   one pair may pass this many times as far. */
#define OUTLIER 3

/* In radii of the smaller: the gap from which two bodies count as near. */
#define NEAR 1.0

static Vec3 velocity_past(Collider small, Collider large) {
    Twist outline = {large.next->linear, visible_spin(large, large.next->angular)};
    return vec3_sub(small.next->linear,
                    velocity_at(&outline, vec3_sub(small.body->position, large.body->position)));
}

/* Nothing passes a plane but across it. */
static double passing_rate(Collider small, Collider large) {
    if (both_spheres(small, large))
        return vec3_length(vec3_sub(small.next->linear, large.next->linear)) / small.body->radius;
    Vec3 relative = velocity_past(small, large);
    double speed = large.shape->type == SHAPE_PLANE
                       ? fabs(vec3_dot(relative, collider_nearest(large, small.body->position).normal))
                       : vec3_length(relative);
    return (speed + outline_speed(small)) / small.body->radius;
}

/* What counts instead, if the large one may crush the other. */
static double crushing_rate(Collider small, Collider large, const Controls *controls) {
    if (!controls->uses.compliance || !outweighs(large.body, small.body))
        return 0;
    double approach =
        vec3_dot(velocity_past(small, large),
                 vec3_direction(vec3_sub(large.body->position, small.body->position), vec3_axis(2)));
    return (approach * crushing_haste(small.body, large.body, approach, controls) + outline_speed(small)) /
           small.body->radius;
}

/* A pair that is still far apart asks for no shorter step than the one that brings it near. */
static double most_rate_from_afar(Collider small, Collider large) {
    double way = vec3_length(vec3_sub(small.body->position, large.body->position)) - large.body->radius -
                 (1 + NEAR) * small.body->radius;
    return way > 0 ? LONGEST_PASS * vec3_length(vec3_sub(small.next->linear, large.next->linear)) / way
                   : INFINITY;
}

/* Whether the pair's own course matters, and not only its part in that of a bed. */
static bool stands_out(const Scene *scene, const Body *a, const Body *b) {
    return (scene_entry_is_named(scene, a->entry) && !body_is_fixed(a)) ||
           (scene_entry_is_named(scene, b->entry) && !body_is_fixed(b)) || outweighs(a, b) || outweighs(b, a);
}

typedef struct Blow {
    int32_t light, heavy;
    double rate;
} Blow;

enum { ENERGY, WEIGHTED_SQUARES, FASTEST, FASTEST_BLOW, PASSING_SUMS };

/* Of all near pairs. */
typedef struct Passing {
    bool is_ahead; /* whether the bodies are still to travel the paths that were searched */
    Tally sums[PASSING_SUMS];
    ARRAY(Blow) blows; /* that would crush a grain with something behind it */
} Passing;

static double note_outstanding(Passing *passing, const Search *search, Pair by_size, double rate) {
    Collider small = search_collider(search, by_size.host), large = search_collider(search, by_size.guest);
    double most = passing->is_ahead ? most_rate_from_afar(small, large) : INFINITY,
           crushing = lesser(crushing_rate(small, large, search->controls), most);
    rate = lesser(rate, most);
    tally_raise(&passing->sums[FASTEST], rate);
    if (crushing > rate) {
        *array_push(&passing->blows) = (Blow){by_size.host, by_size.guest, crushing};
        tally_raise(&passing->sums[FASTEST_BLOW], crushing);
    }
    return rate;
}

/* Of a pair's passing rate, and of that times the smaller radius. */
typedef struct Squares {
    double rate, speed;
} Squares;

__attribute__((noinline)) static Squares any_squares(Passing *passing, const Search *search, Pair pair) {
    const Body *bodies = search->domain->bodies.at;
    if (bodies[pair.host].radius > bodies[pair.guest].radius)
        pair = (Pair){.host = pair.guest, .guest = pair.host};
    Collider small = search_collider(search, pair.host), large = search_collider(search, pair.guest);
    double rate = passing_rate(small, large);
    if (stands_out(search->scene, small.body, large.body))
        rate = note_outstanding(passing, search, pair, rate);
    double speed = rate * small.body->radius;
    return (Squares){rate * rate, speed * speed};
}

static void fetch_tile(const Search *search, const Tile *tile) {
    for (int32_t i = tile->first; i < tile->end; i++) {
        fetch_bytes(&search->domain->bodies.at[i].radius, 1);
        fetch_bytes(&search->motions.at[i].next, 1);
    }
}

/* Most pairs are of like grains, and need no root. */
static void tally_passing(Passing *passing, const Search *search, size_t tile) {
    const Body *bodies = search->domain->bodies.at;
    const Motion *motions = search->motions.at;
    if (search->tile_start.at[tile] < search->tile_start.at[tile + 1])
        fetch_tile(search, &search->domain->tiles.at[tile]);
    double energy = 0, squares = 0, fastest = 0;
    for (const Pair *pair = search->pairs.at + search->tile_start.at[tile],
                    *end = search->pairs.at + search->tile_start.at[tile + 1];
         pair < end; pair++) {
        const Body *host = &bodies[pair->host], *guest = &bodies[pair->guest];
        Vec3 past = vec3_sub(motions[pair->host].next.linear, motions[pair->guest].next.linear);
        double size = lesser(host->radius, guest->radius);
        Squares own = {vec3_dot(past, past) / (size * size), vec3_dot(past, past)};
        if (!pair_is_of_grains(*pair) || masses_are_uneven(host->mass, guest->mass))
            own = any_squares(passing, search, *pair);
        double weight = greater(host->mass, guest->mass) * own.speed;
        fastest = greater(own.rate, fastest);
        energy += weight;
        squares += weight * own.rate;
    }
    tally_add(&passing->sums[ENERGY], energy);
    tally_add(&passing->sums[WEIGHTED_SQUARES], squares);
    tally_raise(&passing->sums[FASTEST], sqrt(fastest) / OUTLIER);
}

static double fastest_crushing(const Passing *passing, Search *search) {
    Backing *backings = backings_find(search);
    double fastest = 0;
    for (const Blow *blow = passing->blows.at; blow < passing->blows.at + passing->blows.count; blow++)
        if (is_backed(backings, search, blow->light, &search->domain->bodies.at[blow->heavy]))
            fastest = greater(blow->rate, fastest);
    free(backings);
    return comm_max(search->domain->comm, fastest);
}

static double limit_by_pairs(Search *search, bool is_ahead) {
    const Domain *domain = search->domain;
    Passing passing = {.is_ahead = is_ahead};
    const Tally *sums = passing.sums;
    for (size_t tile = 0; tile < domain->tiles.count; tile++)
        tally_passing(&passing, search, tile);
    comm_tally(domain->comm, passing.sums, PASSING_SUMS);
    double energy = tally_sum(&sums[ENERGY]),
           rate = greater(energy > 0 ? sqrt(tally_sum(&sums[WEIGHTED_SQUARES]) / energy) : 0,
                          sums[FASTEST].largest);
    if (sums[FASTEST_BLOW].largest > rate)
        rate = greater(fastest_crushing(&passing, search), rate);
    array_free(&passing.blows);
    return LONGEST_PASS / rate;
}

bool limit_by_passing(Search *search, const Step *step, double *limit, Error *error) {
    if (!search_pairs(search, step, error))
        return false;
    *limit = limit_by_pairs(search, true);
    search->domain->bodies.count = search->domain->owned_end;
    return true;
}

double limit_by_passed(Search *search) {
    return limit_by_pairs(search, false);
}
