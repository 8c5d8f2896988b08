#include "tiled/copies.h"

#include <assert.h>

typedef struct Copy {
    TileKey tile;
    Address slot;
    int32_t body;    /* on its owner */
    int32_t members; /* of its group, once that is known */
} Copy;

typedef struct Builder {
    Copies *copies;
    int rank;
    Domain *domain; /* null for a stored problem, whose bodies are given unit mass */
    const BodyTraits *traits;
    const SlotOrigins *origins;
    SlotRoom slots;
} Builder;

static Copy describe(const Builder *builder, size_t slot, int32_t body) {
    SlotOrigin origin = builder->origins->at[slot];
    Address address = {builder->rank, (int32_t)slot};
    return (Copy){builder->domain->tiles.at[origin.tile].key, address, body, 0};
}

/* The shares are equal; weighting them by each copy's contacts saved no sweeps. But the joints get half, or a
   wheel on many contacts would starve its axle. */
static inline void give_share(const Builder *builder, size_t slot, int64_t copy_count) {
    assert(slot > 0 && slot < builder->origins->count && copy_count > 0);
    SlotOrigin origin = builder->origins->at[slot];
    double parts = origin.role == COPY_PLAIN || copy_count == 1 ? (double)copy_count
                   : origin.role == COPY_OF_JOINTS              ? 2
                                                                : 2 * (double)(copy_count - 1);
    double inverse_mass = builder->domain ? parts * builder->traits[origin.body].inverse_mass : parts;
    SlotRoom room = builder->slots;
    if (room.single)
        room.single->at[slot] =
            (SingleSlot){.inverse_mass = (float)(room.mass_unit * inverse_mass), .share = (float)(1 / parts)};
    else
        room.exact->at[slot] = (Slot){.inverse_mass = inverse_mass, .share = 1 / parts};
}

/* Returns the first member's slot. The owner fetches a ghost's copies even if this rank has them all. */
static int32_t add_group(const Builder *builder, const Copy *members, int32_t count, bool ghost) {
    Copies *copies = builder->copies;
    int rank = builder->rank;
    bool shared = ghost;
    for (int32_t i = 0; i < count; i++)
        shared |= members[i].slot.rank != rank;

    Groups *groups = shared ? &copies->shared : count == 2 ? &copies->pairs : &copies->local;
    *array_push(groups) = count;
    for (int32_t i = 0; i < count; i++) {
        size_t slot = (size_t)members[i].slot.index;
        if (members[i].slot.rank == rank) {
            give_share(builder, slot, count);
            copies->tile_is_shared.at[builder->origins->at[slot].tile] |= shared;
        } else {
            slot = copies->first_fetched + copies->fetched.count;
            *array_push(&copies->fetched) = members[i].slot;
        }
        *array_push(groups) = (int32_t)slot;
    }
    return groups->at[groups->count - (size_t)count];
}

static Delivery report_ghost_copies(const Builder *builder, const Halo *halo) {
    Exchange exchange = EXCHANGE_OF(Copy);
    size_t owned_end = builder->domain->owned_end;
    for (size_t slot = 1; slot < builder->origins->count; slot++) {
        size_t body = (size_t)builder->origins->at[slot].body;
        if (body < owned_end)
            continue;
        Address owner = halo->origins[body - owned_end];
        Copy copy = describe(builder, slot, owner.index);
        exchange_post(&exchange, owner.rank, &copy);
    }
    return exchange_among(builder->domain->comm, &exchange, &builder->copies->peers);
}

/* Copies in one tile are on one rank, and the order of their slots does not depend on which. */
static bool comes_before(const Copy *a, const Copy *b) {
    int order = tile_compare(a->tile, b->tile);
    return order ? order < 0 : a->slot.index < b->slot.index;
}

static void sort_by_tile(Copy *members, size_t count) {
    for (size_t i = 1; i < count; i++) {
        Copy copy = members[i];
        size_t place = i;
        for (; place > 0 && comes_before(&copy, &members[place - 1]); place--)
            members[place] = members[place - 1];
        members[place] = copy;
    }
}

static void announce_group(Exchange *exchange, int own_rank, Copy *members, int32_t count) {
    members->members = count;
    for (int32_t i = 0; i < count; i++) {
        int rank = members[i].slot.rank;
        bool told = rank == own_rank;
        for (int32_t k = 0; k < i && !told; k++)
            told = members[k].slot.rank == rank;
        for (int32_t k = 0; k < count && !told; k++)
            exchange_post(exchange, rank, &members[k]);
    }
}

/* Chains each owned body's copies, from slot_of_body, in order. Remote ones are numbered after the slots. */
static int32_t *chain_copies(const Builder *builder, const Copy *remote, size_t remote_count) {
    size_t local_count = builder->origins->count;
    int32_t *next = memory_zeroed(local_count + remote_count, sizeof(int32_t));
    int32_t *head = builder->copies->slot_of_body.at;
    for (size_t i = local_count + remote_count; i-- > 1;) {
        size_t body = (size_t)(i < local_count ? builder->origins->at[i].body : remote[i - local_count].body);
        if (body >= builder->domain->global_end && body < builder->domain->owned_end) {
            next[i] = head[body];
            head[body] = (int32_t)i;
        }
    }
    return next;
}

/* Most bodies have one copy, which is here, but it cannot be foreseen which. So each gets that share first.
 */
static Indices list_split_bodies(const Builder *builder, const int32_t *next) {
    const int32_t *head = builder->copies->slot_of_body.at;
    size_t local_count = builder->origins->count;
    Indices split = {0};
    array_reserve(&split, builder->domain->owned_end + 1);
    for (size_t body = builder->domain->global_end; body < builder->domain->owned_end; body++) {
        bool is_remote = (size_t)head[body] >= local_count;
        if (head[body] != 0 && !is_remote)
            give_share(builder, (size_t)head[body], 1);
        split.at[split.count] = (int32_t)body;
        split.count += is_remote | (next[head[body]] != 0);
    }
    return split;
}

static void group_owned_bodies(const Builder *builder, Delivery reports, Exchange *announcements) {
    const Copy *remote = reports.records;
    int32_t *next = chain_copies(builder, remote, reports.count), *head = builder->copies->slot_of_body.at;
    size_t local_count = builder->origins->count;
    ARRAY(Copy) members = {0};
    Indices split = list_split_bodies(builder, next);
    for (size_t k = 0; k < split.count; k++) {
        size_t body = (size_t)split.at[k], i = (size_t)head[body];
        members.count = 0;
        bool any_reported = false;
        do {
            any_reported |= i >= local_count;
            *array_push(&members) =
                i < local_count ? describe(builder, i, (int32_t)body) : remote[i - local_count];
            i = (size_t)next[i];
        } while (i != 0);
        /* The others lie in the order of their tiles. An image's copies are reported even by this rank. */
        if (any_reported)
            sort_by_tile(members.at, members.count);
        head[body] = add_group(builder, members.at, (int32_t)members.count, false);
        announce_group(announcements, builder->rank, members.at, (int32_t)members.count);
    }
    free_all(members.at, split.at, next);
}

static void connect_movers(const Builder *builder) {
    Copies *copies = builder->copies;
    Domain *domain = builder->domain;
    for (size_t body = 0; body < domain->global_end; body++) {
        if (body_is_held(&domain->bodies.at[body]))
            continue;
        copies->slot_of_body.at[body] = (int32_t)(copies->first_mover + copies->movers.count);
        *array_push(&copies->movers) = (int32_t)body;
    }
    if (copies->movers.count == 0)
        return;
    int64_t *totals = memory_zeroed(copies->movers.count, sizeof(int64_t));
    for (size_t slot = 1; slot < builder->origins->count; slot++) {
        SlotOrigin origin = builder->origins->at[slot];
        if ((size_t)origin.body >= domain->global_end)
            continue;
        int32_t mover = copies->slot_of_body.at[origin.body] - (int32_t)copies->first_mover;
        *array_push(&copies->global_copies) = (GlobalCopy){(int32_t)slot, mover};
        totals[mover]++;
    }
    comm_sum_each(domain->comm, totals, copies->movers.count);
    for (size_t i = 0; i < copies->global_copies.count; i++) {
        GlobalCopy copy = copies->global_copies.at[i];
        give_share(builder, (size_t)copy.slot, totals[copy.mover]);
    }
    free(totals);
}

/* Those from `unset` on are zeroed. */
static void size_slots(SlotRoom room, size_t unset, size_t count) {
    if (room.single) {
        array_resize(room.single, unset);
        array_extend_zeroed(room.single, count);
    } else {
        array_resize(room.exact, unset);
        array_extend_zeroed(room.exact, count);
    }
}

static void begin_groups(const Builder *builder, size_t tiles) {
    Copies *copies = builder->copies;
    copies->fetched.count = copies->pairs.count = copies->local.count = copies->shared.count = 0;
    copies->movers.count = copies->global_copies.count = copies->peers.count = 0;
    array_reset_zeroed(&copies->tile_is_shared, tiles);
    size_slots(builder->slots, 0, 1);
    size_slots(builder->slots, builder->origins->count, builder->origins->count);
    copies->first_fetched = copies->first_mover = builder->origins->count;
}

static void connect_fetched(const Builder *builder, Communicator *comm) {
    Copies *copies = builder->copies;
    size_slots(builder->slots, builder->origins->count, copies->first_fetched + copies->fetched.count);
    /* Two ranks with copies of one body fetch from each other, even if they are not neighbours. */
    for (size_t i = 0; i < copies->fetched.count; i++)
        peers_add(&copies->peers, copies->fetched.at[i].rank);
    itinerary_plan(copies, builder->origins, builder->domain ? builder->domain->tiles.at : NULL);
    forest_connect(&copies->forest, comm, &copies->peers, copies->fetched.at, copies->fetched.count);
}

void copies_connect(Copies *copies, Domain *domain, const BodyTraits *traits, const Halo *halo,
                    const SlotOrigins *origins, SlotRoom slots) {
    Builder builder = {copies, domain->comm->rank, domain, traits, origins, slots};
    begin_groups(&builder, domain->tiles.count);
    array_reset_zeroed(&copies->slot_of_body, domain->owned_end);
    connect_movers(&builder);
    copies->first_fetched = copies->first_mover + copies->movers.count;

    for (size_t i = 0; i < halo->neighbours.peers.count; i++)
        peers_add(&copies->peers, halo->neighbours.peers.at[i].rank);
    Exchange announcements = EXCHANGE_OF(Copy);
    Delivery reports = report_ghost_copies(&builder, halo);
    group_owned_bodies(&builder, reports, &announcements);
    free(reports.records);
    Delivery groups = exchange_among(domain->comm, &announcements, &copies->peers);
    const Copy *members = groups.records;
    for (size_t i = 0; i < groups.count; i += (size_t)members[i].members) {
        assert(members[i].members > 0 && i + (size_t)members[i].members <= groups.count);
        add_group(&builder, &members[i], members[i].members, true);
    }
    free(groups.records);
    connect_fetched(&builder, domain->comm);
}

/* Chains each body's copies from `head`, by rank and then by slot. Remote ones are numbered after the slots.
 */
static int32_t *chain_stored_copies(const Builder *builder, RemoteCopies remote, int32_t *head) {
    size_t local_count = builder->origins->count, lower = 0;
    int32_t *next = memory_zeroed(local_count + remote.count, sizeof(int32_t));
    while (lower < remote.count && remote.at[lower].slot.rank < builder->rank)
        lower++;
    const Span runs[] = {{local_count + lower, local_count + remote.count},
                         {1, local_count},
                         {local_count, local_count + lower}};
    for (const Span *run = runs; run < runs + COUNT_OF(runs); run++) {
        for (size_t i = run->end; i-- > run->first;) {
            int32_t body = i < local_count ? builder->origins->at[i].body : remote.at[i - local_count].body;
            next[i] = head[body];
            head[body] = (int32_t)i;
        }
    }
    return next;
}

void copies_connect_stored(Copies *copies, Communicator *comm, const SlotOrigins *origins, size_t tiles,
                           size_t bodies, RemoteCopies remote, Slots *slots) {
    Builder builder = {copies, comm->rank, NULL, NULL, origins, {slots, NULL, 1}};
    begin_groups(&builder, tiles);
    int32_t *head = memory_zeroed(bodies, sizeof(int32_t)),
            *next = chain_stored_copies(&builder, remote, head);
    ARRAY(Copy) members = {0};
    for (size_t slot = 1; slot < origins->count; slot++) {
        /* Each body is taken once, at its last slot. */
        if (next[slot] != 0 && (size_t)next[slot] < origins->count)
            continue;
        members.count = 0;
        for (size_t i = (size_t)head[origins->at[slot].body]; i != 0; i = (size_t)next[i])
            *array_push(&members) = (Copy){.slot = i < origins->count ? (Address){comm->rank, (int32_t)i}
                                                                      : remote.at[i - origins->count].slot};
        if (members.count > 1)
            add_group(&builder, members.at, (int32_t)members.count, false);
        else
            give_share(&builder, slot, 1);
    }
    free_all(members.at, head, next);
    connect_fetched(&builder, comm);
}

void copies_free(Copies *copies) {
    forest_free(&copies->forest);
    free_all(copies->fetched.at, copies->local.at, copies->pairs.at, copies->shared.at,
             copies->tile_is_shared.at, copies->turns.at, copies->peers.at, copies->movers.at,
             copies->global_copies.at, copies->slot_of_body.at);
}

static void *fetched_slots(const Copies *copies, const Kernels *kernels, void *slots) {
    return (char *)slots + copies->first_fetched * kernels_slot_size(kernels);
}

void copies_average_begin(Copies *copies, const Kernels *kernels, void *slots) {
    if (copies->forest.comm)
        forest_broadcast_begin(&copies->forest, kernels_slot_size(kernels), slots);
}

void copies_average_swept(const Copies *copies, const Kernels *kernels, void *slots, size_t turn) {
    GroupMark from = turn > 0 ? copies->turns.at[turn - 1].swept : (GroupMark){0},
              to = copies->turns.at[turn].swept;
    if (to.pairs > from.pairs)
        kernels->average(copies->pairs.at + from.pairs, to.pairs - from.pairs, slots);
    if (to.local > from.local)
        kernels->average(copies->local.at + from.local, to.local - from.local, slots);
}

void copies_average_end(Copies *copies, const Kernels *kernels, void *slots) {
    if (copies->forest.comm)
        forest_broadcast_end(&copies->forest, kernels_slot_size(kernels),
                             fetched_slots(copies, kernels, slots));
    kernels->average(copies->shared.at, copies->shared.count, slots);
}

void copies_tally_movers(const Copies *copies, const Kernels *kernels, const void *slots, Tally *tallies) {
    for (size_t i = 0; i < copies->global_copies.count; i++) {
        Slot copy = slots_get(slots, kernels_are_single(kernels), (size_t)copies->global_copies.at[i].slot);
        Tally *twist = tallies + (size_t)copies->global_copies.at[i].mover * TWIST_TALLIES;
        for (int axis = 0; axis < 3; axis++) {
            tally_add(&twist[axis], copy.share * copy.linear[axis]);
            tally_add(&twist[3 + axis], copy.share * copy.rim[axis]);
        }
    }
}

void copies_put_means(const Copies *copies, const Kernels *kernels, const Tally *tallies, void *means) {
    bool single = kernels_are_single(kernels);
    for (size_t mover = 0; mover < copies->movers.count; mover++) {
        const Tally *twist = tallies + mover * TWIST_TALLIES;
        slots_set_velocity(means, single, mover,
                           (Twist){{tally_sum(&twist[0]), tally_sum(&twist[1]), tally_sum(&twist[2])},
                                   {tally_sum(&twist[3]), tally_sum(&twist[4]), tally_sum(&twist[5])}});
    }
}

void copies_settle_movers(const Copies *copies, const Kernels *kernels, const Tally *tallies, void *slots) {
    bool single = kernels_are_single(kernels);
    copies_put_means(copies, kernels, tallies,
                     (char *)slots + copies->first_mover * kernels_slot_size(kernels));
    for (size_t i = 0; i < copies->global_copies.count; i++) {
        GlobalCopy copy = copies->global_copies.at[i];
        Slot mean = slots_get(slots, single, copies->first_mover + (size_t)copy.mover);
        slots_set_velocity(slots, single, (size_t)copy.slot, slot_velocity(&mean));
    }
}
