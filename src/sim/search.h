/* Finds the pairs of bodies that may touch during a step, each in the tile of its host. */
#pragma once

#include "collision/broad_phase.h"
#include "collision/shaped_pair.h"
#include "collision/sphere_pair.h"
#include "model/scene.h"
#include "parallel/halo.h"

typedef struct Pair {
    int32_t host, guest;
} Pair;

typedef ARRAY(Pair) Pairs;

typedef struct Search {
    const Scene *scene;
    Domain *domain;
    Motions motions; /* parallel to the bodies */
    Halo halo;
    Pairs pairs; /* by tile, then by the ids of host and guest, whatever the ranks */
    ARRAY(size_t) tile_start;

    /* Scratch space. */
    BroadPhase broad_phase;
    Pairs found;
    ARRAY(size_t) host_start;
} Search;

/* Plans the path of an owned or global body from its motion's `next`, with `margin` to spare. */
void search_plan(Search *search, size_t body, double step, double margin);

/* How far a body's surface moves by turning, where that takes it out of its bounds. */
double search_turning_travel(const Search *search, size_t body, double step);

/* Collective. Rebuilds the ghosts, and lists the pairs that come within their margins. */
void search_run(Search *search, double step);
void search_free(Search *search);

static inline Collider search_collider(const Search *search, int32_t index) {
    const Body *body = &search->domain->bodies.at[index];
    return (Collider){body, scene_shape(search->scene, body->entry), &search->motions.at[index].next};
}
