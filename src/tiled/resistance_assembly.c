/* Fills in the twins of the contacts' blocks, which hold their resisting torques. */
#include <assert.h>

#include "contact/elasticity.h"
#include "tiled/assembly.h"

/* A share of the mobility about the other axes, for one about which neither body can turn. */
#define LEAST_MOBILITY 1e-6

/* Returns the most that a unit torque about one axis turns the body, at unit mass. */
static double put_levers(const Response *response, const Mat3 *frame, double arm, double rows[3][3][LANES],
                         size_t lane) {
    double most = 0;
    for (int row = 0; row < 3; row++) {
        Vec3 lever = vec3_scale(arm, mat3_transposed_times(&response->turn, frame->column[row]));
        put_lane_vector(rows[row], lane, lever);
        most = greater(most, vec3_dot(lever, lever));
    }
    return most;
}

/* A wall or a tool counts as flat, unless it is a sphere. */
static double curvature_of(const Scene *scene, const Body *body) {
    bool flat =
        scene_entry_is_named(scene, body->entry) && scene_shape(scene, body->entry)->type != SHAPE_SPHERE;
    return flat ? 0 : 1 / body->radius;
}

static void put_bounds(const ContactSystem *system, const Body *bodies[2], const Laws *laws, double per_size,
                       size_t lane) {
    double radius = 0;
    if (laws->rolling_coefficient + laws->spinning_coefficient > 0) {
        double curvature = curvature_of(system->scene, bodies[0]) + curvature_of(system->scene, bodies[1]);
        radius = 1 / (curvature > 0 ? curvature : per_size);
    }
    Resistances *own = &system->resistances.batches.at[lane / LANES];
    own->spinning[lane % LANES] = (laws->spinning_friction + laws->spinning_coefficient * radius) * per_size;
    own->rolling[lane % LANES] = (laws->rolling_friction + laws->rolling_coefficient * radius) * per_size;
}

/* `levers` is null in a round batch. The lane stays spare if neither body can turn. */
static void add_resistance(ContactSystem *system, const NewContact *contact, size_t lane, const Laws *laws,
                           const Weld *weld, TorqueLevers *levers) {
    const int32_t indices[] = {contact->host, contact->guest};
    const Body *bodies[] = {&system->domain->bodies.at[indices[0]], &system->domain->bodies.at[indices[1]]};
    Resistances *own = &system->resistances.batches.at[lane / LANES];
    double size = lesser(bodies[0]->radius, bodies[1]->radius), per_size = 1 / size, mobility = 0;
    Mat3 frame = {{contact->point.normal}};
    vec3_tangents(frame.column[0], &frame.column[1], &frame.column[2]);
    for (int side = 0; side < 2; side++) {
        size_t slot = contact_system_slot(system, lane, side);
        if (slot == 0)
            continue;
        double arm = side ? -size : size, lever = own->lever[side][lane % LANES] = arm / bodies[side]->radius;
        mobility += SPHERE_RESPONSE * system->traits.at[indices[side]].inverse_mass *
                    (levers ? put_levers(contact_system_slot_response(system, slot), &frame, arm,
                                         levers->arm[side], lane)
                            : lever * lever);
    }
    if (mobility == 0)
        return;
    put_bounds(system, bodies, laws, per_size, lane);
    TwinStart *start = &system->resistances.starts.at[lane / LANES];
    Vec3 turning = vec3_sub(bodies[0]->velocity.angular, bodies[1]->velocity.angular);
    if (system->controls->has_moving_surfaces)
        turning = vec3_add(turning, vec3_sub(surface_spin(system->joints.machinery, bodies[0]),
                                             surface_spin(system->joints.machinery, bodies[1])));
    if (weld) {
        own->spinning[lane % LANES] = own->rolling[lane % LANES] = WELDED;
        turning = vec3_add(turning, weld->offset.angular);
        mobility += start->compliance[lane % LANES] = weld->turning_compliance * size * size;
    }
    put_lane_vector(start->rate, lane, vec3_scale(size, mat3_transposed_times(&frame, turning)));
    put_lane_vector(start->impulse, lane,
                    vec3_scale(per_size, mat3_transposed_times(&frame, contact->torque)));
    start->mobility[lane % LANES] = mobility;
}

void assemble_tile_resistances(ContactSystem *system, const TileBlocks *tile, const NewContact *contacts) {
    ResistanceSystem *resistances = &system->resistances;
    array_extend_zeroed(&resistances->batches, system->blocks);
    array_extend_zeroed(&resistances->starts, system->blocks);
    array_extend_zeroed(&resistances->levers, system->levers.count);
    for (size_t i = 0; i < system->placings.count; i++) {
        const Body *bodies = system->domain->bodies.at;
        const Laws *laws =
            controls_laws(system->controls, bodies[contacts[i].host].entry, bodies[contacts[i].guest].entry);
        size_t lane = (size_t)system->placings.at[i].lane, general = tile->first_block[BATCH_GENERAL];
        const Weld *weld = contacts[i].is_welded ? weld_of(system->table, tile->first_contact + i) : NULL;
        if (weld || laws_resist(laws))
            add_resistance(system, &contacts[i], lane, laws, weld,
                           lane / LANES < general
                               ? NULL
                               : &resistances->levers.at[tile->first_levers + lane / LANES - general]);
    }
}

static void put_twin(const ContactSystem *system, const TwinStart *start, size_t lane) {
    entries_set_rows(contact_system_offsets(system), vector_index(lane, 3), 3,
                     lane_vector(start->rate, lane));
    entries_set_rows(contact_system_impulses(system), vector_index(lane, 3), 3,
                     lane_vector(start->impulse, lane));
    if (!(start->mobility[lane % LANES] > 0))
        return;
    entries_set(contact_system_mobilities(system, &system->mobility), lane, start->mobility[lane % LANES]);
    entries_set(contact_system_mobilities(system, &system->tangent_mobility), lane,
                start->mobility[lane % LANES]);
}

void assemble_resistance_lanes(ContactSystem *system) {
    ResistanceSystem *resistances = &system->resistances;
    size_t first = system->blocks;
    resistances->blocks = (Span){first, first + resistances->starts.count};
    assemble_spare_blocks(system, resistances->blocks.end);
    for (size_t t = 0; t < system->tiles.count && system->uses.resistance; t++) {
        Span span = system->spans.at[t];
        if (span.first < span.end)
            *array_push(&system->spans) = (Span){first + span.first, first + span.end};
    }
    for (size_t block = 0; block < resistances->starts.count; block++) {
        assert(law_rows(system->law) == 3);
        const TwinStart *start = &resistances->starts.at[block];
        size_t lane = (first + block) * LANES;
        for (size_t i = 0; i < LANES; i++)
            put_twin(system, start, lane + i);
        for (size_t i = 0; i < LANES && system->uses.welds; i++) {
            system->compliance.at[lane + i] = system->tangent_compliance.at[lane + i] = start->compliance[i];
            system->friction.at[lane + i] = lesser(resistances->batches.at[block].spinning[i], 0);
        }
    }
}

void assemble_resistance_restart(ContactSystem *system) {
    ResistanceSystem *resistances = &system->resistances;
    for (size_t lane = 0; lane < resistances->starts.count * LANES; lane++)
        put_lane_vector(resistances->starts.at[lane / LANES].impulse, lane,
                        entries_get_rows(contact_system_impulses(system),
                                         vector_index(resistances->blocks.first * LANES + lane, 3), 3));
    for (size_t i = 0; i < resistances->levers.count; i++)
        memset(resistances->levers.at[i].coupling, 0, sizeof resistances->levers.at->coupling);
}

static void weigh_round(Resistances *own, size_t lane, const double responses[2]) {
    double host = responses[0] * own->lever[0][lane], guest = responses[1] * own->lever[1][lane];
    own->mobility[lane] = host * own->lever[0][lane] + guest * own->lever[1][lane];
    own->coupling[lane] = host + guest;
}

/* Each row's absolute sum bounds the twin's own block. */
static void weigh_general(TorqueLevers *levers, const Levers *forces, size_t lane,
                          const double responses[2]) {
    const TorqueLevers *torques = levers;
    double sums[3] = {0};
    for (int side = 0; side < 2; side++) {
        for (int row = 0; row < 3; row++) {
            Vec3 turned = vec3_scale(responses[side], lane_vector(torques->arm[side][row], lane));
            for (int column = 0; column < 3; column++) {
                sums[row] += fabs(vec3_dot(turned, lane_vector(torques->arm[side][column], lane)));
                levers->coupling[row][column][lane] +=
                    (side ? -1 : 1) * vec3_dot(turned, lane_vector(forces->arm[side][column], lane));
            }
        }
    }
    double rolling = greater(sums[1], sums[2]);
    levers->mobility[0][lane] = greater(sums[0], LEAST_MOBILITY * rolling);
    levers->mobility[1][lane] = greater(rolling, LEAST_MOBILITY * sums[0]);
}

static void weigh_tile(ContactSystem *system, const TileBlocks *tile) {
    size_t general = tile->first_block[BATCH_GENERAL];
    for (size_t block = tile->first_block[0]; block < tile->first_block[BATCH_KINDS]; block++) {
        size_t levers = tile->first_levers + block - general;
        for (size_t lane = 0; lane < LANES; lane++) {
            double responses[] = {
                SPHERE_RESPONSE *
                    contact_system_inverse_mass(system, contact_system_slot(system, block * LANES + lane, 0)),
                SPHERE_RESPONSE * contact_system_inverse_mass(
                                      system, contact_system_slot(system, block * LANES + lane, 1))};
            if (block < general)
                weigh_round(&system->resistances.batches.at[block], lane, responses);
            else
                weigh_general(&system->resistances.levers.at[levers], &system->levers.at[levers], lane,
                              responses);
        }
    }
}

void assemble_resistance_weights(ContactSystem *system) {
    for (size_t tile = 0; tile < system->tiles.count && system->uses.resistance; tile++)
        weigh_tile(system, &system->tiles.at[tile]);
}
