/* Shared by the files that assemble a ContactSystem. */
#pragma once

#include "tiled/system_entries.h"

void assemble_empty(ContactSystem *system);

/* Of all bodies that may have contacts. None has a slot yet. */
void assemble_traits(ContactSystem *system);

/* Adds a tile for the system's placings, which come with the bodies of its contacts, and are left with their
   slots and lanes. The lanes are still spare. `number` is the tile's in the domain. */
TileBlocks *assemble_tile_layout(ContactSystem *system, size_t number);

/* Completes the contacts, once the slots have their masses. */
void assemble_weights(ContactSystem *system);

/* Lengthens every array to `end` blocks, with each new lane spare. */
void assemble_spare_blocks(ContactSystem *system, size_t end);

/* Fills a contact's lane; `index` is its place in the table. `levers` is null in a round batch, and `slides`
   in all but a restrained one. Returns false, and leaves the lane spare, if nothing can move along the
   normal. */
bool assemble_lane(ContactSystem *system, const NewContact *contact, size_t index, const Placing *placing,
                   Levers *levers, Slides *slides);

/* The same and the rest of adding contacts, for most of them: the system's `between_grains`, which are round
   and free. They count from `first` in the table. */
void assemble_grain_lanes(ContactSystem *system, const NewContact *contacts, size_t first);

/* Once the slots have their masses: each general contact's own block of N. */
void assemble_own_blocks(const ContactSystem *system, BatchRun run, Levers *levers);

/* For the tile that is being added; then for all, after the last; and once the slots have their masses. */
void assemble_tile_resistances(ContactSystem *system, const TileBlocks *tile, const NewContact *contacts);
void assemble_resistance_lanes(ContactSystem *system);
void assemble_resistance_weights(ContactSystem *system);

/* Makes the twins' answers their starts, and forgets their weights. */
void assemble_resistance_restart(ContactSystem *system);

void assemble_joint_blocks(ContactSystem *system, JointTable *table);
void assemble_joint_slots(ContactSystem *system, size_t tile);
void assemble_joint_shift(ContactSystem *system, size_t tile, size_t slots); /* as its slots move */
void assemble_joint_lanes(ContactSystem *system);
