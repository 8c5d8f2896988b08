#include "tiled/rigid_tiles.h"

#include "formats/fclib/rigid_bodies.h"
#include "tiled/assembly.h"
#include "tiled/colouring.h"

/* Within this, a body's levers are taken for a sphere's. */
#define ROUND_LEEWAY 1e-9

/* The part's bodies, and the contacts of the tile in hand. */
typedef struct Found {
    RigidBody *bodies;
    size_t body_count;
    ARRAY(RigidContact) contacts;
    Indices lanes; /* of those, in the share */
} Found;

static Vec3 mix(const double shares[2], const Vec3 tangential[2]) {
    return vec3_add_scaled(vec3_scale(shares[0], tangential[0]), shares[1], tangential[1]);
}

/* Turns the contact's tangents to those of the kernels, and its torques into their levers. */
static void align_contact(RigidContact *contact, StoredPlace *place) {
    Vec3 tangents[2];
    vec3_tangents(contact->axis[0], &tangents[0], &tangents[1]);
    for (int i = 0; i < 4; i++)
        place->tangents[i / 2][i % 2] = vec3_dot(tangents[i / 2], contact->axis[1 + i % 2]);
    memcpy(contact->axis + 1, tangents, sizeof tangents);
    for (int side = 0; side < 2; side++) {
        Vec3 *torque = contact->torque[side];
        Vec3 turned[] = {torque[0], mix(place->tangents[0], torque + 1), mix(place->tangents[1], torque + 1)};
        for (int row = 0; row < 3; row++)
            torque[row] = vec3_scale(1 / sqrt(SPHERE_RESPONSE), turned[row]);
    }
}

static bool is_as_for_sphere(const RigidContact *contact, int side) {
    bool round = true;
    for (int row = 0; row < 3; row++)
        round &= vec3_length(vec3_sub(contact->torque[side][row],
                                      vec3_cross(contact->axis[row], contact->axis[0]))) <= ROUND_LEEWAY;
    return round;
}

/* One more body, after the last, stands for all that is fixed. */
static void find_contacts(RigidTiles *self, const Share *share, Span lanes, Found *found) {
    found->contacts.count = found->lanes.count = 0;
    array_reserve(&found->contacts, lanes.end - lanes.first);
    for (size_t lane = lanes.first; lane < lanes.end; lane++) {
        RigidContact contact;
        self->places[lane].lane = -1;
        (void)rigid_contact_find(share->problem, found->bodies, share->own.at[lane], &contact);
        if (contact.body[0] == NO_BODY)
            continue;
        align_contact(&contact, &self->places[lane]);
        if (contact.body[1] == NO_BODY)
            contact.body[1] = (int32_t)found->body_count;
        *array_push(&found->contacts) = contact;
        *array_push(&found->lanes) = (int32_t)lane;
    }
}

/* A body is round in a tile if its contacts there are a sphere's. Those elsewhere may be on other ranks. */
static void judge_bodies(ContactSystem *system, const Found *found) {
    const RigidContact *end = found->contacts.at + found->contacts.count;
    for (const RigidContact *contact = found->contacts.at; contact < end; contact++)
        for (int side = 0; side < 2; side++)
            system->traits.at[contact->body[side]].kind = BATCH_ROUND;
    for (const RigidContact *contact = found->contacts.at; contact < end; contact++)
        for (int side = 0; side < 2; side++)
            if (!system->traits.at[contact->body[side]].fixed && !is_as_for_sphere(contact, side))
                system->traits.at[contact->body[side]].kind = BATCH_GENERAL;
}

static void put_contact(ContactSystem *system, const TileBlocks *tile, const Found *found,
                        const RigidContact *contact, Placing placing) {
    size_t lane = (size_t)placing.lane, block = lane / LANES, general = tile->first_block[BATCH_GENERAL];
    put_lane_vector(system->batches.at[block].normal, lane, contact->axis[0]);
    double diagonal[3] = {0};
    for (int side = 0; side < 2 && placing.slot[side]; side++) {
        system->batches.at[block].slot[side][lane % LANES] = placing.slot[side];
        for (int row = 0; row < 3; row++) {
            Twist lever = {contact->axis[row], vec3_scale(side ? -1 : 1, contact->torque[side][row])};
            diagonal[row] += found->bodies[contact->body[side]].inverse_mass * lever_coupling(lever, lever);
            if (block >= general)
                put_lane_vector(system->levers.at[tile->first_levers + block - general].arm[side][row], lane,
                                lever.angular);
        }
    }
    system->mobility.at[lane] = diagonal[0];
    system->tangent_mobility.at[lane] = (diagonal[1] + diagonal[2]) / 2;
}

static void add_tile(RigidTiles *self, const Found *found) {
    ContactSystem *system = &self->system;
    judge_bodies(system, found);
    array_resize(&system->placings, found->contacts.count);
    for (size_t i = 0; i < found->contacts.count; i++)
        system->placings.at[i] =
            (Placing){.slot = {found->contacts.at[i].body[0], found->contacts.at[i].body[1]}};
    const TileBlocks *tile = assemble_tile_layout(system, system->tiles.count);
    for (size_t i = 0; i < found->contacts.count; i++) {
        put_contact(system, tile, found, &found->contacts.at[i], system->placings.at[i]);
        self->places[found->lanes.at[i]].lane = system->placings.at[i].lane;
    }
}

/* A row for each body, with the other ranks whose contacts touch it as its columns. */
static Sparse find_sharers(const Share *share, size_t bodies) {
    Sparse sharers = {.rows = (int32_t)bodies, .columns = share->comm->size};
    for (int32_t contact = 0; contact < share->problem->contacts; contact++) {
        int rank = share_owner(share, contact).rank;
        for (int32_t row = 3 * contact; row < 3 * contact + 3 && rank != share->comm->rank; row++)
            FOR_ROW (entry, &share->problem->contact_rows, row)
                *array_push(&sharers.entries) = (Entry){entry->column / BODY_FREEDOMS, rank, 1};
    }
    sparse_compress(&sharers);
    return sharers;
}

/* On the way, a body goes by the number that its first freedom has in the file. */
static RemoteCopies trade_copies(const Share *share, const SlotOrigins *origins, size_t bodies) {
    const Indices *freedoms = &share->part.freedoms;
    Sparse sharers = find_sharers(share, bodies);
    Exchange exchange = EXCHANGE_OF(RemoteCopy);
    for (size_t slot = 1; slot < origins->count; slot++) {
        size_t body = (size_t)origins->at[slot].body;
        RemoteCopy copy = {freedoms->at[BODY_FREEDOMS * body], {share->comm->rank, (int32_t)slot}};
        FOR_ROW (sharer, &sharers, body)
            exchange_post(&exchange, sharer->column, &copy);
    }
    sparse_free(&sharers);
    Delivery delivery = exchange_deliver(share->comm, &exchange);
    RemoteCopies remote = {delivery.records, delivery.count};
    for (RemoteCopy *copy = remote.at; copy < remote.at + remote.count; copy++)
        copy->body = (int32_t)count_before(&copy->body, freedoms->at, freedoms->count, sizeof(int32_t),
                                           compare_numbers) /
                     BODY_FREEDOMS;
    return remote;
}

static void split_masses(ContactSystem *system, const Share *share, const Found *found) {
    RemoteCopies remote = trade_copies(share, &system->origins, found->body_count);
    copies_connect_stored(&system->copies, share->comm, &system->origins, system->tiles.count,
                          found->body_count, remote, &system->slots);
    free(remote.at);
    for (size_t slot = 1; slot < system->origins.count; slot++)
        system->slots.at[slot].inverse_mass *= found->bodies[system->origins.at[slot].body].inverse_mass;
}

void rigid_tiles_open(RigidTiles *self, const Share *share, const Kernels *kernels, FrictionLaw law) {
    if (self->places)
        return;
    self->places = memory_zeroed((size_t)share->count, sizeof(StoredPlace));
    ContactSystem *system = &self->system;
    *system = (ContactSystem){.comm = share->comm, .kernels = kernels, .law = law};
    Found found = {rigid_bodies_find(share->problem),
                   .body_count = (size_t)share->problem->freedoms / BODY_FREEDOMS};
    array_reset_zeroed(&system->traits, found.body_count + 1);
    system->traits.at[found.body_count].fixed = true;
    assemble_empty(system);
    /* A rank without tiles still has vectors, of no length. */
    assemble_spare_blocks(system, 0);
    for (size_t tile = 0; tile + 1 < share->tile_starts.count; tile++) {
        int32_t first = share->tile_starts.at[tile] - share->first,
                end = share->tile_starts.at[tile + 1] - share->first;
        if (first < 0 || first == end || end > share->count)
            continue;
        find_contacts(self, share, (Span){(size_t)first, (size_t)end}, &found);
        add_tile(self, &found);
    }
    split_masses(system, share, &found);
    system->joints.lanes = (Span){system->batches.count, system->batches.count};
    system->total_contacts = comm_sum(share->comm, (int64_t)system->lanes.count);
    assemble_weights(system);
    free_all(found.bodies, found.contacts.at, found.lanes.at);
}

void rigid_tiles_free(RigidTiles *self) {
    contact_system_free(&self->system);
    free(self->places);
}
