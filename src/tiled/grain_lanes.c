/* What the contacts between free grains put in their lanes, a batch at a time. */
#include "contact/leeway.h"
#include "contact/spring_strips.h"
#include "tiled/assembly.h"
#include "tiled/lane.h"

typedef struct GrainLanes {
    size_t count;
    const int32_t *places; /* among the tile's contacts */

    /* From the bodies and their laws. */
    VectorStrip velocity, rim, kick, kick_in_flight;
    Strip jolt[2];
    Strip friction, restitution, threshold, damping_time, damping_ratio;

    /* As in a NewContact. */
    VectorStrip normal, start, shear;
    Strip gap, size, leeway, load;
    SpringStrips springs;

    /* As in a Lane, a Closing and a SpringHistory. */
    VectorStrip first_tangent, second_tangent, offset, impulse;
    Strip mobility, tangent_mobility, compliance, tangent_compliance;
    struct {
        VectorStrip kick;
        Strip gap, free_rate, fall, fallen, restitution, threshold, give;
    } closing;
    struct {
        VectorStrip force;
        Strip share, energy;
    } history;
} GrainLanes;

static void gather_motions(GrainLanes *batch, const ContactSystem *system, const NewContact *contacts) {
    const Body *bodies = system->domain->bodies.at;
    for (size_t i = 0; i < batch->count; i++) {
        const NewContact *contact = &contacts[batch->places[i]];
        const Body *host = &bodies[contact->host], *guest = &bodies[contact->guest];
        strip_set(&batch->velocity, i, vec3_sub(host->velocity.linear, guest->velocity.linear));
        strip_set(&batch->rim, i,
                  vec3_add_scaled(vec3_scale(host->radius, host->velocity.angular), guest->radius,
                                  guest->velocity.angular));
        batch->mobility[i] =
            system->traits.at[contact->host].inverse_mass + system->traits.at[contact->guest].inverse_mass;
        batch->friction[i] = controls_laws(system->controls, host->entry, guest->entry)->friction;
        strip_set(&batch->normal, i, contact->point.normal);
        strip_set(&batch->start, i, contact->impulse);
        batch->gap[i] = contact->point.gap;
        batch->size[i] = contact->size;
        batch->leeway[i] = contact->leeway;
    }
}

static void gather_closings(GrainLanes *batch, const ContactSystem *system, const NewContact *contacts) {
    const Body *bodies = system->domain->bodies.at;
    for (size_t i = 0; i < batch->count; i++) {
        const NewContact *contact = &contacts[batch->places[i]];
        const Body *host = &bodies[contact->host], *guest = &bodies[contact->guest];
        const Laws *laws = controls_laws(system->controls, host->entry, guest->entry);
        batch->jolt[0][i] = host->jolt;
        batch->jolt[1][i] = guest->jolt;
        batch->restitution[i] = laws->restitution;
        batch->threshold[i] = laws->restitution_threshold;
        batch->damping_time[i] = laws->damping_time;
        batch->damping_ratio[i] = laws->damping_ratio;
        strip_set(&batch->shear, i, contact->shear);
        batch->load[i] = contact->load;
        springs_set(&batch->springs, i, contact);
    }
}

static inline void set_kicks(GrainLanes *batch, size_t i, Kicks kicks) {
    strip_set(&batch->kick, i, kicks.all);
    strip_set(&batch->kick_in_flight, i, kicks.in_flight);
}

WIDE static void kick_alike(GrainLanes *batch, Closings all) {
    FOR_STRIP (i, batch->count)
        set_kicks(batch, i, kicks_of_grains(&all, batch->jolt[0][i], batch->jolt[1][i]));
}

static void find_kicks(GrainLanes *batch, const Closings *all, const NewContact *contacts) {
    if (all->grains_fall_alike)
        kick_alike(batch, *all);
    for (size_t i = 0; i < batch->count && !all->grains_fall_alike; i++)
        set_kicks(batch, i, closing_kicks(all, &contacts[batch->places[i]]));
}

static inline void frame_lane(GrainLanes *batch, size_t i) {
    Lane lane;
    lane.axis[0] = strip_get(&batch->normal, i);
    vec3_tangents(lane.axis[0], &lane.axis[1], &lane.axis[2]);
    Vec3 linear = rows_along(&lane, strip_get(&batch->velocity, i)),
         rim = rows_along(&lane, strip_get(&batch->rim, i));
    strip_set(&batch->first_tangent, i, lane.axis[1]);
    strip_set(&batch->second_tangent, i, lane.axis[2]);
    strip_set(&batch->offset, i, (Vec3){linear.x, linear.y - rim.z, linear.z + rim.y});
    strip_set(&batch->impulse, i, rows_along(&lane, strip_get(&batch->start, i)));
    batch->tangent_mobility[i] = (1 + SPHERE_RESPONSE) * batch->mobility[i];
    batch->compliance[i] = batch->tangent_compliance[i] = 0;
}

WIDE static void frame_lanes(GrainLanes *batch) {
    FOR_STRIP (i, batch->count)
        frame_lane(batch, i);
}

WIDE static void add_gaps(GrainLanes *batch, Closings all) {
    FOR_STRIP (i, batch->count)
        batch->offset.x[i] += gap_speed(&all, batch->gap[i]);
}

static inline void repay_lane(GrainLanes *batch, size_t i, double step) {
    batch->offset.x[i] -= leeway_repaid(batch->leeway[i], batch->gap[i], batch->size[i]) / step;
}

WIDE static void repay_leeways(GrainLanes *batch, double step) {
    FOR_STRIP (i, batch->count)
        repay_lane(batch, i, step);
}

static inline void read_contact(NewContact *contact, const GrainLanes *batch, size_t i) {
    contact->point.normal = strip_get(&batch->normal, i);
    contact->point.gap = batch->gap[i];
    contact->size = batch->size[i];
    contact->pull = 0;
    contact->load = batch->load[i];
    contact->shear = strip_get(&batch->shear, i);
    springs_get(&batch->springs, i, contact);
}

static inline void read_laws(Laws *laws, const GrainLanes *batch, size_t i) {
    laws->restitution = batch->restitution[i];
    laws->restitution_threshold = batch->threshold[i];
    laws->damping_time = batch->damping_time[i];
    laws->damping_ratio = batch->damping_ratio[i];
}

static inline Lane read_lane(const GrainLanes *batch, size_t i) {
    return (Lane){.axis = {strip_get(&batch->normal, i), strip_get(&batch->first_tangent, i),
                           strip_get(&batch->second_tangent, i)},
                  .offset = strip_get(&batch->offset, i),
                  .impulse = strip_get(&batch->impulse, i),
                  .friction = batch->friction[i],
                  .mobility = batch->mobility[i],
                  .tangent_mobility = batch->tangent_mobility[i],
                  .compliance = batch->compliance[i],
                  .tangent_compliance = batch->tangent_compliance[i]};
}

static inline void write_closing(GrainLanes *batch, size_t i, const Closing *closing, SpringHistory spring) {
    strip_set(&batch->closing.kick, i, closing->kick);
    batch->closing.gap[i] = closing->gap;
    batch->closing.free_rate[i] = closing->free_rate;
    batch->closing.fall[i] = closing->fall;
    batch->closing.fallen[i] = closing->fallen;
    batch->closing.restitution[i] = closing->restitution;
    batch->closing.threshold[i] = closing->threshold;
    batch->closing.give[i] = closing->give;
    strip_set(&batch->history.force, i, spring.force);
    batch->history.share[i] = spring.share;
    batch->history.energy[i] = spring.energy;
}

/* A grain whose jolt is at most `roomy_jolt` has room to bounce. */
static inline void close_lane(GrainLanes *batch, size_t i, const Closings *all, double roomy_jolt) {
    NewContact contact;
    Laws laws;
    read_contact(&contact, batch, i);
    read_laws(&laws, batch, i);
    Lane lane = read_lane(batch, i);
    PlacedContact placed = {&contact,
                            &laws,
                            lane.axis,
                            lane.offset.x,
                            lane.mobility,
                            {strip_get(&batch->kick, i), strip_get(&batch->kick_in_flight, i)},
                            lesser(batch->jolt[0][i], batch->jolt[1][i]) <= roomy_jolt};
    Closing closing;
    ClosingRows rows = closing_rows(&closing, all, &placed);
    write_closing(batch, i, &closing, spring_history_of(&contact, rows.tangents.share));
    lane_add_normal(&lane, rows.normal);
    lane_add_tangents(&lane, rows.tangents);
    strip_set(&batch->offset, i, lane.offset);
    batch->mobility[i] = lane.mobility;
    batch->tangent_mobility[i] = lane.tangent_mobility;
    batch->compliance[i] = lane.compliance;
    batch->tangent_compliance[i] = lane.tangent_compliance;
}

WIDE static void close_lanes(GrainLanes *batch, Closings all) {
    double roomy_jolt = grains_have_room(&all) ? 0 : -1;
    FOR_STRIP (i, batch->count)
        close_lane(batch, i, &all, roomy_jolt);
}

static void store_closings(const GrainLanes *batch, Closing *closings) {
    for (size_t i = 0; i < batch->count; i++)
        closings[batch->places[i]] = (Closing){
            batch->closing.gap[i],       batch->closing.free_rate[i], strip_get(&batch->closing.kick, i),
            batch->closing.fall[i],      batch->closing.fallen[i],    batch->closing.restitution[i],
            batch->closing.threshold[i], batch->closing.give[i]};
}

static void store_springs(const GrainLanes *batch, SpringHistory *springs) {
    for (size_t i = 0; i < batch->count; i++)
        springs[batch->places[i]] = (SpringHistory){strip_get(&batch->history.force, i),
                                                    batch->history.share[i], batch->history.energy[i]};
}

static void store_lanes(const GrainLanes *batch, ContactSystem *system) {
    LaneArrays arrays = lane_arrays_of(system);
    LaneExtremes extremes = system->extremes;
    const Placing *placings = system->placings.at;
    for (size_t i = 0; i < batch->count; i++) {
        const Placing *placing = &placings[batch->places[i]];
        Lane lane = read_lane(batch, i);
        lane.number = (size_t)placing->lane;
        store_lane(&arrays, &lane, placing->slot);
        note_extremes(&extremes, &lane);
    }
    system->extremes = extremes;
}

static void assemble_batch(ContactSystem *system, const NewContact *contacts, size_t first) {
    GrainLanes *batch = system->grain_lanes;
    gather_motions(batch, system, contacts);
    frame_lanes(batch);
    if (system->uses.restitution || system->uses.compliance) {
        gather_closings(batch, system, contacts);
        find_kicks(batch, &system->closings, contacts);
        close_lanes(batch, system->closings);
        store_closings(batch, system->table->closings.at + first);
    } else {
        add_gaps(batch, system->closings);
    }
    if (system->uses.spring_history)
        store_springs(batch, system->table->springs.at + first);
    repay_leeways(batch, system->step->length);
    store_lanes(batch, system);
}

void assemble_grain_lanes(ContactSystem *system, const NewContact *contacts, size_t first) {
    const Indices *places = &system->between_grains;
    if (!system->grain_lanes && places->count > 0)
        system->grain_lanes = memory_aligned(sizeof(GrainLanes));
    for (size_t done = 0; done < places->count; done += STRIP_LENGTH) {
        system->grain_lanes->places = places->at + done;
        system->grain_lanes->count = strip_count(done, places->count);
        assemble_batch(system, contacts, first);
    }
}
