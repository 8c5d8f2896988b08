#include "geometry/polytope.h"

#include <libqhull_r/qhull_ra.h>

/* Faces that are flat to this share of the size are merged, so that points rounded to single precision still
   give whole faces. */
#define QHULL_COMMAND "qhull C-1e-6"
#define LEAST_WIDTH 1e-5

Polytope polytope_of_box(Vec3 size, Arena *arena) {
    static const int32_t corners[] = {0, 4, 6, 2, 1, 3, 7, 5, 0, 1, 5, 4, 2, 6, 7, 3, 0, 2, 3, 1, 4, 5, 7, 6};
    Polytope box = {.vertices = {arena_zeroed(arena, 8, sizeof(Vec3)), 8},
                    .faces = {arena_zeroed(arena, 6, sizeof(Face)), 6},
                    .corners = arena_copy(arena, corners, COUNT_OF(corners), sizeof *corners)};
    for (int i = 0; i < 8; i++)
        box.vertices.at[i] =
            vec3_times(size, (Vec3){i & 1 ? 0.5 : -0.5, i & 2 ? 0.5 : -0.5, i & 4 ? 0.5 : -0.5});
    for (int i = 0; i < 6; i++)
        box.faces.at[i] =
            (Face){.normal = vec3_scale(i % 2 ? 1 : -1, vec3_axis(i / 2)), .first = 4 * i, .count = 4};
    polytope_link(&box, arena);
    return box;
}

/* The normal comes from the corners, because Qhull's is that of one triangle of a merged face. */
static void finish_face(Polytope *hull, Face *face, Vec3 outward) {
    Vec3 area = {0};
    for (int32_t i = 2; i < face->count; i++)
        area = vec3_add(area, vec3_area(face_corner(hull, face, 0), face_corner(hull, face, i - 1),
                                        face_corner(hull, face, i)));
    bool reversed = vec3_dot(area, outward) < 0;
    face->normal = vec3_direction(vec3_scale(reversed ? -1 : 1, area), outward);
    for (int32_t *low = hull->corners + face->first, *high = low + face->count - 1; reversed && low < high;
         low++, high--) {
        int32_t kept = *low;
        *low = *high;
        *high = kept;
    }
}

static Polytope copy_hull(qhT *qh, const Vec3 *points, size_t count, Arena *arena) {
    /* By Euler's formula, there are fewer than six corners for each vertex. */
    Polytope hull = {.vertices.at = arena_zeroed(arena, (size_t)qh->num_vertices, sizeof(Vec3)),
                     .faces.at = arena_zeroed(arena, (size_t)qh->num_facets, sizeof(Face)),
                     .corners = arena_zeroed(arena, 6 * (size_t)qh->num_vertices, sizeof(int32_t))};
    int32_t *index_of = memory_zeroed(count, sizeof(int32_t)), corners = 0;
    for (vertexT *vertex = qh->vertex_list; vertex && vertex->next; vertex = vertex->next) {
        index_of[qh_pointid(qh, vertex->point)] = (int32_t)hull.vertices.count;
        hull.vertices.at[hull.vertices.count++] = points[qh_pointid(qh, vertex->point)];
    }
    for (facetT *facet = qh->facet_list; facet && facet->next; facet = facet->next) {
        setT *ring = qh_facet3vertex(qh, facet);
        Face *face = &hull.faces.at[hull.faces.count++];
        *face = (Face){.first = corners, .count = qh_setsize(qh, ring)};
        for (const setelemT *member = ring->e; member < ring->e + face->count; member++)
            hull.corners[corners++] = index_of[qh_pointid(qh, ((vertexT *)member->p)->point)];
        qh_settempfree(qh, &ring);
        finish_face(&hull, face, (Vec3){facet->normal[0], facet->normal[1], facet->normal[2]});
    }
    free(index_of);
    polytope_link(&hull, arena);
    return hull;
}

Polytope polytope_of_points(const Vec3 *points, size_t count, Arena *arena) {
    Bounds bounds = bounds_of_points(points, count);
    double size = vec3_largest(bounds_size(bounds));
    if (count < 4 || !isnormal(size))
        return (Polytope){0};
    Vec3 *scaled = memory_zeroed(count, sizeof(Vec3));
    for (size_t i = 0; i < count; i++)
        scaled[i] = vec3_scale(1 / size, vec3_sub(points[i], bounds_centre(bounds)));

    /* Qhull explains a flat input at length, in its own terms. */
    FILE *unheard = fopen("/dev/null", "w");
    char command[] = QHULL_COMMAND;
    qhT state;
    qh_zero(&state, unheard);
    Polytope hull = {0};
    if (qh_new_qhull(&state, 3, (int)count, (coordT *)scaled, False, command, NULL, unheard) == 0)
        hull = copy_hull(&state, points, count, arena);
    qh_freeqhull(&state, !qh_ALL);
    qh_memfreeshort(&state, &(int){0}, &(int){0});
    fclose(unheard);
    free(scaled);
    return hull.faces.count > 0 && polytope_least_width(&hull) > LEAST_WIDTH * size ? hull : (Polytope){0};
}

double polytope_least_width(const Polytope *polytope) {
    /* A fine hull is about as wide across any of many neighbouring faces, so some hundreds stand for all. */
    size_t stride = 1 + polytope->faces.count / 512;
    double least = INFINITY;
    for (size_t i = 0; i < polytope->faces.count; i += stride) {
        const Face *face = &polytope->faces.at[i];
        int32_t opposite = polytope_top(polytope, vec3_scale(-1, face->normal));
        least = lesser(least, vec3_dot(face->normal, vec3_sub(face_corner(polytope, face, 0),
                                                              polytope->vertices.at[opposite])));
    }
    return least;
}
