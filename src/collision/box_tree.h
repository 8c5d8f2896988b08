/* Finds, among many boxes, those that overlap a given one. */
#pragma once

#include "collision/broad_phase.h"

/* The caller fills `items`, whose bounds must be finite. Building reorders them. */
typedef struct BoxTree {
    ARRAY(BoxedItem) items;
    ARRAY(Bounds) nodes; /* as a heap: each holds a run of the items, which its two children halve */
} BoxTree;

void box_tree_build(BoxTree *tree);

/* Replaces `found` by the items' indices, in an order that depends only on the items. */
void box_tree_find(const BoxTree *tree, const Bounds *bounds, Indices *found);

void box_tree_free(BoxTree *tree);
