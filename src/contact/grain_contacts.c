#include "contact/grain_contacts.h"

#include "contact/envelope.h"
#include "contact/laws/registry.h"
#include "contact/leeway.h"

static inline bool is_of_pair(const CachedContact *cached, const CachedContact *end, int64_t host,
                              int64_t guest) {
    return cached < end && ((cached->host ^ host) | (cached->guest ^ guest)) == 0;
}

static inline bool is_history_of(const CachedContact *cached, const CachedContact *end, int64_t host,
                                 int64_t guest) {
    return cached < end && ((cached->host ^ host) | (cached->guest ^ guest) | (cached->feature >= 0)) == 0;
}

/* Whether there is one history and a point cannot be foreseen, so neither takes a branch. */
static inline CachedPair recall_grains(const CachedContact *next, const CachedContact *end, int64_t host,
                                       int64_t guest) {
    const CachedContact *histories = skip_to_pair(next, end, host, guest),
                        *points = histories + is_history_of(histories, end, host, guest);
    while (is_history_of(points, end, host, guest))
        points++;
    return (CachedPair){histories, points, points + is_of_pair(points, end, host, guest)};
}

static inline bool are_grains(const Search *search, Pair pair) {
    const Body *bodies = search->domain->bodies.at;
    return isfinite(pair.clearance) && !scene_entry_is_named(search->scene, bodies[pair.host].entry) &&
           !scene_entry_is_named(search->scene, bodies[pair.guest].entry);
}

static inline Collider grain_collider(const Search *search, int32_t index) {
    return (Collider){&search->domain->bodies.at[index], NULL, &search->motions.at[index].next};
}

/* Gives it its clearance too. */
static inline bool is_wanted(const Search *search, ChosenGrains *grains, Pair pair, double jolt,
                             double step) {
    Collider host = grain_collider(search, pair.host), guest = grain_collider(search, pair.guest);
    double clearance = search_least_clearance(search, pair);
    bool loaded = grains->memory.points < grains->memory.end,
         may_be_near = clearance < (SKIN + WIDEST) * host.body->radius;
    if (search->detours.at[pair.host] + search->detours.at[pair.guest] > 0 && !loaded && may_be_near)
        clearance = spheres_clearance(host, guest, step);
    grains->clearance = clearance;
    return loaded | (may_be_near & (clearance < envelope_of(host, guest, jolt, step)));
}

void choose_grains(const Selection *selection, size_t tile) {
    NarrowPhase *narrow = selection->narrow;
    /* A copy, whose members need not be read again after each store. */
    const Search search = *selection->search;
    const Body *bodies = search.domain->bodies.at;
    size_t first = search.tile_start.at[tile], end = search.tile_start.at[tile + 1];
    narrow->grains.count = narrow->others.count = narrow->added_grains = 0;
    array_reserve(&narrow->grains, end - first);
    ChosenGrains *kept = narrow->grains.at;
    const CachedContact *next = selection->next, *last = selection->end;
    bool has_pull = selection->step->controls->uses.pull, *is_held = narrow->misses.is_held.at;
    double jolt = selection->jolt, step = selection->step->length;
    for (size_t i = first; i < end; i++) {
        search_prefetch_guest(&search, i, true);
        Pair pair = search.pairs.at[i];
        if (has_pull || !are_grains(&search, pair)) {
            *array_push(&narrow->others) = (OtherPair){i, next};
            continue;
        }
        kept->pair = i;
        kept->memory = recall_grains(next, last, bodies[pair.host].id, bodies[pair.guest].id);
        next = kept->memory.end;
        kept += is_held[i] = is_wanted(&search, kept, pair, jolt, step);
    }
    narrow->grains.count = (size_t)(kept - narrow->grains.at);
}

static inline void gather_side(GrainPairs *batch, size_t i, int side, const Body *body) {
    batch->radius[side][i] = body->radius;
    batch->mass[side][i] = body->mass;
    batch->jolt[side][i] = body->jolt;
}

/* Stands in for a record that is not there. */
static const CachedContact no_record;

/* The spring's record has the lowest feature, and so comes first. */
static inline bool has_spring(CachedPair memory) {
    const CachedContact *first = memory.histories < memory.points ? memory.histories : &no_record;
    return (memory.points < memory.end) & (first->feature == spring_feature(0));
}

static inline void gather_heritage(GrainPairs *batch, size_t i, CachedPair memory) {
    const CachedContact *points[] = {&no_record, memory.points}, *springs[] = {&no_record, memory.histories};
    strip_set(&batch->impulse, i, points[memory.points < memory.end]->impulse);
    strip_set(&batch->spring, i, springs[has_spring(memory)]->impulse);
}

static void gather_grains(GrainPairs *batch, const ChosenGrains *chosen, const Search *search) {
    const Body *bodies = search->domain->bodies.at;
    for (size_t i = 0; i < batch->count; i++) {
        Pair pair = search->pairs.at[chosen[i].pair];
        const Body *host = &bodies[pair.host], *guest = &bodies[pair.guest];
        batch->laws[i] = controls_laws(search->controls, host->entry, guest->entry);
        strip_set(&batch->apart, i, vec3_sub(host->position, guest->position));
        strip_set(&batch->velocity, i, vec3_sub(host->velocity.linear, guest->velocity.linear));
        gather_side(batch, i, 0, host);
        gather_side(batch, i, 1, guest);
        if (!search->controls->uses.spring_history)
            continue;
        strip_set(&batch->spins, i, spins_of(host, guest));
        gather_heritage(batch, i, chosen[i].memory);
    }
}

static inline void meet_in_lane(GrainPairs *batch, size_t i, double step) {
    Vec3 velocity = strip_get(&batch->velocity, i);
    Approach approach =
        approach_sphere(batch->radius[1][i], (SpherePath){strip_get(&batch->apart, i),
                                                          vec3_scale(step, velocity), batch->radius[0][i]});
    strip_set(&batch->normal, i, approach.normal);
    batch->gap[i] = approach.gap;
    batch->rate[i] = vec3_dot(approach.normal, velocity);
    batch->size[i] = lesser(batch->radius[0][i], batch->radius[1][i]);
    batch->mobility[i] = masses_mobility(batch->mass[0][i], batch->mass[1][i]);
}

WIDE static void meet_grains(GrainPairs *batch, double step) {
    FOR_STRIP (i, batch->count)
        meet_in_lane(batch, i, step);
}

static inline void recall_in_lane(GrainPairs *batch, size_t i, const Step *step) {
    NewContact contact;
    contact.point.normal = strip_get(&batch->normal, i);
    spring_recall(&contact, (Heritage){strip_get(&batch->impulse, i), strip_get(&batch->spring, i)},
                  strip_get(&batch->spins, i), step);
    batch->load[i] = contact.load;
    strip_set(&batch->shear, i, contact.shear);
}

WIDE static void recall_springs(GrainPairs *batch, Step step) {
    FOR_STRIP (i, batch->count)
        recall_in_lane(batch, i, &step);
}

static inline void follow_in_lane(GrainPairs *batch, size_t i, const Step *step) {
    NewContact contact;
    contact.point.normal = strip_get(&batch->normal, i);
    contact.point.gap = batch->gap[i];
    contact.load = batch->load[i];
    contact.shear = strip_get(&batch->shear, i);
    springs_get(&batch->springs, i, &contact);
    spring_follow_overlap(&contact, strip_get(&batch->spins, i), batch->rate[i], batch->mobility[i], step);
    strip_set(&batch->later_shear, i, contact.shear);
}

WIDE static void follow_overlaps(GrainPairs *batch, Step step) {
    FOR_STRIP (i, batch->count)
        follow_in_lane(batch, i, &step);
}

static void make_batch(const Selection *selection) {
    NarrowPhase *narrow = selection->narrow;
    const Step *step = selection->step;
    if (!narrow->batch)
        narrow->batch = memory_aligned(sizeof *narrow->batch);
    GrainPairs *batch = narrow->batch;
    batch->count = strip_count(narrow->added_grains, narrow->grains.count);
    gather_grains(batch, narrow->grains.at + narrow->added_grains, selection->search);
    meet_grains(batch, step->length);
    if (step->controls->uses.spring_history)
        recall_springs(batch, *step);
    narrow->batch_has_law = step->controls->uses.spring_history && laws_apply_to_grains(batch, step);
    if (narrow->batch_has_law)
        follow_overlaps(batch, *step);
}

static inline void place_contact(NewContact *contact, const GrainPairs *batch, size_t i, double clearance) {
    Vec3 normal = strip_get(&batch->normal, i);
    spheres_point(&contact->point, batch->radius[0][i], batch->radius[1][i],
                  (Approach){normal, batch->gap[i], clearance});
    contact->size = batch->size[i];
    contact->pull = 0;
    contact->adheres = contact->is_welded = false;
    contact->is_uneven = masses_are_uneven(batch->mass[0][i], batch->mass[1][i]);
    contact->is_between_grains = true;
}

static inline void warm_contact(NewContact *contact, CachedPair memory, const Selection *selection) {
    const CachedContact *starts[] = {&no_record, memory.points};
    bool is_warm = (memory.points < memory.end) & selection->warm;
    contact->is_old = memory.histories < memory.end;
    contact->impulse = starts[is_warm]->impulse;
    /* A single point takes the whole torque, whatever its load. */
    const Vec3 *torque =
        selection->step->controls->uses.resistance && is_warm ? cached_history(memory, TORQUE_FEATURE) : NULL;
    contact->torque = torque ? *torque : vec3_all(0);
}

static inline void take_springs(NewContact *contact, const GrainPairs *batch, size_t i) {
    contact->load = batch->load[i];
    contact->shear = strip_get(&batch->later_shear, i);
    springs_get(&batch->springs, i, contact);
}

static inline void take_no_springs(NewContact *contact, const GrainPairs *batch, size_t i) {
    contact->load = batch->load[i];
    contact->shear = strip_get(&batch->shear, i);
    contact->give = contact->shear_give = contact->sunk = contact->slack = contact->liveliness = 0;
    contact->resolves_impact = contact->is_brief = false;
}

static void note_elasticity(const Selection *selection, size_t i) {
    Elasticity *own = contact_table_elasticity(selection->table, selection->table->contacts.count +
                                                                     selection->narrow->chosen.count - 1);
    own->stiffness = selection->narrow->batch->stiffness[i];
    own->pressure_before = selection->narrow->batch->pressure_before[i];
}

static inline bool has_history_of_law(CachedPair memory) {
    const CachedContact *own = memory.histories + has_spring(memory);
    return own < memory.points && own->feature != TORQUE_FEATURE;
}

/* For the last of the chosen contacts. */
static inline void give_springs(const Selection *selection, NewContact *contact, CachedPair memory,
                                size_t i) {
    const NarrowPhase *narrow = selection->narrow;
    if (narrow->batch_has_law && !narrow->batch->is_declined[i] && !has_history_of_law(memory)) {
        take_springs(contact, narrow->batch, i);
        if (selection->table->has_elasticity)
            note_elasticity(selection, i);
        return;
    }
    take_no_springs(contact, narrow->batch, i);
    if (selection->step->controls->uses.pair_laws)
        selection_apply_laws_to_grains(selection, contact, memory);
}

static inline void add_contact(const Selection *selection, const ChosenGrains *chosen, size_t i) {
    const GrainPairs *batch = selection->narrow->batch;
    const Step *step = selection->step;
    Pair pair = selection->search->pairs.at[chosen->pair];
    const Body *bodies = selection->search->domain->bodies.at;
    NewContact *contact = array_push(&selection->narrow->chosen);
    contact->host = pair.host;
    contact->guest = pair.guest;
    place_contact(contact, batch, i, chosen->clearance);
    warm_contact(contact, chosen->memory, selection);
    contact->leeway = step_gives_leeway(step) && !laws_yield(batch->laws[i])
                          ? leeway_between(&bodies[pair.host], &bodies[pair.guest], step)
                          : 0;
    contact->warmth = (chosen->memory.points == chosen->memory.end) *
                      warmth_of(batch->jolt[0][i], batch->jolt[1][i], chosen->clearance, step->length);
    give_springs(selection, contact, chosen->memory, i);
}

void add_grains_before(const Selection *selection, size_t pair) {
    NarrowPhase *narrow = selection->narrow;
    for (; narrow->added_grains < narrow->grains.count && narrow->grains.at[narrow->added_grains].pair < pair;
         narrow->added_grains++) {
        size_t lane = narrow->added_grains % STRIP_LENGTH;
        if (lane == 0)
            make_batch(selection);
        add_contact(selection, &narrow->grains.at[narrow->added_grains], lane);
    }
}
