/* Most pairs are settled by their orbs alone. */
#include "contact/ball_pairs.h"

#include "collision/halving.h"
#include "contact/envelope.h"
#include "contact/wall_pairs.h"
#include "parallel/neighbours.h"

/* The end of the pairs, and of the ids of their guests since `first_id`. There is room for all. */
typedef struct PairWriter {
    Pair *pair;
    int64_t *id, *first_id;
} PairWriter;

/* The pairs come in order of their hosts, and each host's are kept in order of the guests' ids. */
static inline void insert_pair(PairWriter *writer, Pair pair, int64_t guest_id) {
    Pair *place = writer->pair++;
    int64_t *id = writer->id++;
    for (; id > writer->first_id && ((place[-1].host == pair.host) & (id[-1] > guest_id)); place--, id--) {
        *place = place[-1];
        *id = id[-1];
    }
    *place = pair;
    *id = guest_id;
}

/* Up to those of that host. Returns the next. */
static inline const Pair *insert_wall_pairs(PairWriter *writer, const Search *search, const Pair *next,
                                            int32_t host) {
    for (; next->host <= host; next++)
        insert_pair(writer, (Pair){search->balls.at[next->host].index, next->guest, next->clearance, 0},
                    search->domain->bodies.at[next->guest].id);
    return next;
}

/* As envelope_of. */
static inline float envelope_in_units(const Ball *host, const Ball *guest, OrbPass pass, double per_unit) {
    float jolted = host->jolted > guest->jolted ? host->jolted : guest->jolted;
    return (float)envelope_at(per_unit * lesser(host->radius, guest->radius),
                              jolted + (float)TRAVEL_SHARE * pass.travel);
}

/* The candidates are those of the hosts since the last call and before `end`, in that order, as places among
 * the balls. */
static void pair_hosts(const TileSearch *job, size_t end) {
    Search *search = job->search;
    array_reserve(&search->near_orbs, search->candidates.count);
    size_t count = orbs_keep_near(search->orbs.at, search->candidates.at, search->candidates.count,
                                  search->near_orbs.at);
    array_reserve(&search->pairs, search->pairs.count + count + search->wall_pairs.count);
    array_reserve(&search->guest_ids, count + search->wall_pairs.count);
    PairWriter writer = {search->pairs.at + search->pairs.count, search->guest_ids.at, search->guest_ids.at};
    const Ball *balls = search->balls.at;
    double per_unit = search->frame.per_unit;
    const Pair *walled = search->wall_pairs.at + search->paired_walls;
    for (const NearOrbs *near = search->near_orbs.at, *last = near + count; near < last; near++) {
        const Ball *host = &balls[near->couple.item], *guest = &balls[near->couple.other];
        walled = insert_wall_pairs(&writer, search, walled, near->couple.item);
        if (!ball_hosts(host, guest))
            continue;
        Pair pair = {host->index, guest->index, near->pass.clearance,
                     envelope_in_units(host, guest, near->pass, per_unit)};
        if (!(host->is_common & guest->is_common)) {
            if (!balls_are_paired(job, host, guest))
                continue;
            pair.clearance = host->is_sphere && guest->is_sphere ? pair.clearance : -INFINITY;
            pair.envelope = host->is_grain && guest->is_grain ? pair.envelope : 0;
        }
        insert_pair(&writer, pair, guest->id);
    }
    search->paired_walls =
        (size_t)(insert_wall_pairs(&writer, search, walled, (int32_t)end - 1) - search->wall_pairs.at);
    search->pairs.count = (size_t)(writer.pair - search->pairs.at);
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
        pair_hosts(job, end);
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
    pair_hosts(job, job->hosts);
}

void list_tile_pairs(const TileSearch *job) {
    Search *search = job->search;
    copy_balls(job);
    list_wall_pairs(job);
    search->paired_walls = 0;
    bool is_scattered = reach_is_scattered(search->domain, job->tile, job->reach);
    if (is_scattered || search->balls.count > SIEVE_CAPACITY) {
        list_overlaps(*job, is_scattered);
        pair_overlaps(job);
    } else {
        pair_by_sieve(job);
    }
}
