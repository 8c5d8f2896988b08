/* The pairs of small clumps, and of those with spheres. Each couple of beads is met as two spheres are. A
   tile's pairs first list their couples, which are then taken all together, so that neither loop has a branch
   that cannot be foreseen. A pair that turns too fast for straight paths, or has too many couples, is left to
   the general search. */
#pragma once

#include "collision/cluster.h"
#include "contact/search.h"
#include "contact/shaped_record.h"

/* A pair whose couples have been listed. The first body is the smaller. */
typedef struct ClusterPair {
    size_t record;
    int32_t body[2];
    bool is_swapped;  /* whether that is the guest */
    double clearance; /* for the check */
} ClusterPair;

typedef struct Clusters {
    ARRAY(Cluster) by_body; /* without beads for those that no pair has asked for */
    Indices bodies;         /* the others */
    BeadGroups groups;

    /* Of the tile in hand. */
    ARRAY(ClusterPair) pairs;
    PartnerList couples;
} Clusters;

static inline bool are_clusters(Collider host, Collider guest) {
    return shape_is_cluster(host.shape) && shape_is_cluster(guest.shape);
}

/* After a new search. */
void clusters_forget(Clusters *clusters);

void clusters_free(Clusters *clusters);

static inline void clusters_begin_tile(Clusters *clusters) {
    clusters->pairs.count = clusters->couples.count = 0;
}

/* To find a tile's points: add each pair, which settles its record but for the points that are still to be
   appended, and then make those. Either may leave a record pending. */
void clusters_add_pair(Clusters *clusters, const Search *search, ShapedRecord *records, size_t record,
                       double envelope, double step);
void clusters_make_points(Clusters *clusters, const Search *search, ShapedRecord *records,
                          ContactPoints *points);

/* To check them at the latest velocities: follow those, and for each tile add the pairs in doubt, and
   measure. Each of `pairs` then has at most the least gap along its path, and its record a better `end_gap`.
 */
void clusters_follow_solve(Clusters *clusters, const Search *search, double step);
void clusters_add_suspect(Clusters *clusters, const Search *search, ShapedRecord *records, size_t record);
void clusters_measure_suspects(Clusters *clusters, ShapedRecord *records);
