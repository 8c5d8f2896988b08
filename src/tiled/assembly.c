/* Writes contacts into the lanes of batches. */
#include "tiled/assembly.h"

#include <assert.h>

#include "tiled/colouring.h"
#include "tiled/lean.h"
#include "tiled/single_stand_in.h"

void assemble_empty(ContactSystem *system) {
    system->single.is_judged = system->single.is_current = false;
    system->tiles.count = system->spans.count = system->colours.count = system->lanes.count = 0;
    system->extremes = (LaneExtremes){0, INFINITY, 0};
    system->blocks = system->batches.count = system->single.batches.count = 0;
    system->alike.count = system->levers.count = system->slides.count = 0;
    system->friction.count = system->mobility.count = system->tangent_mobility.count = 0;
    system->offset.count = system->impulse.count = system->pull.count = 0;
    system->compliance.count = system->tangent_compliance.count = 0;
    resistance_system_empty(&system->resistances);
    array_reset_zeroed(&system->origins, 1);
}

static BodyTraits traits_of(const Body *body, const Controls *controls) {
    const BodyType *type = &controls->types[body->entry];
    return (BodyTraits){.inverse_mass = body_is_held(body) ? 0 : 1 / body->mass,
                        .kind = type->round                   ? BATCH_ROUND
                                : type->locked & SLIDING_AXES ? BATCH_RESTRAINED
                                                              : BATCH_GENERAL,
                        .fixed = body_is_held(body),
                        .jointed = type->mechanism != NO_MECHANISM};
}

void assemble_traits(ContactSystem *system) {
    const Bodies *bodies = &system->domain->bodies;
    array_resize(&system->traits, bodies->count);
    FOR_BUSY_BODIES (i, system->domain)
        system->traits.at[i] = traits_of(&bodies->at[i], system->controls);
    for (size_t i = system->domain->owned_end; i < bodies->count; i++)
        system->traits.at[i] = traits_of(&bodies->at[i], system->controls);
}

static void choose_precision(ContactSystem *system, bool is_lean) {
    system->is_lean = is_lean;
    if (!is_lean)
        return;
    Units units = system->single.units = lean_units(system->step);
    const double each[ENTRY_UNITS] = {[OF_RATIO] = 1,
                                      [OF_SPEED] = units.speed,
                                      [OF_IMPULSE] = units.speed * units.mass,
                                      [OF_MOBILITY] = 1 / units.mass};
    for (int unit = 0; unit < ENTRY_UNITS; unit++) {
        system->lean_units[unit][0] = each[unit];
        system->lean_units[unit][1] = 1 / each[unit];
    }
}

void contact_system_begin(ContactSystem *system, JointTable *joints, bool is_lean) {
    system->comm = system->domain->comm;
    system->uses = system->controls->uses;
    system->law = controls_friction_law(system->controls);
    cell_coupling_begin(&system->coupling, &system->domain->cell);
    system->closings = closings_begin(system->joints.machinery, &system->domain->cell);
    choose_precision(system, is_lean);
    assemble_empty(system);
    assemble_joint_blocks(system, joints);
    assemble_traits(system);
}

void assemble_spare_blocks(ContactSystem *system, size_t end) {
    assert(end * LANES <= INT32_MAX);
    bool lean = system->is_lean;
    size_t lanes = end * LANES, entries = lanes * (size_t)law_rows(system->law);
    system->blocks = end;
    if (lean)
        array_extend_zeroed(&system->single.batches, end);
    else
        array_extend_zeroed(&system->batches, end);
    if (system->uses.pull)
        doubles_extend(&system->pull, entries, 0);
    if (system->uses.compliance) {
        lane_array_extend(&system->compliance, lanes, lean, 0);
        lane_array_extend(&system->tangent_compliance, lanes, lean, 0);
    }
    lane_array_extend(&system->friction, lanes, lean, 0);
    lane_array_extend(&system->mobility, lanes, lean, 1);
    lane_array_extend(&system->tangent_mobility, lanes, lean, 1);
    lane_array_extend(&system->offset, entries, lean, 0);
    lane_array_extend(&system->impulse, entries, lean, 0);
}

static void mark_alike(ContactSystem *system, size_t blocks, unsigned flags) {
    for (size_t left = blocks; left > 0; left--)
        *array_push(&system->alike) = (uint8_t)((left < COLD_BLOCK ? left : COLD_BLOCK - 1) | flags);
}

/* Gives one kind of a colour its blocks from `first` on, and each of its groups the lane where it begins.
   Returns their end. */
static size_t lay_out_colour(ContactSystem *system, size_t first, const size_t sizes[WARMTHS],
                             size_t next_lane[WARMTHS]) {
    size_t lanes = 0, warm_blocks = (sizes[WARM] + LANES - 1) / LANES;
    for (Warmth warmth = WARM; warmth < WARMTHS; lanes += sizes[warmth++])
        next_lane[warmth] = first * LANES + lanes;
    size_t blocks = (lanes + LANES - 1) / LANES;
    mark_alike(system, warm_blocks, 0);
    mark_alike(system, blocks - warm_blocks, COLD_BLOCK);
    if (blocks > 0)
        *array_push(&system->colours) = (Span){first, first + blocks};
    return first + blocks;
}

static TileBlocks lay_out_tile(ContactSystem *system, size_t colours, const size_t sizes[ALL_GROUPS],
                               size_t next_lane[ALL_GROUPS]) {
    TileBlocks tile = {.first_levers = system->levers.count,
                       .first_slides = system->slides.count,
                       .first_colour = system->colours.count};
    size_t end = system->blocks;
    for (size_t kind = 0; kind < BATCH_KINDS; kind++) {
        tile.first_block[kind] = end;
        for (size_t colour = 0; colour < colours; colour++)
            end = lay_out_colour(system, end, sizes + first_group(colour, kind),
                                 next_lane + first_group(colour, kind));
    }
    tile.end_colour = system->colours.count;
    tile.first_block[BATCH_KINDS] = end;
    assemble_spare_blocks(system, end);
    array_extend_zeroed(&system->levers, tile.first_levers + end - tile.first_block[BATCH_GENERAL]);
    array_extend_zeroed(&system->slides, tile.first_slides + end - tile.first_block[BATCH_RESTRAINED]);
    return tile;
}

/* False if nothing can move it, so that its gap cannot be mended. */
static bool add_contact(ContactSystem *system, const TileBlocks *tile, const NewContact *contact,
                        size_t index, Placing placing) {
    size_t lane = (size_t)placing.lane, block = lane / LANES, general = tile->first_block[BATCH_GENERAL],
           restrained = tile->first_block[BATCH_RESTRAINED];
    if (system->uses.restitution || system->uses.compliance)
        system->table->closings.at[index] = (Closing){0};
    if (system->uses.spring_history)
        system->table->springs.at[index] = (SpringHistory){0};
    return assemble_lane(system, contact, index, &placing,
                         block < general ? NULL : &system->levers.at[tile->first_levers + block - general],
                         block < restrained ? NULL
                                            : &system->slides.at[tile->first_slides + block - restrained]);
}

TileBlocks *assemble_tile_layout(ContactSystem *system, size_t number) {
    size_t first_slot = system->origins.count, sizes[ALL_GROUPS], next_lane[ALL_GROUPS];
    size_t colours = colour_tile(system, sizes);
    assemble_joint_slots(system, number);
    TileBlocks tile = lay_out_tile(system, colours, sizes, next_lane);
    tile.first_slot = first_slot;
    tile.end_slot = system->origins.count;
    tile.first_contact = system->lanes.count;
    tile.end_contact = tile.first_contact + system->placings.count;
    array_resize(&system->lanes, tile.end_contact);
    for (size_t i = 0; i < system->placings.count; i++)
        system->lanes.at[tile.first_contact + i] = system->placings.at[i].lane =
            (int32_t)next_lane[system->placings.at[i].lane]++;
    *array_push(&system->tiles) = tile;
    *array_push(&system->spans) = (Span){tile.first_block[0], tile.first_block[BATCH_KINDS]};
    return &system->tiles.at[system->tiles.count - 1];
}

static bool is_common(const TileBlocks *tile, const Placing *placing) {
    return placing->is_between_grains && placing->slot[0] && placing->slot[1] &&
           (size_t)placing->lane < tile->first_block[BATCH_GENERAL] * LANES;
}

/* An image of a global body has no copies of its own. */
static int32_t body_behind(const ContactSystem *system, int32_t guest) {
    const Body *body = &system->domain->bodies.at[guest];
    return tile_is_global(body->tile) ? system->joints.machinery->named[body->entry].index : guest;
}

static void couple_to_cell(ContactSystem *system, const NewContact *contacts, size_t count) {
    array_extend_zeroed(&system->coupling.images, system->blocks);
    for (size_t i = 0; i < count; i++) {
        size_t lane = (size_t)system->placings.at[i].lane;
        const Body *guest = &system->domain->bodies.at[contacts[i].guest];
        if (contact_system_slot(system, lane, 0) + contact_system_slot(system, lane, 1) > 0)
            cell_coupling_put(&system->coupling, lane, guest,
                              body_cell_axes(system->scene, system->controls, guest),
                              contacts[i].point.arm_b);
    }
}

/* A body has about eight contacts, and each needs these. */
static void list_responses(ContactSystem *system, const TileBlocks *tile) {
    if (tile->first_block[BATCH_GENERAL] == tile->first_block[BATCH_KINDS])
        return;
    array_resize(&system->responses, tile->end_slot - tile->first_slot);
    for (size_t i = 0; i < system->responses.count; i++)
        system->responses.at[i] = contact_system_body_response(
            system, &system->domain->bodies.at[system->origins.at[tile->first_slot + i].body]);
}

void contact_system_add_tile(ContactSystem *system, size_t number, const NewContact *contacts, size_t count) {
    array_resize(&system->placings, count);
    for (size_t i = 0; i < count; i++)
        system->placings.at[i] = (Placing){.slot = {contacts[i].host, contacts[i].guest},
                                           .warmth = (uint8_t)contacts[i].warmth,
                                           .is_between_grains = contacts[i].is_between_grains,
                                           .least_kind = contacts[i].is_welded ? BATCH_GENERAL : BATCH_ROUND};
    for (size_t i = 0; i < count && system->domain->cell.periodic; i++)
        system->placings.at[i].slot[1] = body_behind(system, contacts[i].guest);
    TileBlocks *tile = assemble_tile_layout(system, number);
    list_responses(system, tile);
    const Tile *own = &system->domain->tiles.at[number];
    closings_enter_tile(&system->closings, (size_t)(own->end - own->first), count);
    if (system->uses.restitution || system->uses.compliance)
        array_resize(&system->table->closings, tile->end_contact);
    if (system->uses.spring_history)
        array_resize(&system->table->springs, tile->end_contact);
    system->between_grains.count = 0;
    for (size_t i = 0; i < count; i++) {
        if (is_common(tile, &system->placings.at[i]))
            *array_push(&system->between_grains) = (int32_t)i;
        else if (!add_contact(system, tile, &contacts[i], tile->first_contact + i, system->placings.at[i]))
            system->table->contacts.at[tile->first_contact + i].gap = 0;
    }
    assemble_grain_lanes(system, contacts, tile->first_contact);
    if (cell_is_coupled(&system->coupling))
        couple_to_cell(system, contacts, count);
    if (system->uses.resistance)
        assemble_tile_resistances(system, tile, contacts);
}

void assemble_weights(ContactSystem *system) {
    for (size_t tile = 0; tile < system->tiles.count; tile++) {
        for (BatchKind kind = BATCH_GENERAL; kind < BATCH_KINDS; kind++) {
            BatchRun run = contact_system_run(system, tile, kind, false);
            assemble_own_blocks(system, run,
                                system->levers.at + ((const Levers *)run.levers - system->levers.at));
        }
    }
    assemble_resistance_weights(system);
    array_reset_zeroed(&system->asleep, system->alike.count);
    if (system->is_lean) {
        single_follow_assembly(system);
        return;
    }
    system->earlier_slots.count = 0;
    array_resize(&system->earlier_slots, system->slots.count);
    system->earlier_slots.at[0] = (Slot){0};
}

void contact_system_end(ContactSystem *system, const Halo *halo) {
    assemble_resistance_lanes(system);
    assemble_joint_lanes(system);
    SlotRoom slots = system->is_lean ? (SlotRoom){NULL, &system->single.slots, system->single.units.mass}
                                     : (SlotRoom){&system->slots, NULL, 1};
    copies_connect(&system->copies, system->domain, system->traits.at, halo, &system->origins, slots);
    assemble_weights(system);
    joint_system_weigh(&system->joints, system->slots.at);
    int64_t totals[] = {(int64_t)system->lanes.count, (int64_t)system->joints.rows.count,
                        lean_is_outgrown(system)};
    comm_sum_each(system->domain->comm, totals, COUNT_OF(totals));
    system->table->total = system->total_contacts = totals[0];
    system->total_joint_rows = totals[1];
    system->is_outgrown = totals[2] > 0;
}

void contact_system_release_sweeps(ContactSystem *system) {
    memory_release(system->earlier_slots.at, array_bytes(&system->earlier_slots));
    memory_release(system->single.earlier_slots.at, array_bytes(&system->single.earlier_slots));
}

void contact_system_shed(ContactSystem *system) {
    single_free(&system->single);
    system->single = (SinglePrecision){0};
    memory_give_back();
}

void contact_system_free(ContactSystem *system) {
    free_all(system->tiles.at, system->spans.at, system->colours.at, system->lanes.at, system->batches.at,
             system->levers.at, system->friction.at, system->mobility.at, system->tangent_mobility.at,
             system->offset.at, system->impulse.at, system->origins.at, system->slots.at, system->placings.at,
             system->earlier_slots.at, system->traits.at, system->colours_used.at, system->tallies.at,
             system->alike.at, system->asleep.at, system->slides.at, system->pull.at, system->compliance.at,
             system->tangent_compliance.at, system->pulled.at, system->coupling.images.at,
             system->responses.at, system->grain_lanes, system->between_grains.at, system->lane_impulses.at,
             system->rate_changes.at);
    resistance_system_free(&system->resistances);
    copies_free(&system->copies);
    single_free(&system->single);
    joint_system_free(&system->joints);
}
