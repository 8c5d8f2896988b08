/* What one contact puts in its lane. */
#include <assert.h>
#include <float.h>

#include "contact/elasticity.h"
#include "contact/leeway.h"
#include "tiled/assembly.h"

/* Shares of a free body's mobility. A guide takes the load of a contact whose normal has less. */
#define IMMOBILE 1e-12
#define LEAST_TANGENT_MOBILITY 1e-6

/* A lane's numbers are all found before any is stored, since a lean system rounds them. */
typedef struct Lane {
    size_t contact, number;
    Vec3 axis[3];
    Levers *levers;
    Slides *slides;
    const Laws *laws;
    bool is_common; /* between two grains that are both free */
    Vec3 offset, impulse;
    double friction, mobility, tangent_mobility, compliance, tangent_compliance;
} Lane;

static inline void store_in_batch(ContactSystem *system, const Lane *lane, const int32_t slots[2]) {
    size_t number = lane->number, block = number / LANES, place = number % LANES;
    if (system->is_lean) {
        SingleBatch *batch = &system->single.batches.at[block];
        for (int side = 0; side < 2; side++)
            batch->slot[side][place] = SINGLE_SLOT_STRIDE * slots[side];
        for (int axis = 0; axis < 3; axis++)
            batch->normal[axis][place] = (float)vec3_component(lane->axis[0], axis);
        /* The tangents turn over with its sign, which a zero does not have. */
        if (batch->normal[2][place] == 0 && lane->axis[0].z < 0)
            batch->normal[2][place] = -FLT_MIN;
    } else {
        for (int side = 0; side < 2; side++)
            system->batches.at[block].slot[side][place] = slots[side];
        put_lane_vector(system->batches.at[block].normal, number, lane->axis[0]);
    }
}

static inline void store_lane(ContactSystem *system, const Lane *lane, const int32_t slots[2]) {
    size_t number = lane->number;
    int rows = law_rows(system->law);
    LaneExtremes *seen = &system->extremes;
    *seen = (LaneExtremes){greater(lane->impulse.x * (lane->mobility - lane->compliance), seen->load),
                           lesser(lane->mobility, seen->least_mobility),
                           greater(lane->mobility, seen->most_mobility)};
    store_in_batch(system, lane, slots);
    entries_set_rows(contact_system_offsets(system), vector_index(number, rows), rows, lane->offset);
    entries_set_rows(contact_system_impulses(system), vector_index(number, rows), rows, lane->impulse);
    entries_set(contact_system_frictions(system), number, lane->friction);
    entries_set(contact_system_mobilities(system, &system->mobility), number, lane->mobility);
    entries_set(contact_system_mobilities(system, &system->tangent_mobility), number, lane->tangent_mobility);
    if (!system->uses.compliance)
        return;
    entries_set(contact_system_mobilities(system, &system->compliance), number, lane->compliance);
    entries_set(contact_system_mobilities(system, &system->tangent_compliance), number,
                lane->tangent_compliance);
}

static inline Vec3 rows_along(const Lane *lane, Vec3 vector) {
    return (Vec3){vec3_dot(lane->axis[0], vector), vec3_dot(lane->axis[1], vector),
                  vec3_dot(lane->axis[2], vector)};
}

/* Returns the body's part of the three diagonal entries of N, at unit mass. */
static Vec3 put_levers(const Lane *lane, int side, const Response *response, Vec3 arm) {
    double diagonal[3];
    for (int row = 0; row < 3; row++) {
        Twist lever = response_lever(response, (Twist){lane->axis[row], vec3_cross(arm, lane->axis[row])});
        put_lane_vector(lane->levers->arm[side][row], lane->number, lever.angular);
        diagonal[row] = lever_coupling(lever, lever);
    }
    if (lane->slides)
        put_lane_vector(lane->slides->free[side], lane->number, response->slides);
    return (Vec3){diagonal[0], diagonal[1], diagonal[2]};
}

static bool find_mobility(const ContactSystem *system, const NewContact *contact, const int32_t slots[2],
                          Lane *lane) {
    Vec3 diagonal = {0};
    double unrestrained = 0;
    for (int side = 0; side < 2; side++) {
        if (slots[side] == 0)
            continue;
        double inverse_mass = system->traits.at[side == 0 ? contact->host : contact->guest].inverse_mass;
        Vec3 own = lane->levers
                       ? put_levers(lane, side, contact_system_slot_response(system, (size_t)slots[side]),
                                    side == 0 ? contact->point.arm_a : contact->point.arm_b)
                       : (Vec3){1, 1 + SPHERE_RESPONSE, 1 + SPHERE_RESPONSE};
        diagonal = vec3_add_scaled(diagonal, inverse_mass, own);
        unrestrained += inverse_mass;
    }
    if (diagonal.x <= IMMOBILE * unrestrained) {
        /* A weld still holds across its normal. That row yields, since its bodies cannot. */
        if (!contact->is_welded || unrestrained == 0)
            return false;
        lane->compliance = unrestrained;
    }
    lane->mobility = diagonal.x;
    lane->tangent_mobility = greater((diagonal.y + diagonal.z) / 2, LEAST_TANGENT_MOBILITY * diagonal.x);
    return true;
}

static inline void put_tangent_spring(ContactSystem *system, const NewContact *contact, Lane *lane,
                                      TangentRows rows) {
    SpringHistory *spring = &system->table->springs.at[lane->contact];
    spring->carried = vec3_add_scaled(contact->shear, contact->load, lane->axis[0]);
    spring->shear = vec3_all(0);
    spring->share = rows.share;
    spring->energy = spring_energy(contact);
    lane->tangent_mobility += lane->tangent_compliance = rows.compliance;
    lane->offset.y += vec3_dot(lane->axis[1], rows.offset);
    lane->offset.z += vec3_dot(lane->axis[2], rows.offset);
}

/* Under restitution or compliance. Returns what that adds to the offset. */
static inline double put_closing(ContactSystem *system, const NewContact *contact, Lane *lane) {
    const Body *bodies = system->domain->bodies.at;
    PlacedContact placed = {contact,    &bodies[contact->host], &bodies[contact->guest], lane->laws,
                            lane->axis, lane->offset.x,         lane->mobility,          lane->is_common};
    ClosingRows rows = closing_rows(&system->table->closings.at[lane->contact], &system->closings, &placed);
    if (system->uses.spring_history)
        put_tangent_spring(system, contact, lane, rows.tangents);
    if (system->uses.compliance)
        lane->mobility += lane->compliance = rows.normal.compliance;
    return rows.normal.offset;
}

static void add_weld(const ContactSystem *system, Lane *lane) {
    const Weld *weld = weld_of(system->table, lane->contact);
    lane->friction = WELDED * weld->weight;
    if (weld->normal_compliance > 0)
        lane->compliance = weld->normal_compliance;
    lane->mobility += lane->compliance;
    lane->tangent_mobility += lane->tangent_compliance = weld->shear_compliance;
    lane->offset = vec3_add(lane->offset, rows_along(lane, weld->offset.linear));
}

static inline void add_gap(ContactSystem *system, const NewContact *contact, Lane *lane) {
    double added = system->uses.restitution || system->uses.compliance
                       ? put_closing(system, contact, lane)
                       : gap_speed(system->step, contact->point.gap);
    lane->offset.x += added;
    if (contact->leeway > 0)
        lane->offset.x -=
            leeway_repaid(contact->leeway, contact->point.gap, contact->size) / system->step->length;
}

/* Of the host's surface beside the guest's, without contacts. */
static Vec3 free_velocity(const ContactSystem *system, const NewContact *contact) {
    const Body *host = &system->domain->bodies.at[contact->host],
               *guest = &system->domain->bodies.at[contact->guest];
    const ContactPoint *point = &contact->point;
    Vec3 velocity =
        vec3_sub(velocity_at(&host->velocity, point->arm_a), velocity_at(&guest->velocity, point->arm_b));
    if (body_is_fixed(guest) && vec3_dot(guest->velocity.angular, guest->velocity.angular) > 0) {
        /* A turning wall's surface moves along the chord. Along the tangent, what it carries would spiral
         * outward. The chord is that of the rider's centre, as a rigid body cannot follow one for each point.
         */
        Vec3 spin = guest->velocity.angular;
        Vec3 inward = vec3_cross(spin, vec3_cross(spin, vec3_sub(point->arm_b, point->arm_a)));
        velocity = vec3_add_scaled(velocity, -system->step->length / 2, vec3_across(inward, point->normal));
    }
    if (system->controls->has_moving_surfaces)
        velocity = vec3_add(velocity,
                            vec3_across(vec3_sub(surface_velocity(system->joints.machinery, host,
                                                                  point->arm_a, vec3_negated(point->normal)),
                                                 surface_velocity(system->joints.machinery, guest,
                                                                  point->arm_b, point->normal)),
                                        point->normal));
    const Cell *cell = &system->domain->cell;
    if (cell->walled)
        velocity = vec3_sub(velocity, guest_wall_velocity(system->scene, system->controls, cell, guest,
                                                          point->arm_b, cell->state->rate));
    return velocity;
}

bool assemble_lane(ContactSystem *system, const NewContact *contact, size_t index, const Placing *placing,
                   Levers *levers, Slides *slides) {
    const Body *bodies = system->domain->bodies.at;
    const Laws *laws =
        controls_laws(system->controls, bodies[contact->host].entry, bodies[contact->guest].entry);
    /* Member by member, because an initialiser would clear the rest by a slow string instruction. */
    Lane lane;
    lane.contact = index;
    lane.number = (size_t)placing->lane;
    lane.axis[0] = contact->point.normal;
    lane.levers = levers;
    lane.slides = slides;
    lane.laws = laws;
    lane.is_common = false;
    lane.compliance = lane.tangent_compliance = 0;
    vec3_tangents(lane.axis[0], &lane.axis[1], &lane.axis[2]);
    if (!find_mobility(system, contact, placing->slot, &lane)) {
        store_in_batch(system, &lane, (int32_t[2]){0, 0});
        return false;
    }
    /* The scene has foreseen every law that a contact has. */
    assert(system->controls->uses.friction || laws->friction == 0);
    assert(system->controls->uses.restitution || laws->restitution == 0);
    assert(system->controls->uses.compliance || !laws_yield(laws));
    lane.friction = laws->friction;
    lane.offset = rows_along(&lane, free_velocity(system, contact));
    lane.impulse = rows_along(&lane, contact->impulse);
    if (contact->is_welded)
        add_weld(system, &lane);
    else
        add_gap(system, contact, &lane);
    if (contact->pull > 0)
        lane.impulse.x += system->pull.at[vector_index(lane.number, law_rows(system->law))] = contact->pull;
    store_lane(system, &lane, placing->slot);
    return true;
}

void assemble_between_grains(ContactSystem *system, const NewContact *contact, size_t index,
                             const Placing *placing) {
    const Body *host = &system->domain->bodies.at[contact->host],
               *guest = &system->domain->bodies.at[contact->guest];
    const Laws *laws = controls_laws(system->controls, host->entry, guest->entry);
    Vec3 normal = contact->point.normal, first, second;
    vec3_tangents(normal, &first, &second);
    Vec3 linear = vec3_sub(host->velocity.linear, guest->velocity.linear),
         rim = vec3_add_scaled(vec3_scale(host->radius, host->velocity.angular), guest->radius,
                               guest->velocity.angular);
    double mobility =
        system->traits.at[contact->host].inverse_mass + system->traits.at[contact->guest].inverse_mass;
    Lane lane = {index,
                 (size_t)placing->lane,
                 {normal, first, second},
                 NULL,
                 NULL,
                 laws,
                 true,
                 {vec3_dot(normal, linear), vec3_dot(first, linear) - vec3_dot(second, rim),
                  vec3_dot(second, linear) + vec3_dot(first, rim)},
                 {vec3_dot(normal, contact->impulse), vec3_dot(first, contact->impulse),
                  vec3_dot(second, contact->impulse)},
                 laws->friction,
                 mobility,
                 (1 + SPHERE_RESPONSE) * mobility,
                 0,
                 0};
    add_gap(system, contact, &lane);
    store_lane(system, &lane, placing->slot);
}
