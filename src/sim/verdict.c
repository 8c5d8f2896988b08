/* Checks, with the solved velocities, that the solver was given every contact that matters. Lengths are in
   radii of the smaller body. */
#include "sim/stages.h"

#define MISSED_OVERLAP 1e-3 /* at which a pair outside the envelope counts as missed */
#define BEND_OVERLAP 0.02   /* the same, for a contact whose plane did not hold a body inside a curved wall */
#define LARGEST_SAG 0.5     /* of a turning body's arc from the straight path that the search assumes */

static bool has_strayed(const Simulation *simulation, size_t index) {
    const Motion *motion = &simulation->search.motions.at[index];
    double step = simulation->scene->time.step;
    double detour = vec3_length(vec3_sub(vec3_scale(step, motion->next.linear), motion->planned));
    return !(detour + turning_travel(search_collider(&simulation->search, (int32_t)index), step) <=
             motion->margin);
}

/* Planes add up over the rounds. Replacing one by the next would let the body out through the first again. */
static void add_cut(Simulation *simulation, Collider host, Collider guest) {
    ContactPoint point = narrow_phase_cut(host, guest, simulation->scene->time.step);
    point.feature = MAX_CONTACT_POINTS + (int32_t)simulation->report.rounds;
    *array_push(&simulation->cuts) =
        (Cut){{host.body->tile, point.feature, host.body->id, guest.body->id, {0, 0, 0}}, point};
}

static bool pair_turns_too_far(const Simulation *simulation, Pair pair) {
    Collider both[] = {search_collider(&simulation->search, pair.host),
                       search_collider(&simulation->search, pair.guest)};
    if (both_spheres(both[0], both[1]))
        return false;
    double sag = 0;
    for (int side = 0; side < 2; side++) {
        double travel = turning_travel(both[side], simulation->scene->time.step);
        sag += travel * travel / (2 * both[side].body->radius);
    }
    return sag > LARGEST_SAG * pair_size(both[0], both[1]);
}

/* `held` are the pair's contacts that the solver had, in order of feature. */
static bool pair_was_missed(Simulation *simulation, Pair pair, const Contact *held, const Contact *held_end) {
    Collider host = search_collider(&simulation->search, pair.host),
             guest = search_collider(&simulation->search, pair.guest);
    double step = simulation->scene->time.step, size = pair_size(host, guest);
    if (both_spheres(host, guest))
        return held == held_end && spheres_clearance(host, guest, step) < -MISSED_OVERLAP * size;
    ContactPoint points[MAX_CONTACT_POINTS];
    int count = narrow_phase(host, guest, step, points);
    for (const ContactPoint *point = points; point < points + count; point++) {
        while (held < held_end && held->feature < point->feature)
            held++;
        bool was_held = held < held_end && held->feature == point->feature;
        if (!was_held && point->clearance < -MISSED_OVERLAP * size)
            return true;
        if (was_held && point->curved_wall &&
            point->clearance < lesser(point->gap, 0) - BEND_OVERLAP * size) {
            add_cut(simulation, host, guest);
            return true;
        }
    }
    return false;
}

static void check_supported(const Simulation *simulation, Pair pair, Error *error) {
    const Scene *scene = simulation->scene;
    Collider host = search_collider(&simulation->search, pair.host),
             guest = search_collider(&simulation->search, pair.guest);
    if (!narrow_phase_supports(host.shape, guest.shape) &&
        shapes_clearance(host, guest, scene->time.step) <= 0)
        (void)fail(
            error, scene->path,
            "%s and %s come within reach at time %g, but contact between a %s and a %s is not built yet; "
            "keep them apart",
            scene_label(scene, host.body).text, scene_label(scene, guest.body).text,
            simulation_time(simulation), shape_names[host.shape->type], shape_names[guest.shape->type]);
}

bool judge_envelope(Simulation *simulation, Verdict *verdict, Error *error) {
    enum { STRAYED, MISSED, TURNED, UNSUPPORTED, COUNT };
    int64_t counts[COUNT] = {0};
    Error unsupported = {0};
    for (size_t i = 0; i < simulation->domain.owned_end; i++)
        counts[STRAYED] += has_strayed(simulation, i);
    const Contact *next = simulation->system.contacts.at, *last = next + simulation->system.contacts.count;
    for (size_t i = 0; i < simulation->search.pairs.count; i++) {
        Pair pair = simulation->search.pairs.at[i];
        const Contact *held = next;
        while (next < last && next->host == pair.host && next->guest == pair.guest)
            next++;
        counts[MISSED] += pair_was_missed(simulation, pair, held, next);
        counts[TURNED] += pair_turns_too_far(simulation, pair);
        if (held == next)
            check_supported(simulation, pair, &unsupported);
    }
    array_sort(&simulation->cuts, compare_load_ids);
    counts[UNSUPPORTED] = unsupported.status != TALUS_OK;
    team_sum_each(simulation->team, counts, COUNT);
    *verdict = counts[STRAYED]  ? SEARCH_OUTRUN
               : counts[MISSED] ? CONTACT_MISSED
               : counts[TURNED] ? TURNED_TOO_FAR
                                : ENVELOPE_HELD;
    if (!counts[UNSUPPORTED])
        return true;
    *error = unsupported;
    return team_agree(simulation->team, error);
}
