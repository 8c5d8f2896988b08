/* Writes contacts into the lanes of batches, and reads the results back. */
#include "mechanics/rigid_motion.h"
#include "problem/colouring.h"

void contact_system_begin(ContactSystem *system) {
    system->tiles.count = system->spans.count = system->contacts.count = 0;
    system->batches.count = system->alike.count = system->levers.count = 0;
    system->friction.count = system->mobility.count = system->tangent_mobility.count = 0;
    system->offset.count = system->impulse.count = 0;
    array_reset_zeroed(&system->origins, 1);
    array_reset_zeroed(&system->latest_slot, system->domain->bodies.count);
}

/* Makes room, with every lane spare. */
static void add_blocks(ContactSystem *system, size_t end, size_t general_blocks) {
    size_t first = system->batches.count, first_levers = system->levers.count;
    array_resize(&system->batches, end);
    memset(system->batches.at + first, 0, (end - first) * sizeof(Batch));
    array_resize(&system->levers, first_levers + general_blocks);
    memset(system->levers.at + first_levers, 0, general_blocks * sizeof(Levers));
    doubles_extend(&system->friction, end * LANES, 0);
    doubles_extend(&system->mobility, end * LANES, 1);
    doubles_extend(&system->tangent_mobility, end * LANES, 1);
    doubles_extend(&system->offset, end * LANES * (size_t)law_rows(system->law), 0);
    doubles_extend(&system->impulse, end * LANES * (size_t)law_rows(system->law), 0);
}

static void put_vector(double rows[3][LANES], size_t lane, Vec3 vector) {
    rows[0][lane % LANES] = vector.x;
    rows[1][lane % LANES] = vector.y;
    rows[2][lane % LANES] = vector.z;
}

/* Returns the body's part of the three diagonal entries of N. */
static Vec3 put_levers(Levers *levers, size_t lane, int side, const Body *body, const Shape *shape, Vec3 arm,
                       const Vec3 axis[3]) {
    Symmetric3 inverse_inertia = body_unit_inverse_inertia(body, shape);
    double diagonal[3];
    for (int row = 0; row < 3; row++) {
        Vec3 lever = vec3_scale(1 / body->radius, vec3_cross(arm, axis[row]));
        Vec3 response = symmetric_times(inverse_inertia, lever);
        put_vector(levers->arm[side][row], lane, lever);
        put_vector(levers->response[side][row], lane, response);
        diagonal[row] = (1 + vec3_dot(lever, response)) / body->mass;
    }
    return (Vec3){diagonal[0], diagonal[1], diagonal[2]};
}

static void put_mobility(ContactSystem *system, const NewContact *contact, size_t lane, Levers *levers,
                         const Vec3 axis[3]) {
    Vec3 diagonal = {0};
    for (int side = 0; side < 2; side++) {
        const Body *body = &system->domain->bodies.at[side == 0 ? contact->host : contact->guest];
        if (body_is_fixed(body))
            continue;
        if (levers)
            diagonal = vec3_add(diagonal,
                                put_levers(levers, lane, side, body, scene_shape(system->scene, body->entry),
                                           side == 0 ? contact->point.arm_a : contact->point.arm_b, axis));
        else
            diagonal = vec3_add_scaled(diagonal, 1 / body->mass,
                                       (Vec3){1, 1 + SPHERE_RESPONSE, 1 + SPHERE_RESPONSE});
    }
    system->mobility.at[lane] = diagonal.x;
    system->tangent_mobility.at[lane] = (diagonal.y + diagonal.z) / 2;
}

static void put_contact(ContactSystem *system, const NewContact *contact, size_t lane, Levers *levers) {
    const Body *host = &system->domain->bodies.at[contact->host],
               *guest = &system->domain->bodies.at[contact->guest];
    const ContactPoint *point = &contact->point;
    Vec3 axis[3] = {point->normal};
    vec3_tangents(axis[0], &axis[1], &axis[2]);
    put_vector(system->batches.at[lane / LANES].normal, lane, axis[0]);
    put_mobility(system, contact, lane, levers, axis);
    system->friction.at[lane] = scene_friction(system->scene, host->entry, guest->entry);

    Vec3 velocity =
        vec3_sub(velocity_at(&host->velocity, point->arm_a), velocity_at(&guest->velocity, point->arm_b));
    int rows = law_rows(system->law);
    size_t index = vector_index(lane, rows);
    for (int row = 0; row < rows; row++) {
        system->offset.at[index + (size_t)row * LANES] = vec3_dot(axis[row], velocity);
        system->impulse.at[index + (size_t)row * LANES] = vec3_dot(axis[row], contact->impulse);
    }
    /* A gap may close, but an overlap is not pushed open here: that would throw the bodies apart. */
    system->offset.at[index] += greater(point->gap, 0) / system->scene->time.step;
}

void contact_system_add_tile(ContactSystem *system, const NewContact *contacts, size_t count) {
    TileBlocks tile = {.first_levers = system->levers.count,
                       .first_slot = system->origins.count,
                       .first_contact = system->contacts.count};
    size_t sizes[ALL_COLOURS] = {0}, next_lane[ALL_COLOURS];
    colour_tile(system, contacts, count, sizes);
    Span span = {system->batches.count, system->batches.count};
    for (int colour = 0; colour < ALL_COLOURS; colour++) {
        if (colour == COLOURS)
            tile.first_general = span.end;
        next_lane[colour] = span.end * LANES;
        for (size_t left = (sizes[colour] + LANES - 1) / LANES; left > 0; left--, span.end++)
            *array_push(&system->alike) = (uint8_t)(left < BLOCKS_AT_ONCE ? left : BLOCKS_AT_ONCE);
    }
    add_blocks(system, span.end, span.end - tile.first_general);

    for (size_t i = 0; i < count; i++) {
        const NewContact *contact = &contacts[i];
        Placing placing = system->placings.at[i];
        size_t lane = next_lane[placing.colour]++, block = lane / LANES;
        for (int side = 0; side < 2; side++)
            system->batches.at[block].slot[side][lane % LANES] = placing.slot[side];
        bool round = block < tile.first_general;
        put_contact(system, contact, lane,
                    round ? NULL : &system->levers.at[tile.first_levers + block - tile.first_general]);
        *array_push(&system->contacts) = (Contact){contact->host, contact->guest, contact->point.feature,
                                                   (int32_t)lane, contact->point.gap};
    }
    tile.end_slot = system->origins.count;
    tile.end_contact = system->contacts.count;
    *array_push(&system->tiles) = tile;
    *array_push(&system->spans) = span;
}

void contact_system_end(ContactSystem *system, const Halo *halo) {
    add_blocks(system, system->batches.count, 0);
    copies_connect(&system->copies, system->domain, halo, &system->origins, &system->slots);
    system->earlier_slots.count = 0;
    array_resize(&system->earlier_slots, system->slots.count);
    system->earlier_slots.at[0] = (Slot){0};
    system->total_contacts = team_sum(system->domain->team, (int64_t)system->contacts.count);
}

Twist contact_system_response(const ContactSystem *system, size_t body) {
    const Slot *slot = &system->slots.at[system->copies.slot_of_body.at[body]];
    double radius = system->domain->bodies.at[body].radius;
    return (Twist){{slot->linear[0], slot->linear[1], slot->linear[2]},
                   {slot->rim[0] / radius, slot->rim[1] / radius, slot->rim[2] / radius}};
}

Vec3 contact_system_impulse(const ContactSystem *system, const Contact *contact) {
    size_t lane = (size_t)contact->lane;
    const Batch *batch = &system->batches.at[lane / LANES];
    Vec3 normal = lane_vector(batch->normal, lane);
    const double *rows = &system->impulse.at[vector_index(lane, law_rows(system->law))];
    Vec3 impulse = vec3_scale(rows[0], normal), first, second;
    if (system->law == LAW_NONE)
        return impulse;
    vec3_tangents(normal, &first, &second);
    return vec3_add_scaled(vec3_add_scaled(impulse, rows[LANES], first), rows[LANES + LANES], second);
}

void contact_system_free(ContactSystem *system) {
    void *arrays[] = {
        system->tiles.at,    system->spans.at,         system->contacts.at,    system->batches.at,
        system->levers.at,   system->friction.at,      system->mobility.at,    system->tangent_mobility.at,
        system->offset.at,   system->impulse.at,       system->origins.at,     system->slots.at,
        system->placings.at, system->earlier_slots.at, system->latest_slot.at, system->colours_used.at,
        system->tallies.at,  system->alike.at};
    for (size_t i = 0; i < COUNT_OF(arrays); i++)
        free(arrays[i]);
    copies_free(&system->copies);
}
