/* What one contact puts in its lane. */
#include <assert.h>

#include "contact/elasticity.h"
#include "contact/leeway.h"
#include "tiled/assembly.h"
#include "tiled/lane.h"

/* Shares of a free body's mobility. A guide takes the load of a contact whose normal has less. */
#define IMMOBILE 1e-12
#define LEAST_TANGENT_MOBILITY 1e-6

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

/* Under restitution or compliance. */
static void put_closing(ContactSystem *system, const NewContact *contact, size_t index, const Laws *laws,
                        Lane *lane) {
    const Closings *all = &system->closings;
    const Body *bodies = system->domain->bodies.at;
    PlacedContact placed = {contact,
                            laws,
                            lane->axis,
                            lane->offset.x,
                            lane->mobility,
                            closing_kicks(all, contact),
                            closing_has_room(all, &bodies[contact->host]) ||
                                closing_has_room(all, &bodies[contact->guest])};
    ClosingRows rows = closing_rows(&system->table->closings.at[index], all, &placed);
    if (system->uses.spring_history) {
        system->table->springs.at[index] = spring_history_of(contact, rows.tangents.share);
        lane_add_tangents(lane, rows.tangents);
    }
    lane_add_normal(lane, rows.normal);
}

static void add_weld(const ContactSystem *system, size_t index, Lane *lane) {
    const Weld *weld = weld_of(system->table, index);
    lane->friction = WELDED * weld->weight;
    if (weld->normal_compliance > 0)
        lane->compliance = weld->normal_compliance;
    lane->mobility += lane->compliance;
    lane->tangent_mobility += lane->tangent_compliance = weld->shear_compliance;
    lane->offset = vec3_add(lane->offset, rows_along(lane, weld->offset.linear));
}

static void add_gap(ContactSystem *system, const NewContact *contact, size_t index, const Laws *laws,
                    Lane *lane) {
    if (system->uses.restitution || system->uses.compliance)
        put_closing(system, contact, index, laws, lane);
    else
        lane->offset.x += gap_speed(&system->closings, contact->point.gap);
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
    lane.number = (size_t)placing->lane;
    lane.axis[0] = contact->point.normal;
    lane.levers = levers;
    lane.slides = slides;
    lane.compliance = lane.tangent_compliance = 0;
    vec3_tangents(lane.axis[0], &lane.axis[1], &lane.axis[2]);
    LaneArrays arrays = lane_arrays_of(system);
    if (!find_mobility(system, contact, placing->slot, &lane)) {
        store_in_batch(&arrays, lane.number, lane.axis[0], (int32_t[2]){0, 0});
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
        add_weld(system, index, &lane);
    else
        add_gap(system, contact, index, laws, &lane);
    if (contact->pull > 0)
        lane.impulse.x += system->pull.at[vector_index(lane.number, law_rows(system->law))] = contact->pull;
    store_lane(&arrays, &lane, placing->slot);
    note_extremes(&system->extremes, &lane);
    return true;
}
