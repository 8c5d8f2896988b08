#include "contact/missed_contacts.h"

#include "contact/trapping.h"

/* In radii of the smaller body. */
#define MISSED_OVERLAP 1e-3 /* at which a pair outside the envelope counts as missed */
#define BEND_OVERLAP 0.02   /* the same, for a contact whose plane did not hold a body inside a curved wall */
/* By how much turning shapes may overlap beyond what their contacts foresee, after the first round. It
   doubles with each round up to BEND_OVERLAP, or else some pair of a large bed would always ask for one more.
 */
#define UNFORESEEN_OVERLAP 2.5e-4

/* A sphere's missed contact is one more error of the solve. It is not worth a round while it is below this
   share of the largest error that the solve has left anyway. */
#define SHARE_OF_ERROR 0.5

enum { STRAYED, MISSED, TURNED, SEARCHED, FINDINGS };
enum { FIRST_CUT_FEATURE = 8 };

static bool has_strayed(const Search *search, size_t index, double step) {
    return !body_sleeps(&search->domain->bodies.at[index]) &&
           !(search->detours.at[index] + search_turning_travel(search, index, step) <=
             search->motions.at[index].margin);
}

/* Only a named body's turning counts, so a particle within its margin needs no look at the body itself. */
static bool any_has_strayed(const Search *search, const Step *step) {
    const Domain *domain = search->domain;
    bool any = false;
    FOR_BUSY_BODIES (i, domain)
        if (i < domain->global_end || !(search->detours.at[i] <= search->motions.at[i].margin))
            any |= has_strayed(search, i, step->length);
    FOR_NAMED_BODIES (i, domain, step->scene->bodies.count)
        any |= (size_t)i >= domain->global_end && has_strayed(search, (size_t)i, step->length);
    return any;
}

/* What a round knows of all its pairs. */
typedef struct Round {
    int64_t number;
    double excused;    /* an overlap, by SHARE_OF_ERROR */
    double unforeseen; /* in radii, by UNFORESEEN_OVERLAP */
    double leniency;   /* in radii: by how much more than in the last round any shaped pair may overlap */
} Round;

static double unforeseen_in(int64_t round, double most) {
    return lesser(ldexp(UNFORESEEN_OVERLAP, (int)round - 1), most);
}

static Round round_of(const Step *step, double error) {
    return (Round){
        step->rounds, SHARE_OF_ERROR * error * step->length, unforeseen_in(step->rounds, BEND_OVERLAP),
        unforeseen_in(step->rounds, MISSED_OVERLAP) - unforeseen_in(step->rounds - 1, MISSED_OVERLAP)};
}

static double allowed_beside_sphere(double size, Round round, double least) {
    return greater(least * size, lesser(round.excused, DEFAULT_CONTACT_DRIFT * size));
}

static double allowed_overlap(const ShapedPair *pair, Round round, double least) {
    double size = pair_size(pair->host, pair->guest);
    return shape_is_cluster(pair->host.shape) || shape_is_cluster(pair->guest.shape)
               ? allowed_beside_sphere(size, round, least)
               : least * size;
}

PairCuts cuts_of(const Cuts *cuts, Collider host, Collider guest) {
    if (cuts->sorted == 0)
        return (PairCuts){0};
    CachedContact key = {.host = host.body->id, .guest = guest.body->id};
    size_t first = count_before(&key, cuts->all.at, cuts->sorted, sizeof(Cut), compare_cached_ids),
           end = first;
    while (end < cuts->sorted && cuts->all.at[end].key.host == key.host &&
           cuts->all.at[end].key.guest == key.guest)
        end++;
    return (PairCuts){cuts->all.at + first, end - first};
}

/* Planes add up over the rounds. Replacing one by the next would let the body out through the first again. */
static void add_cut(Cuts *cuts, const ShapedPair *pair, ContactPoint point, size_t number) {
    const Body *host = pair->host.body;
    point.held = true;
    *array_push(&cuts->all) =
        (Cut){{host->tile, (int32_t)number, host->id, pair->guest.body->id, {0, 0, 0}}, point};
}

static double end_gap(const ShapedPair *pair, const ContactPoint *point) {
    return point->gap + contact_opening(pair->host, pair->guest, point, pair->step);
}

/* The least gap that a pair's held planes let it end the step with. It is negative where they yield, or the
   solver has left an error, and that overlap is no fault of theirs. */
static double foreseen_by_cuts(const Cuts *cuts, const ShapedPair *pair, double foreseen) {
    PairCuts own = cuts_of(cuts, pair->host, pair->guest);
    for (size_t i = 0; i < own.count; i++)
        foreseen = lesser(foreseen, end_gap(pair, &own.at[i].point));
    return foreseen;
}

static bool leaves_bend(const Cuts *cuts, const ShapedPair *pair, const ContactPoint *point) {
    double allowed = BEND_OVERLAP * pair_size(pair->host, pair->guest), foreseen = lesser(point->gap, 0);
    return point->curved_wall && point->clearance < foreseen - allowed &&
           point->clearance < foreseen_by_cuts(cuts, pair, end_gap(pair, point)) - allowed;
}

static void add_sphere_cut(Cuts *cuts, const ShapedPair *pair, ContactPoint cut, Round round) {
    cut.feature = FIRST_CUT_FEATURE + (int32_t)round.number;
    add_cut(cuts, pair, cut, (size_t)cut.feature);
}

/* Of a sphere's straight path at the latest velocities. */
typedef struct StraightPath {
    double foreseen, clearance;
} StraightPath;

/* A body that lay still when its pair was given the closed form may have been set turning by the solve. */
static bool turns_into_sphere(Cuts *cuts, ContactPoints *found, const ShapedPair *pair, StraightPath path,
                              Round round) {
    double bend = sphere_pair_bend(pair->host, pair->guest, pair->step),
           allowed = allowed_overlap(pair, round, greater(round.unforeseen, MISSED_OVERLAP));
    if (bend < allowed || path.clearance - bend >= path.foreseen - allowed)
        return false;
    Separation start = shaped_nearness(*pair, vec3_all(0), INFINITY);
    double foreseen = foreseen_by_cuts(cuts, pair, lesser(path.foreseen, start.gap)), unused = -INFINITY;
    found->count = 0;
    if (!shaped_strikes(pair, 0, start, foreseen - allowed, found, &unused) || found->count == 0)
        return false;
    const ContactPoint *deepest = found->at;
    for (const ContactPoint *point = found->at + 1; point < found->at + found->count; point++)
        deepest = end_gap(pair, point) < end_gap(pair, deepest) ? point : deepest;
    add_sphere_cut(cuts, pair, *deepest, round);
    return true;
}

/* `held` are the pair's contacts that the solver had, in order of feature. */
static bool sphere_pair_was_missed(Cuts *cuts, ContactPoints *found, const ShapedPair *pair,
                                   const Contact *held, const Contact *held_end, Round round) {
    Collider host = pair->host, guest = pair->guest;
    double step = pair->step, allowed = allowed_overlap(pair, round, MISSED_OVERLAP);
    if (both_spheres(host, guest))
        return held == held_end && spheres_clearance(host, guest, step) < -allowed;
    ContactPoint points[MOST_SPHERE_POINTS];
    int count = sphere_pair_contacts(host, guest, step, points);
    StraightPath path = {0, INFINITY};
    for (const ContactPoint *point = points; point < points + count; point++) {
        while (held < held_end && held->feature < point->feature)
            held++;
        bool was_held = held < held_end && held->feature == point->feature;
        if (!was_held && point->clearance < -allowed)
            return true;
        if (was_held && leaves_bend(cuts, pair, point)) {
            add_sphere_cut(cuts, pair, sphere_pair_cut(host, guest, step), round);
            return true;
        }
        path.foreseen = was_held ? lesser(end_gap(pair, point), path.foreseen) : path.foreseen;
        path.clearance = lesser(point->clearance, path.clearance);
    }
    return turns_into_sphere(cuts, found, pair, path, round);
}

static bool shaped_pair_was_missed(Cuts *cuts, ShapedContacts *shaped, const ShapedPair *pair,
                                   ShapedRecord *record, Round round) {
    if (record->count == 0 && spheres_clearance(pair->host, pair->guest, pair->step) > 0)
        return false;
    double foreseen = lesser(record->start.gap, 0), allowed = allowed_overlap(pair, round, round.unforeseen),
           missed = allowed_overlap(pair, round, lesser(round.unforeseen, MISSED_OVERLAP));
    for (size_t i = record->first; i < record->first + record->count; i++) {
        const ContactPoint *point = &shaped->points.at[i];
        double gap = end_gap(pair, point);
        if (point->held)
            foreseen = lesser(foreseen, gap);
        else if (gap < -missed)
            return true;
    }
    foreseen = record->has_cuts ? foreseen_by_cuts(cuts, pair, foreseen) : foreseen;
    shaped->found.count = 0;
    if (!shaped_strikes(pair, record->sinkage, record->start, foreseen - allowed, &shaped->found,
                        &record->end_gap))
        return false;
    record->has_cuts = true;
    for (size_t i = 0, number = cuts_of(cuts, pair->host, pair->guest).count; i < shaped->found.count; i++)
        if (end_gap(pair, &shaped->found.at[i]) < MISSED_OVERLAP * record->size)
            add_cut(cuts, pair, shaped->found.at[i], number++);
    return true;
}

typedef struct Checker {
    const Search *search;
    ShapedContacts *shaped;
    Cuts *cuts;
    Round round;
    double step;
    size_t next_record;
    bool turned;
    const Contact *next, *last; /* of the tile in hand */
} Checker;

/* Pairs are taken in order, and a host's contacts lie together. */
static const Contact *find_held(Checker *self, Pair pair, const Contact **end) {
    while (self->next < self->last && self->next->host < pair.host)
        self->next++;
    const Contact *held = self->next;
    while (held < self->last && held->host == pair.host && held->guest != pair.guest)
        held++;
    for (*end = held; *end < self->last && (*end)->host == pair.host && (*end)->guest == pair.guest;)
        self->next = ++*end;
    return held;
}

/* If it stays out of touch, or moves much as it did when an earlier round found nothing amiss. */
static bool passes_unseen(const Checker *self, Pair pair, ShapedRecord *record) {
    const Excursions *excursions = &self->shaped->excursions;
    double swerve = excursions_swerve(excursions, pair),
           least_gap = record->start.gap - record->drift - excursions_detour(excursions, pair);
    record->end_gap = greater(record->end_gap - swerve, least_gap);
    return ((record->count == 0) & (least_gap > 0)) |
           (record->has_passed & (swerve < self->round.leniency * record->size));
}

static bool pair_was_missed(Checker *self, Suspect suspect) {
    Pair pair = self->search->pairs.at[suspect.pair];
    ShapedRecord *record = suspect.record;
    const Contact *held = NULL, *held_end = NULL;
    if (!record || self->search->controls->uses.welds)
        held = find_held(self, pair, &held_end);
    ShapedPair met = {search_collider(self->search, pair.host), search_collider(self->search, pair.guest),
                      self->step, &self->shaped->room};
    if (held != held_end && held->welded)
        return false;
    if (!record) {
        self->turned |= !both_spheres(met.host, met.guest) &&
                        sphere_pair_bend(met.host, met.guest, met.step) > 0 && shaped_is_too_fast(&met);
        return sphere_pair_was_missed(self->cuts, &self->shaped->found, &met, held, held_end, self->round);
    }
    bool missed = shaped_pair_was_missed(self->cuts, self->shaped, &met, record, self->round),
         is_too_fast = shaped_is_too_fast(&met);
    self->turned |= is_too_fast;
    record->has_passed = !missed && !is_too_fast;
    return missed;
}

static void list_suspects(Checker *self, Misses *misses, size_t tile) {
    const Search *search = self->search;
    size_t first = search->tile_start.at[tile], end = search->tile_start.at[tile + 1];
    array_reserve(&misses->suspects, end - first);
    Suspect *next = misses->suspects.at;
    for (size_t i = first; i < end; i++) {
        Pair pair = search->pairs.at[i];
        /* A pair with a known clearance has one point, and cannot turn. Nearly all are held or clear, but
         * which of the two cannot be foreseen. */
        int reasons = (misses->is_held.at[i] & (pair.clearance > -INFINITY)) +
                      (search_least_clearance(search, pair) > 0);
        if (reasons > 0)
            continue;
        ShapedRecord *record = shaped_record_of(self->shaped, &self->next_record, i);
        *next = (Suspect){i, record};
        next += !record || !passes_unseen(self, pair, record);
    }
    misses->suspects.count = (size_t)(next - misses->suspects.at);
}

/* Their paths are known exactly, so most need no look at their planes. */
static void acquit_clusters(const Checker *self, Misses *misses) {
    Clusters *clusters = &self->shaped->clusters;
    ShapedRecord *records = self->shaped->records.at;
    Suspect *kept = misses->suspects.at, *end = kept + misses->suspects.count;
    clusters_begin_tile(clusters);
    for (const Suspect *suspect = kept; suspect < end; suspect++)
        if (suspect->record && suspect->record->is_of_clusters)
            clusters_add_suspect(clusters, self->search, records, (size_t)(suspect->record - records));
    clusters_measure_suspects(clusters, records);
    const ClusterPair *measured = clusters->pairs.at;
    for (const Suspect *suspect = kept; suspect < end; suspect++) {
        ShapedRecord *record = suspect->record;
        *kept = *suspect;
        if (record && record->is_of_clusters) {
            double allowed = allowed_beside_sphere(record->size, self->round, self->round.unforeseen);
            record->has_passed = measured++->clearance >= lesser(record->start.gap, 0) - allowed;
            kept += !record->has_passed;
        } else {
            kept++;
        }
    }
    misses->suspects.count = (size_t)(kept - misses->suspects.at);
}

static bool tile_has_misses(Checker *self, const ContactTable *table, Misses *misses, size_t tile) {
    self->next = table->contacts.at + table->tile_start.at[tile];
    self->last = table->contacts.at + table->tile_start.at[tile + 1];
    list_suspects(self, misses, tile);
    if (self->shaped->clusters.bodies.count > 0)
        acquit_clusters(self, misses);
    bool missed = false;
    for (size_t i = 0; i < misses->suspects.count; i++)
        missed |= pair_was_missed(self, misses->suspects.at[i]);
    return missed;
}

EnvelopeCheck check_envelope(Search *search, ShapedContacts *shaped, Cuts *cuts, Misses *misses,
                             const ContactTable *table, double error, const Step *step) {
    Checker self = {search, shaped, cuts, round_of(step, error), .step = step->length};
    search_measure_detours(search, step->length);
    shaped_measure_excursions(shaped, search, step->length);
    int64_t counts[FINDINGS] = {[STRAYED] = any_has_strayed(search, step)};
    array_resize(&misses->in_tile, search->domain->tiles.count);
    for (size_t t = 0; t < misses->in_tile.count; t++) {
        counts[MISSED] += misses->in_tile.at[t] =
            tile_has_misses(&self, table, misses, t) || tile_has_trap(search, table, t, step);
        counts[SEARCHED] += search->tile_start.at[t] < search->tile_start.at[t + 1];
    }
    counts[TURNED] = self.turned;
    array_sort(&cuts->all, compare_cached_ids);
    cuts->sorted = cuts->all.count;
    Tally found[FINDINGS] = {0};
    for (int k = 0; k < FINDINGS; k++)
        tally_add(&found[k], (double)counts[k]);
    comm_tally(search->domain->comm, found, FINDINGS);
    misses->are_few = 2 * tally_sum(&found[MISSED]) < tally_sum(&found[SEARCHED]);
    return tally_sum(&found[STRAYED]) > 0  ? SEARCH_OUTRUN
           : tally_sum(&found[MISSED]) > 0 ? CONTACT_MISSED
           : tally_sum(&found[TURNED]) > 0 ? TURNED_TOO_FAR
                                           : ENVELOPE_HELD;
}
