/* Most pairs are settled by their enclosing balls alone, from a compact copy that stays in the cache. */
#include "contact/ball_pairs.h"

#include <assert.h>

#include "base/wide.h"
#include "collision/halving.h"
#include "parallel/neighbours.h"

/* The order of a ball that any of the tile's may host, whatever its size; and of those in later and earlier
 * tiles. */
enum { ALWAYS_GUEST = INT32_MAX, IN_LATER_TILE = INT32_MAX - 1, IN_EARLIER_TILE = -1 };

/* Of the host's radius: a relative travel over which the quick bound on a distance is good enough. */
#define SHORT_PASS 0.25

/* A mesh with less than this many times a tile's least radius has few particles in its box. */
#define COVERED_RATIO 4

static bool is_plain(const Search *search, const Body *body) {
    return !search->controls->has_filters && !search->domain->cell.periodic &&
           (!scene_entry_is_named(search->scene, body->entry) ||
            scene_shape(search->scene, body->entry)->type == SHAPE_SPHERE);
}

/* What strays farther than its margin is searched again, so that also bounds what may come into the tile. */
static int32_t cover_mesh(const TileSearch *job, int32_t index) {
    Search *search = job->search;
    Collider mesh = search_collider(search, index);
    if (!mesh.shape->pieces || !scene_entry_is_named(search->scene, mesh.body->entry))
        return NO_COVER;
    Bounds space = job->reach->bounds;
    double spin = vec3_length(mesh.next->angular),
           lever = vec3_length(vec3_sub(bounds_centre(space), mesh.body->position)) +
                   vec3_length(bounds_size(space)) / 2,
           turning = job->step * spin * lesser(lever * (1 + job->step * spin), mesh.body->radius);
    Vec3 reach = vec3_all(vec3_length(search_travel(search, (size_t)index)) + turning +
                          search->motions.at[index].margin);
    size_t first = search->slabs.count;
    if (!slabs_cover(&search->slabs, mesh, (Bounds){vec3_sub(space.low, reach), vec3_add(space.high, reach)},
                     job->reach->least_radius))
        return NO_COVER;
    *array_push(&search->covers) = (MeshCover){first, search->slabs.count - first, turning};
    return (int32_t)search->covers.count - 1;
}

static bool may_reach_mesh(const Search *search, const Ball *ball, const Ball *mesh) {
    const MeshCover *cover = &search->covers.at[mesh->cover];
    Vec3 half_travel = vec3_scale(0.5, vec3_sub(ball->travel, mesh->travel));
    return slabs_are_near(
        search->slabs.at + cover->first, cover->count, vec3_add(ball->position, half_travel),
        ball->radius + ball->margin + mesh->margin + cover->turning + vec3_length(half_travel));
}

static void copy_balls(const TileSearch *job) {
    Search *search = job->search;
    search->covers.count = search->slabs.count = 0;
    array_resize(&search->balls, search->broad_phase.items.count);
    for (size_t i = 0; i < search->balls.count; i++) {
        int32_t index = search->broad_phase.items.at[i].index;
        const Body *body = &search->domain->bodies.at[index];
        int side = tile_compare(body->tile, job->tile->key);
        search->balls.at[i] = (Ball){
            body->position,
            search_travel(search, (size_t)index),
            body->radius,
            search->motions.at[index].margin,
            body->id,
            index,
            tile_is_global(body->tile) ? ALWAYS_GUEST
            : side == 0                ? (int32_t)i
            : side > 0                 ? IN_LATER_TILE
                                       : IN_EARLIER_TILE,
            is_plain(search, body),
            scene_shape(search->scene, body->entry)->type == SHAPE_SPHERE,
            body_sleeps(body),
            body_is_fixed(body),
            body->radius > COVERED_RATIO * job->reach->least_radius ? cover_mesh(job, index) : NO_COVER};
    }
}

static void copy_orbs(Search *search) {
    array_resize(&search->orbs, search->balls.count);
    for (size_t i = 0; i < search->orbs.count; i++) {
        const Ball *ball = &search->balls.at[i];
        Vec3 half_travel = vec3_scale(0.5, vec3_sub(ball->travel, search->balls.at[0].travel));
        search->orbs.at[i] = (Orb){vec3_add(ball->position, half_travel),
                                   ball->radius + ball->margin + vec3_length(half_travel)};
    }
}

/* As body_hosts. */
static inline bool ball_hosts(const Ball *host, const Ball *guest) {
    return (guest->order == ALWAYS_GUEST) | (HOST_SIZE_RATIO * host->radius < guest->radius) |
           ((HOST_SIZE_RATIO * guest->radius >= host->radius) & (guest->order > host->order));
}

/* As least_square_distance, without its division and its branches. It is too low only if the closest pass is
   on the way, and then by at most a quarter of the travel's square. */
static inline double square_distance_below(Vec3 apart, Vec3 travel) {
    double at_start = vec3_dot(apart, travel), at_end = at_start + vec3_dot(travel, travel);
    return vec3_dot(apart, apart) + ((at_start - fabs(at_start)) + (at_end - fabs(at_end))) / 2;
}

/* The pairs come in order of their hosts, and each host's are kept in order of the guests' ids. The room is
   there. `guest_ids` ends where the pairs do, and begins no later than this host's. */
static inline void insert_pair(Search *search, Pair pair, int64_t guest_id) {
    assert(search->pairs.count < search->pairs.capacity &&
           search->guest_ids.count < search->guest_ids.capacity);
    Pair *place = search->pairs.at + search->pairs.count++;
    int64_t *id = search->guest_ids.at + search->guest_ids.count++;
    for (; id > search->guest_ids.at && ((place[-1].host == pair.host) & (id[-1] > guest_id));
         place--, id--) {
        *place = place[-1];
        *id = id[-1];
    }
    *place = pair;
    *id = guest_id;
}

static void meet_walls(const TileSearch *job, const Ball *host) {
    Search *search = job->search;
    for (size_t i = 0; i < search->walls.count; i++) {
        const Wall *wall = &search->walls.at[i];
        const Body *guest = &search->domain->bodies.at[wall->body];
        if (!search_wants(search, host->sleeps, body_sleeps(guest)) ||
            (host->is_fixed && body_is_fixed(guest)))
            continue;
        double clearance = -INFINITY;
        if (wall->is_steady_plane)
            clearance = vec3_dot(wall->normal, vec3_sub(host->position, wall->point)) - host->radius +
                        lesser(vec3_dot(wall->normal,
                                        vec3_sub(host->travel, search_travel(search, (size_t)wall->body))),
                               0);
        if (clearance >= host->margin + search->motions.at[wall->body].margin)
            continue;
        if ((wall->is_steady_plane && host->is_plain) ||
            (wall_is_near(search, wall->body, &search->swept.at[host->index], job->step) &&
             pair_is_near(search, host->index, wall->body, job->step)))
            insert_pair(search,
                        (Pair){host->index, wall->body,
                               host->is_sphere ? (float)(clearance / search->domain->tile_size) : -INFINITY},
                        search->domain->bodies.at[wall->body].id);
    }
}

/* The next two stages keep some of the candidates without a branch, since it cannot be foreseen which. */
static void keep_meeting_orbs(Search *search) {
    array_reserve(&search->meeting, search->candidates.count + 1);
    const Orb *orbs = search->orbs.at;
    Couple *kept = search->meeting.at;
    for (const Couple *next = search->candidates.at, *end = next + search->candidates.count; next < end;
         next++) {
        const Orb *host = &orbs[next->item], *guest = &orbs[next->other];
        Vec3 apart = vec3_sub(host->centre, guest->centre);
        *kept = *next;
        kept += vec3_dot(apart, apart) < (host->radius + guest->radius) * (host->radius + guest->radius);
    }
    search->meeting.count = (size_t)(kept - search->meeting.at);
}

static inline double balls_clearance(const Ball *host, const Ball *guest) {
    Vec3 apart = vec3_sub(host->position, guest->position), travel = vec3_sub(host->travel, guest->travel);
    double square = vec3_dot(travel, travel) < SHORT_PASS * SHORT_PASS * host->radius * host->radius
                        ? greater(square_distance_below(apart, travel), 0)
                        : least_square_distance(apart, travel);
    return sqrt(square) - (host->radius + guest->radius);
}

WIDE static void keep_near_balls(Search *search) {
    array_reserve(&search->near_balls, search->meeting.count + 1);
    const Ball *balls = search->balls.at;
    double per_tile = 1 / search->domain->tile_size;
    Pair *kept = search->near_balls.at;
    for (const Couple *next = search->meeting.at, *end = next + search->meeting.count; next < end; next++) {
        const Ball *host = &balls[next->item], *guest = &balls[next->other];
        double clearance = balls_clearance(host, guest);
        *kept = (Pair){next->item, next->other, (float)(per_tile * clearance)};
        kept += ball_hosts(host, guest) & !(clearance >= host->margin + guest->margin);
    }
    search->near_balls.count = (size_t)(kept - search->near_balls.at);
}

static bool are_paired(const TileSearch *job, const Ball *host, const Ball *guest) {
    const Search *search = job->search;
    if ((host->is_fixed && guest->is_fixed) || !search_wants(search, host->sleeps, guest->sleeps))
        return false;
    return (host->is_plain && guest->is_plain) ||
           ((guest->cover == NO_COVER || may_reach_mesh(search, host, guest)) &&
            pair_is_near(search, host->index, guest->index, job->step));
}

/* The candidates are those of the hosts from `first` to `end`, in that order, as positions among the balls.
 */
static void pair_hosts(const TileSearch *job, size_t first, size_t end) {
    Search *search = job->search;
    keep_meeting_orbs(search);
    keep_near_balls(search);
    size_t most = search->near_balls.count + (end - first) * search->walls.count;
    array_reserve(&search->pairs, search->pairs.count + most);
    search->guest_ids.count = 0;
    array_reserve(&search->guest_ids, most);
    const Ball *balls = search->balls.at, *unwalled = balls + (search->walls.count > 0 ? first : end);
    for (size_t i = 0; i < search->near_balls.count; i++) {
        Pair near = search->near_balls.at[i];
        const Ball *host = &balls[near.host], *guest = &balls[near.guest];
        while (unwalled <= host)
            meet_walls(job, unwalled++);
        if (are_paired(job, host, guest))
            insert_pair(search,
                        (Pair){host->index, guest->index,
                               host->is_sphere && guest->is_sphere ? near.clearance : -INFINITY},
                        guest->id);
    }
    while (unwalled < balls + end)
        meet_walls(job, unwalled++);
}

/* So that their candidates stay in the nearest cache. */
enum { HOSTS_AT_ONCE = 64 };

static void pair_by_sieve(const TileSearch *job) {
    Search *search = job->search;
    const Ball *balls = search->balls.at;
    double largest = 0;
    for (size_t i = 0; i < job->hosts; i++)
        largest = greater(balls[i].radius, largest);
    sieve_fill(&search->sieve, search->broad_phase.items.at, search->balls.count, job->hosts);
    for (size_t first = 0, end = 0; first < job->hosts; first = end) {
        for (; end < job->hosts && end < first + HOSTS_AT_ONCE; end++)
            sieve_sift(&search->sieve, end, HOST_SIZE_RATIO * balls[end].radius < largest ? 0 : end + 1);
        sieve_take(&search->sieve, &search->candidates);
        pair_hosts(job, first, end);
    }
}

static void note_overlaps(void *context, int32_t ball, const int32_t *others, size_t count) {
    const TileSearch *job = context;
    const Ball *balls = job->search->balls.at;
    for (size_t i = 0; i < count; i++) {
        for (int side = 0; side < 2; side++) {
            Couple pair = side == 0 ? (Couple){ball, others[i]} : (Couple){others[i], ball};
            if ((size_t)pair.item < job->hosts && ball_hosts(&balls[pair.item], &balls[pair.other]))
                *array_push(&job->search->overlaps) = pair;
        }
    }
}

static void note_guests(void *context, int32_t host, const int32_t *others, size_t count) {
    Search *search = context;
    for (size_t i = 0; i < count; i++)
        if (ball_hosts(&search->balls.at[host], &search->balls.at[others[i]]))
            *array_push(&search->overlaps) = (Couple){host, others[i]};
}

/* Only boxes that do overlap are listed. A scattered tile relies on that, because its visitors include some
   that touch none of its parts, and which those are depends on the ranks. */
static void list_overlaps(TileSearch job, bool is_scattered) {
    Search *search = job.search;
    for (size_t i = 0; i < search->balls.count; i++)
        search->broad_phase.items.at[i].index = (int32_t)i;
    search->overlaps.count = 0;
    if (is_scattered)
        halving_run(search->broad_phase.items.at, search->balls.count, job.hosts, note_guests, search);
    else
        broad_phase_run(&search->broad_phase, note_overlaps, &job);
}

/* The overlaps come in any order, and a counting sort brings each host's together. */
static void pair_overlaps(const TileSearch *job) {
    Search *search = job->search;
    array_reset_zeroed(&search->host_start, job->hosts + 1);
    size_t *start = search->host_start.at;
    for (size_t i = 0; i < search->overlaps.count; i++)
        start[search->overlaps.at[i].item + 1]++;
    for (size_t host = 0; host < job->hosts; host++)
        start[host + 1] += start[host];
    array_resize(&search->candidates, search->overlaps.count);
    for (size_t i = 0; i < search->overlaps.count; i++)
        search->candidates.at[start[search->overlaps.at[i].item]++] = search->overlaps.at[i];
    pair_hosts(job, 0, job->hosts);
}

void list_tile_pairs(const TileSearch *job) {
    Search *search = job->search;
    copy_balls(job);
    copy_orbs(search);
    bool is_scattered = reach_is_scattered(search->domain, job->tile, job->reach);
    if (is_scattered || search->balls.count > SIEVE_CAPACITY) {
        list_overlaps(*job, is_scattered);
        pair_overlaps(job);
    } else {
        pair_by_sieve(job);
    }
}
