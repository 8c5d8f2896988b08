/* Replaces a few tiles of a system that has been solved. The others keep their lanes, and so start from their
   answers. */
#include <assert.h>

#include "tiled/assembly.h"

#define LANE_ARRAYS(system)                                                                           \
    {                                                                                                 \
        &(system)->friction, &(system)->mobility, &(system)->tangent_mobility, &(system)->offset,     \
            &(system)->impulse, &(system)->compliance, &(system)->tangent_compliance, &(system)->pull \
    }

static void cut_to_contacts(const ContactSystem *system, LaneArray *array) {
    array->count = array->count / system->blocks * system->alike.count;
}

static void drop_twins_and_joints(ContactSystem *system) {
    assemble_resistance_restart(system);
    LaneArray *arrays[] = LANE_ARRAYS(system);
    for (size_t i = 0; i < COUNT_OF(arrays); i++)
        cut_to_contacts(system, arrays[i]);
    system->blocks = system->alike.count;
    *(system->is_lean ? &system->single.batches.count : &system->batches.count) = system->blocks;
    system->spans.count = system->tiles.count;
}

void contact_system_reopen(ContactSystem *system) {
    assert(!system->uses.welds);
    if (system->blocks > system->alike.count)
        drop_twins_and_joints(system);
    /* The copies' masses may change. */
    for (size_t i = 0; i < system->levers.count; i++)
        memset(system->levers.at[i].block, 0, sizeof system->levers.at->block);
    system->single.is_judged = system->single.is_current = false;
    assemble_traits(system);
}

/* The arrays that a tile has a part of. */
enum { BLOCKS, LEVERS, SLIDES, COLOUR_SPANS, SLOTS, CONTACTS, FAMILIES };

static void list_starts(const ContactSystem *system, size_t *starts[FAMILIES]) {
    size_t count = system->tiles.count;
    const size_t ends[FAMILIES] = {system->blocks,        system->levers.count,  system->slides.count,
                                   system->colours.count, system->origins.count, system->lanes.count};
    for (int family = 0; family < FAMILIES; family++) {
        starts[family] = memory_zeroed(count + 1, sizeof(size_t));
        starts[family][count] = ends[family];
    }
    for (size_t t = 0; t < count; t++) {
        const TileBlocks *tile = &system->tiles.at[t];
        const size_t firsts[FAMILIES] = {tile->first_block[0], tile->first_levers, tile->first_slides,
                                         tile->first_colour,   tile->first_slot,   tile->first_contact};
        for (int family = 0; family < FAMILIES; family++)
            starts[family][t] = firsts[family];
    }
}

static void shift_slots(int32_t slots[2][LANES], int32_t shift) {
    for (int side = 0; side < 2; side++)
        for (int lane = 0; lane < LANES; lane++)
            slots[side][lane] += slots[side][lane] ? shift : 0;
}

/* Rewrites all that counts from the start of an array, for a tile that is about to move by `shift`. That
   wraps around for a move toward the front. */
static void renumber(ContactSystem *system, TileBlocks *tile, size_t number, const size_t shift[FAMILIES]) {
    for (size_t block = tile->first_block[0]; block < tile->first_block[BATCH_KINDS] && shift[SLOTS] != 0;
         block++) {
        if (system->is_lean)
            shift_slots(system->single.batches.at[block].slot, (int32_t)shift[SLOTS] * SINGLE_SLOT_STRIDE);
        else
            shift_slots(system->batches.at[block].slot, (int32_t)shift[SLOTS]);
    }
    for (size_t i = tile->first_contact; i < tile->end_contact && shift[BLOCKS] != 0; i++)
        system->lanes.at[i] += (int32_t)shift[BLOCKS] * LANES;
    for (Span *colour = system->colours.at + tile->first_colour;
         colour < system->colours.at + tile->end_colour; colour++)
        *colour = (Span){colour->first + shift[BLOCKS], colour->end + shift[BLOCKS]};
    for (size_t slot = tile->first_slot; slot < tile->end_slot && tile != &system->tiles.at[number]; slot++)
        system->origins.at[slot].tile = (int32_t)number;
    assemble_joint_shift(system, number, shift[SLOTS]);
    for (int kind = 0; kind <= BATCH_KINDS; kind++)
        tile->first_block[kind] += shift[BLOCKS];
    tile->first_levers += shift[LEVERS];
    tile->first_slides += shift[SLIDES];
    tile->first_colour += shift[COLOUR_SPANS];
    tile->end_colour += shift[COLOUR_SPANS];
    tile->first_slot += shift[SLOTS];
    tile->end_slot += shift[SLOTS];
    tile->first_contact += shift[CONTACTS];
    tile->end_contact += shift[CONTACTS];
}

static void renumber_tiles(ContactSystem *system, size_t *const starts[FAMILIES], Splicing plan) {
    size_t next[FAMILIES] = {[SLOTS] = 1};
    for (size_t t = 0; t < plan.parts; t++) {
        size_t source = plan.source[t], shift[FAMILIES];
        for (int family = 0; family < FAMILIES; family++) {
            shift[family] = next[family] - starts[family][source];
            next[family] = starts[family][source + 1] + shift[family];
        }
        renumber(system, &system->tiles.at[source], t, shift);
        const TileBlocks *tile = memmove(&system->tiles.at[t], &system->tiles.at[source], sizeof *tile);
        system->spans.at[t] = (Span){tile->first_block[0], tile->first_block[BATCH_KINDS]};
    }
    system->tiles.count = system->spans.count = plan.parts;
    system->blocks = next[BLOCKS];
}

static void splice_blocks(ContactSystem *system, const size_t *starts, Splicing plan) {
    LaneArray *arrays[] = LANE_ARRAYS(system);
    for (size_t i = 0; i < COUNT_OF(arrays); i++)
        array_splice(arrays[i], starts, plan);
    if (system->is_lean)
        array_splice(&system->single.batches, starts, plan);
    else
        array_splice(&system->batches, starts, plan);
    array_splice(&system->alike, starts, plan);
    array_splice(&system->coupling.images, starts, plan);
    array_splice(&system->resistances.batches, starts, plan);
    array_splice(&system->resistances.starts, starts, plan);
}

void contact_system_splice(ContactSystem *system, Splicing plan) {
    size_t *starts[FAMILIES];
    list_starts(system, starts);
    renumber_tiles(system, starts, plan);
    splice_blocks(system, starts[BLOCKS], plan);
    array_splice(&system->levers, starts[LEVERS], plan);
    array_splice(&system->resistances.levers, starts[LEVERS], plan);
    array_splice(&system->slides, starts[SLIDES], plan);
    array_splice(&system->colours, starts[COLOUR_SPANS], plan);
    array_splice(&system->origins, starts[SLOTS], plan);
    array_splice(&system->lanes, starts[CONTACTS], plan);
    for (int family = 0; family < FAMILIES; family++)
        free(starts[family]);
}
