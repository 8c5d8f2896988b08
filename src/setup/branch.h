/* A scene with `from` is a branch: it starts at time 0 with the whole state of another run. All is
   collective. */
#pragma once

#include "formats/document.h"
#include "output/checkpoint.h"
#include "parallel/domain.h"

/* Completes a branch's document with what it leaves out. Any other document is returned as it is, and so is
   one that is already complete. Null on failure. */
const Node *branch_document(Arena *arena, Communicator *comm, const char *path, const Node *document,
                            Error *error);

/* Whether the entry only holds particles of the earlier run, which come with its state. */
static inline bool branch_fills_entry(const Scene *scene, const ParticleEntry *entry) {
    return scene->from.path.text && entry->source == PARTICLES_FROM_RUN && entry->from_entry.text &&
           strcmp(entry->file.path.text, scene->from.path.text) == 0 &&
           strcmp(entry->from_entry.text, entry->name.text) == 0;
}

/* Adds the particles and the contacts to the domain's loose ones, and sets the cell and the joints. Of
   `named`, those that the earlier run had get their state. */
bool branch_take_state(SavedParts parts, Body *named, double *grain_radius, Error *error);
