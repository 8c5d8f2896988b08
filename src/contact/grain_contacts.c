#include "contact/grain_contacts.h"

#include "contact/envelope.h"
#include "contact/laws/registry.h"
#include "contact/leeway.h"

/* Stands in for a record that is not there. */
static const CachedContact no_record;
static const CachedPair no_memory = {&no_record, &no_record, &no_record};

/* Without a branch on where a pair's records end, which could not be foreseen. */
static void list_remembered(NarrowPhase *narrow, const CachedContact *first, const CachedContact *end) {
    array_reserve(&narrow->remembered, (size_t)(end - first) + 2);
    RememberedPair *pair = narrow->remembered.at;
    pair->memory.histories = first;
    size_t histories = 0;
    for (const CachedContact *record = first; record < end; record++) {
        const CachedContact *next = record + 1;
        size_t is_last = next == end || ((next->host ^ record->host) | (next->guest ^ record->guest)) != 0;
        histories += record->feature < 0;
        pair->host = record->host;
        pair->guest = record->guest;
        pair->memory.points = first + histories;
        pair->memory.end = pair[1].memory.histories = next;
        pair += is_last;
        histories += ((size_t)(next - first) - histories) & -is_last;
    }
    *pair = (RememberedPair){INT64_MAX, INT64_MAX, no_memory};
}

/* For pairs that are taken in order. Whether one is remembered cannot be foreseen either. */
static inline const CachedPair *recall_pair(const RememberedPair **next, int64_t host, int64_t guest) {
    const RememberedPair *own = *next;
    while (own->host < host + (own->guest < guest))
        own++;
    bool is_known = ((own->host ^ host) | (own->guest ^ guest)) == 0;
    const CachedPair *memories[] = {&no_memory, &own->memory};
    *next = own + is_known;
    return memories[is_known];
}

/* At the latest velocities, which in a later round are no longer those of the search. */
static bool is_in_envelope(const Selection *selection, Pair pair, double *clearance) {
    const Search *search = selection->search;
    Collider host = {&search->domain->bodies.at[pair.host], NULL, &search->motions.at[pair.host].next},
             guest = {&search->domain->bodies.at[pair.guest], NULL, &search->motions.at[pair.guest].next};
    double envelope = envelope_of(host, guest, selection->jolt, selection->step->length);
    if (search_least_clearance(search, pair) >= envelope)
        return false;
    *clearance = spheres_clearance(host, guest, selection->step->length);
    return *clearance < envelope;
}

void choose_grains(const Selection *selection, size_t tile) {
    NarrowPhase *narrow = selection->narrow;
    const Domain *domain = selection->search->domain;
    size_t first = selection->search->tile_start.at[tile], end = selection->search->tile_start.at[tile + 1];
    narrow->grains.count = narrow->others.count = narrow->added_grains = 0;
    if (first == end)
        return;
    CachedRun cached = cached_in_tile(&domain->cache, domain->tiles.at[tile].key);
    list_remembered(narrow, domain->cache.at + cached.first, domain->cache.at + cached.end);
    array_reserve(&narrow->grains, end - first);
    ChosenGrains *kept = narrow->grains.at;
    const RememberedPair *next = narrow->remembered.at;
    bool *is_held = narrow->misses.is_held.at;
    const Pair *pairs = selection->search->pairs.at;
    const Body *bodies = domain->bodies.at;
    const double unit = selection->search->unit;
    const bool has_pull = selection->step->controls->uses.pull, is_first_round = selection->step->rounds == 0;
    for (size_t i = first; i < end; i++) {
        if (i + 2 * (size_t)LOOK_AHEAD < end)
            prefetch_line(&bodies[pairs[i + 2 * (size_t)LOOK_AHEAD].guest].id);
        Pair pair = pairs[i];
        const CachedPair *memory = recall_pair(&next, bodies[pair.host].id, bodies[pair.guest].id);
        if (has_pull || !pair_is_of_grains(pair)) {
            *array_push(&narrow->others) = (OtherPair){i, memory, 0, NULL};
            continue;
        }
        *kept = (ChosenGrains){i, memory, unit * (double)pair.clearance};
        bool is_near = is_first_round ? pair.clearance < pair.envelope
                                      : is_in_envelope(selection, pair, &kept->clearance);
        kept += is_held[i] = (memory->points < memory->end) | is_near;
    }
    narrow->grains.count = (size_t)(kept - narrow->grains.at);
}

static inline void gather_side(GrainPairs *batch, size_t i, int side, const Body *body) {
    batch->radius[side][i] = body->radius;
    batch->mass[side][i] = body->mass;
    batch->jolt[side][i] = body->jolt;
}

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

/* `left` counts the later batches too. */
static void gather_grains(GrainPairs *restrict batch, const ChosenGrains *chosen, size_t left,
                          const Search *search) {
    const Body *bodies = search->domain->bodies.at;
    for (size_t i = 0; i < batch->count; i++) {
        if (i + LOOK_AHEAD < left)
            prefetch_body(&bodies[search->pairs.at[chosen[i + LOOK_AHEAD].pair].guest]);
        Pair pair = search->pairs.at[chosen[i].pair];
        const Body *host = &bodies[pair.host], *guest = &bodies[pair.guest];
        strip_set(&batch->apart, i, vec3_sub(host->position, guest->position));
        strip_set(&batch->velocity, i, vec3_sub(host->velocity.linear, guest->velocity.linear));
        gather_side(batch, i, 0, host);
        gather_side(batch, i, 1, guest);
        batch->laws[i] = controls_laws(search->controls, host->entry, guest->entry);
        if (!search->controls->uses.spring_history)
            continue;
        strip_set(&batch->spins, i, spins_of(host, guest));
        gather_heritage(batch, i, *chosen[i].memory);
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

static void make_batch(const Selection *selection, size_t first) {
    NarrowPhase *narrow = selection->narrow;
    const Step *step = selection->step;
    GrainPairs *batch = narrow->batch;
    batch->count = strip_count(first, narrow->grains.count);
    gather_grains(batch, narrow->grains.at + first, narrow->grains.count - first, selection->search);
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

/* What adding a contact asks of the step, in a copy that need not be read again after each store. */
typedef struct Adding {
    const Pair *pairs;
    const Body *bodies;
    const GrainPairs *batch;
    double step;
    bool is_warm, has_torques, gives_leeway, has_laws, has_elasticity;
} Adding;

static inline void warm_contact(NewContact *contact, CachedPair memory, const Adding *job) {
    const CachedContact *starts[] = {&no_record, memory.points};
    bool is_warm = (memory.points < memory.end) & job->is_warm;
    contact->is_old = memory.histories < memory.end;
    contact->impulse = starts[is_warm]->impulse;
    /* A single point takes the whole torque, whatever its load. */
    const Vec3 *torque = job->has_torques && is_warm ? cached_history(memory, TORQUE_FEATURE) : NULL;
    contact->torque = torque ? *torque : vec3_all(0);
}

/* For the last of the chosen contacts. */
static inline void give_springs(const Selection *selection, const Adding *job, NewContact *contact,
                                CachedPair memory, size_t i) {
    if (selection->narrow->batch_has_law && !job->batch->is_declined[i] && !has_history_of_law(memory)) {
        take_springs(contact, job->batch, i);
        if (job->has_elasticity)
            note_elasticity(selection, i);
        return;
    }
    take_no_springs(contact, job->batch, i);
    if (job->has_laws)
        selection_apply_laws_to_grains(selection, contact, memory);
}

static inline void add_contact(const Selection *selection, const Adding *job, const ChosenGrains *chosen,
                               size_t i) {
    const GrainPairs *batch = job->batch;
    Pair pair = job->pairs[chosen->pair];
    CachedPair memory = *chosen->memory;
    NewContact *contact = &selection->narrow->chosen.at[selection->narrow->chosen.count++];
    contact->host = pair.host;
    contact->guest = pair.guest;
    place_contact(contact, batch, i, chosen->clearance);
    warm_contact(contact, memory, job);
    contact->leeway = job->gives_leeway && !laws_yield(batch->laws[i])
                          ? leeway_between(&job->bodies[pair.host], &job->bodies[pair.guest], selection->step)
                          : 0;
    contact->warmth = (memory.points == memory.end) *
                      warmth_of(batch->jolt[0][i], batch->jolt[1][i], chosen->clearance, job->step);
    give_springs(selection, job, contact, memory, i);
}

void add_grains_before(const Selection *selection, size_t pair) {
    NarrowPhase *narrow = selection->narrow;
    const ChosenGrains *grains = narrow->grains.at;
    size_t added = narrow->added_grains, count = narrow->grains.count;
    if (added == count || grains[added].pair >= pair)
        return;
    if (!narrow->batch)
        narrow->batch = memory_aligned(sizeof *narrow->batch);
    array_reserve(&narrow->chosen, narrow->chosen.count + count - added);
    const Step *step = selection->step;
    const Adding job = {selection->search->pairs.at,
                        selection->search->domain->bodies.at,
                        narrow->batch,
                        step->length,
                        selection->warm,
                        step->controls->uses.resistance,
                        step_gives_leeway(step),
                        step->controls->uses.pair_laws,
                        selection->table->has_elasticity};
    for (; added < count && grains[added].pair < pair; added++) {
        if (added % STRIP_LENGTH == 0)
            make_batch(selection, added);
        add_contact(selection, &job, &grains[added], added % STRIP_LENGTH);
    }
    narrow->added_grains = added;
}
