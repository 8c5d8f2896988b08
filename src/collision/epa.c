/* The expanding polytope algorithm. A polytope within a - b grows towards the part of its surface that is
   nearest to the origin. Depths are signed, so the origin may lie on the surface or just outside. */
#include <assert.h>

#include "collision/simplex.h"

enum { MOST_CORNERS = 100, MOST_FACETS = 2 * MOST_CORNERS + 50 };
static_assert(MOST_CORNERS <= UINT8_MAX, "a facet names each corner in one byte");

/* In sizes: a height over a facet that is only rounding, and the width below which a - b counts as flat. */
#define COPLANAR 1e-13
#define FLAT 1e-9

typedef struct Facet {
    Vec3 outward;
    double depth;
    uint8_t corner[3];
} Facet;

typedef struct Expansion {
    int corner_count, facet_count;
    Difference corners[MOST_CORNERS];
    Facet facets[MOST_FACETS];
} Expansion;

/* Unit normals across the simplex, which has fewer than four corners. */
static int normals_across(const Simplex *simplex, Vec3 normals[3]) {
    const Difference *c = simplex->corners;
    for (int i = 0; i < 3; i++)
        normals[i] = vec3_axis(i);
    if (simplex->count == 2)
        vec3_tangents(vec3_direction(vec3_sub(c[1].at, c[0].at), vec3_axis(2)), &normals[0], &normals[1]);
    if (simplex->count == 3)
        normals[0] = vec3_direction(vec3_area(c[0].at, c[1].at, c[2].at), vec3_axis(2));
    return 4 - simplex->count;
}

/* False if a - b is flat. The probe has then tried its normals. */
static bool add_dimension(Probe *probe, Simplex *simplex) {
    Vec3 normals[3];
    double widest = FLAT * probe->size;
    bool found = false;
    for (int i = 2 * normals_across(simplex, normals); i-- > 0;) {
        Vec3 normal = vec3_scale(i % 2 ? 1 : -1, normals[i / 2]);
        Difference corner = probe_along(probe, normal);
        double width = vec3_dot(normal, vec3_sub(simplex->corners[0].at, corner.at));
        if (width > widest) {
            widest = width;
            simplex->corners[simplex->count] = corner;
            found = true;
        }
    }
    simplex->count += found;
    return found;
}

static void add_facet(Expansion *hull, uint8_t first, uint8_t second, uint8_t third) {
    assert(hull->facet_count < MOST_FACETS);
    Vec3 facing = vec3_area(hull->corners[first].at, hull->corners[second].at, hull->corners[third].at);
    double area = vec3_length(facing);
    Vec3 outward = vec3_scale(area > 0 ? 1 / area : 0, facing);
    hull->facets[hull->facet_count++] = (Facet){
        outward, area > 0 ? vec3_dot(outward, hull->corners[first].at) : INFINITY, {first, second, third}};
}

static void start_hull(Expansion *hull, const Simplex *simplex) {
    const Difference *c = simplex->corners;
    uint8_t swapped = vec3_dot(vec3_area(c[0].at, c[1].at, c[2].at), vec3_sub(c[3].at, c[0].at)) > 0;
    uint8_t one = 1 + swapped, two = 2 - swapped;
    memcpy(hull->corners, c, sizeof simplex->corners);
    hull->corner_count = 4;
    hull->facet_count = 0;
    add_facet(hull, 0, one, two);
    add_facet(hull, 0, 3, one);
    add_facet(hull, one, 3, two);
    add_facet(hull, two, 3, 0);
}

typedef struct Horizon {
    int count;
    uint8_t edges[3 * MOST_FACETS][2];
} Horizon;

/* An edge between two removed facets comes twice, and cancels. */
static void toggle_edge(Horizon *horizon, uint8_t from, uint8_t to) {
    for (int i = 0; i < horizon->count; i++) {
        if (horizon->edges[i][0] == to && horizon->edges[i][1] == from) {
            memmove(horizon->edges[i], horizon->edges[--horizon->count], sizeof horizon->edges[i]);
            return;
        }
    }
    assert((size_t)horizon->count < COUNT_OF(horizon->edges));
    horizon->edges[horizon->count][0] = from;
    horizon->edges[horizon->count++][1] = to;
}

static void add_corner(Expansion *hull, Difference corner, double size) {
    Horizon horizon;
    horizon.count = 0;
    for (int i = hull->facet_count; i-- > 0;) {
        Facet *facet = &hull->facets[i];
        if (vec3_dot(facet->outward, corner.at) - facet->depth <= -COPLANAR * size)
            continue;
        for (int k = 0; k < 3; k++)
            toggle_edge(&horizon, facet->corner[k], facet->corner[(k + 1) % 3]);
        *facet = hull->facets[--hull->facet_count];
    }
    assert(hull->corner_count < MOST_CORNERS);
    hull->corners[hull->corner_count] = corner;
    for (int i = 0; i < horizon.count && hull->facet_count < MOST_FACETS; i++)
        add_facet(hull, horizon.edges[i][0], horizon.edges[i][1], (uint8_t)hull->corner_count);
    hull->corner_count++;
}

static const Facet *shallowest_facet(const Expansion *hull) {
    const Facet *best = hull->facets;
    for (const Facet *facet = best + 1; facet < hull->facets + hull->facet_count; facet++)
        best = facet->depth < best->depth ? facet : best;
    return best;
}

/* A face of a - b may be several facets, and only one of them lies over the origin. */
static Difference nearest_on_facets(const Expansion *hull, double depth) {
    Difference best = hull->corners[0];
    double least = INFINITY;
    for (const Facet *facet = hull->facets; facet < hull->facets + hull->facet_count; facet++) {
        if (facet->depth > depth)
            continue;
        Simplex triangle = {3,
                            {hull->corners[facet->corner[0]], hull->corners[facet->corner[1]],
                             hull->corners[facet->corner[2]]}};
        Difference nearest = simplex_nearest(&triangle);
        if (vec3_dot(nearest.at, nearest.at) < least) {
            least = vec3_dot(nearest.at, nearest.at);
            best = nearest;
        }
    }
    return best;
}

void probe_depth(Probe *probe, Simplex simplex) {
    if (simplex.count < 4) {
        Simplex spare = simplex;
        probe->best.point = simplex_nearest(&spare).on_a;
    }
    while (simplex.count < 4)
        if (!add_dimension(probe, &simplex))
            return;
    Expansion hull;
    start_hull(&hull, &simplex);
    double precision = PRECISION * probe->size;
    while (hull.facet_count > 0) {
        const Facet *facet = shallowest_facet(&hull);
        if (isinf(facet->depth))
            return;
        Difference corner = probe_along(probe, vec3_negated(facet->outward));
        if (probe->best.gap >= probe->reach)
            return;
        if (-probe->best.gap - facet->depth <= precision || hull.corner_count == MOST_CORNERS) {
            Difference nearest = nearest_on_facets(&hull, facet->depth + precision);
            probe->best.point = nearest.on_a;
            probe->at_most =
                lesser(facet->depth >= 0 ? -facet->depth : vec3_length(nearest.at), probe->at_most);
            return;
        }
        add_corner(&hull, corner, probe->size);
    }
}
