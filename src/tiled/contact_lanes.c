/* What one contact puts in its lane. */
#include <assert.h>

#include "contact/elasticity.h"
#include "contact/leeway.h"
#include "tiled/assembly.h"

/* Shares of a free body's mobility. A guide takes the load of a contact whose normal has less. */
#define IMMOBILE 1e-12
#define LEAST_TANGENT_MOBILITY 1e-6

typedef struct Lane {
    size_t contact, number;
    Vec3 axis[3];
    Levers *levers;
    Slides *slides;
    const Laws *laws;
    bool is_common; /* between two grains that are both free */
} Lane;

/* Returns the body's part of the three diagonal entries of N, at unit mass. */
static Vec3 put_levers(const Lane *lane, int side, Response response, Vec3 arm) {
    double diagonal[3];
    for (int row = 0; row < 3; row++) {
        Twist lever = response_lever(&response, (Twist){lane->axis[row], vec3_cross(arm, lane->axis[row])});
        put_lane_vector(lane->levers->arm[side][row], lane->number, lever.angular);
        diagonal[row] = lever_coupling(lever, lever);
    }
    if (lane->slides)
        put_lane_vector(lane->slides->free[side], lane->number, response.slides);
    return (Vec3){diagonal[0], diagonal[1], diagonal[2]};
}

static bool put_mobility(ContactSystem *system, const NewContact *contact, const Lane *lane) {
    Vec3 diagonal = {0};
    double unrestrained = 0;
    for (int side = 0; side < 2; side++) {
        const Body *body = &system->domain->bodies.at[side == 0 ? contact->host : contact->guest];
        if (body_is_held(body))
            continue;
        Vec3 own = lane->levers ? put_levers(lane, side, contact_system_body_response(system, body),
                                             side == 0 ? contact->point.arm_a : contact->point.arm_b)
                                : (Vec3){1, 1 + SPHERE_RESPONSE, 1 + SPHERE_RESPONSE};
        diagonal = vec3_add_scaled(diagonal, 1 / body->mass, own);
        unrestrained += 1 / body->mass;
    }
    if (diagonal.x <= IMMOBILE * unrestrained) {
        /* A weld still holds across its normal. That row yields, since its bodies cannot. */
        if (!contact->is_welded || unrestrained == 0)
            return false;
        system->compliance.at[lane->number] = unrestrained;
    }
    system->mobility.at[lane->number] = diagonal.x;
    system->tangent_mobility.at[lane->number] =
        greater((diagonal.y + diagonal.z) / 2, LEAST_TANGENT_MOBILITY * diagonal.x);
    return true;
}

static inline void put_tangent_spring(ContactSystem *system, const NewContact *contact, const Lane *lane,
                                      TangentRows rows) {
    SpringHistory *spring = &system->table->springs.at[lane->contact];
    spring->carried = vec3_add_scaled(contact->shear, contact->load, lane->axis[0]);
    spring->shear = vec3_all(0);
    spring->share = rows.share;
    spring->energy = spring_energy(contact);
    system->tangent_mobility.at[lane->number] += system->tangent_compliance.at[lane->number] =
        rows.compliance;
    if (system->law == LAW_NONE)
        return;
    double *offset = system->offset.at + vector_index(lane->number, 3);
    offset[LANES] += vec3_dot(lane->axis[1], rows.offset);
    offset[LANES + LANES] += vec3_dot(lane->axis[2], rows.offset);
}

/* Under restitution or compliance. Returns what that adds to the offset. */
static inline double put_closing(ContactSystem *system, const NewContact *contact, const Lane *lane,
                                 double free_rate) {
    const Body *bodies = system->domain->bodies.at;
    PlacedContact placed = {contact,
                            &bodies[contact->host],
                            &bodies[contact->guest],
                            lane->laws,
                            lane->axis,
                            free_rate,
                            system->mobility.at[lane->number],
                            lane->is_common};
    ClosingRows rows = closing_rows(&system->table->closings.at[lane->contact], &system->closings, &placed);
    if (system->uses.spring_history)
        put_tangent_spring(system, contact, lane, rows.tangents);
    if (system->uses.compliance)
        system->mobility.at[lane->number] += system->compliance.at[lane->number] = rows.normal.compliance;
    return rows.normal.offset;
}

static void put_weld(ContactSystem *system, const Lane *lane) {
    const Weld *weld = weld_of(system->table, lane->contact);
    size_t number = lane->number;
    system->friction.at[number] = WELDED * weld->weight;
    if (weld->normal_compliance > 0)
        system->compliance.at[number] = weld->normal_compliance;
    system->mobility.at[number] += system->compliance.at[number];
    system->tangent_mobility.at[number] += system->tangent_compliance.at[number] = weld->shear_compliance;
    for (size_t row = 0; row < 3; row++)
        system->offset.at[vector_index(number, 3) + row * LANES] +=
            vec3_dot(lane->axis[row], weld->offset.linear);
}

static inline void add_gap(ContactSystem *system, const NewContact *contact, const Lane *lane,
                           double *offset) {
    *offset += system->uses.restitution || system->uses.compliance
                   ? put_closing(system, contact, lane, *offset)
                   : gap_speed(system->step, contact->point.gap);
    if (contact->leeway > 0)
        *offset -= leeway_repaid(contact->leeway, contact->point.gap, contact->size) / system->step->length;
}

bool assemble_lane(ContactSystem *system, const NewContact *contact, size_t index, size_t lane,
                   Levers *levers, Slides *slides) {
    const Body *host = &system->domain->bodies.at[contact->host],
               *guest = &system->domain->bodies.at[contact->guest];
    const ContactPoint *point = &contact->point;
    const Laws *laws = controls_laws(system->controls, host->entry, guest->entry);
    Lane self = {index, lane, {point->normal}, levers, slides, laws, false};
    vec3_tangents(point->normal, &self.axis[1], &self.axis[2]);
    put_lane_vector(system->batches.at[lane / LANES].normal, lane, point->normal);
    if (!put_mobility(system, contact, &self))
        return false;
    /* The scene has foreseen every law that a contact has. */
    assert(system->controls->uses.friction || laws->friction == 0);
    assert(system->controls->uses.restitution || laws->restitution == 0);
    assert(system->controls->uses.compliance || !laws_yield(laws));
    system->friction.at[lane] = laws->friction;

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
    int rows = law_rows(system->law);
    size_t at = vector_index(lane, rows);
    for (int row = 0; row < rows; row++) {
        system->offset.at[at + (size_t)row * LANES] = vec3_dot(self.axis[row], velocity);
        system->impulse.at[at + (size_t)row * LANES] = vec3_dot(self.axis[row], contact->impulse);
    }
    if (contact->is_welded)
        put_weld(system, &self);
    else
        add_gap(system, contact, &self, &system->offset.at[at]);
    if (contact->pull > 0)
        system->impulse.at[at] += system->pull.at[at] = contact->pull;
    return true;
}

void assemble_between_grains(ContactSystem *system, const NewContact *contact, size_t index,
                             const Placing *placing) {
    const Body *host = &system->domain->bodies.at[contact->host],
               *guest = &system->domain->bodies.at[contact->guest];
    size_t lane = (size_t)placing->lane, at = vector_index(lane, law_rows(system->law));
    Vec3 normal = contact->point.normal, first, second;
    Vec3 linear = vec3_sub(host->velocity.linear, guest->velocity.linear);
    Batch *batch = &system->batches.at[lane / LANES];
    put_lane_vector(batch->normal, lane, normal);
    batch->slot[0][lane % LANES] = placing->slot[0];
    batch->slot[1][lane % LANES] = placing->slot[1];
    double mobility =
        system->traits.at[contact->host].inverse_mass + system->traits.at[contact->guest].inverse_mass;
    system->mobility.at[lane] = mobility;
    system->tangent_mobility.at[lane] = (1 + SPHERE_RESPONSE) * mobility;
    const Laws *laws = controls_laws(system->controls, host->entry, guest->entry);
    system->friction.at[lane] = laws->friction;
    double *offset = system->offset.at + at, *impulse = system->impulse.at + at;
    offset[0] = vec3_dot(normal, linear);
    impulse[0] = vec3_dot(normal, contact->impulse);
    vec3_tangents(normal, &first, &second);
    if (system->law != LAW_NONE) {
        Vec3 rim = vec3_add_scaled(vec3_scale(host->radius, host->velocity.angular), guest->radius,
                                   guest->velocity.angular);
        offset[LANES] = vec3_dot(first, linear) - vec3_dot(second, rim);
        offset[LANES + LANES] = vec3_dot(second, linear) + vec3_dot(first, rim);
        impulse[LANES] = vec3_dot(first, contact->impulse);
        impulse[LANES + LANES] = vec3_dot(second, contact->impulse);
    }
    add_gap(system, contact, &(Lane){index, lane, {normal, first, second}, NULL, NULL, laws, true}, offset);
}

static void add_own_block(Levers *levers, const Slides *slides, const Batch *batch, size_t lane, int side,
                          double inverse_mass) {
    Twist rows[3] = {{vec3_axis(0), {0, 0, 0}}, {vec3_axis(1), {0, 0, 0}}, {vec3_axis(2), {0, 0, 0}}};
    if (slides) {
        rows[0].linear = lane_vector(batch->normal, lane);
        vec3_tangents(rows[0].linear, &rows[1].linear, &rows[2].linear);
    }
    for (int row = 0, entry = 0; row < 3; row++) {
        rows[row].angular = lane_vector(((const Levers *)levers)->arm[side][row], lane);
        if (slides)
            rows[row].linear = vec3_times(rows[row].linear, lane_vector(slides->free[side], lane));
        for (int column = 0; column <= row; column++)
            levers->block[entry++][lane] += inverse_mass * lever_coupling(rows[row], rows[column]);
    }
}

void assemble_own_blocks(const ContactSystem *system, BatchRun run, Levers *levers) {
    for (size_t i = 0; i < run.blocks.end - run.blocks.first; i++) {
        const Batch *batch = &system->batches.at[run.blocks.first + i];
        for (int side = 0; side < 2; side++)
            for (size_t lane = 0; lane < LANES; lane++)
                if (batch->slot[side][lane])
                    add_own_block(&levers[i], run.slides ? (const Slides *)run.slides + i : NULL, batch, lane,
                                  side, system->slots.at[batch->slot[side][lane]].inverse_mass);
    }
}
