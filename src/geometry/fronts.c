#include "geometry/fronts.h"

/* Fewer are all tried sooner than a few are reached through their neighbours. */
enum { FEWEST_FACES_SPREAD_OVER = 200 };

static inline bool is_front(const Face *face, const Viewpoint *view) {
    return vec3_dot(face->normal, view->point) - face->level >= -view->slack;
}

/* Which faces those are is unpredictable, so they are picked without a branch. */
static size_t scan(const Polytope *polytope, Viewpoint view, size_t next, Fronts *fronts) {
    int count = 0;
    for (; next < polytope->faces.count && count < MOST_FRONTS; next++) {
        fronts->faces[count] = (int32_t)next;
        count += is_front(&polytope->faces.at[next], &view);
    }
    fronts->count = count;
    return next;
}

static void offer(const Polytope *polytope, const Viewpoint *view, int32_t face, Fronts *fronts) {
    if (fronts->count == MOST_FRONTS || !is_front(&polytope->faces.at[face], view))
        return;
    int repeats = 0;
    for (int i = 0; i < fronts->count; i++)
        repeats += fronts->faces[i] == face;
    fronts->faces[fronts->count] = face;
    fronts->count += repeats == 0;
}

/* Around a point that is not deep inside, the fronts on its side of the solid hang together. False if they
   are too many, or do not begin where expected. */
static bool spread(const Polytope *polytope, const Viewpoint *view, Fronts *fronts) {
    const Spoke *spokes = polytope->spokes.at;
    int32_t top = polytope_top(polytope, view->outward);
    fronts->count = 0;
    for (int32_t i = polytope->first_spoke[top]; i < polytope->first_spoke[top + 1]; i++)
        offer(polytope, view, spokes[i].face, fronts);
    for (int i = 0; i < fronts->count && fronts->count < MOST_FRONTS; i++) {
        const Face *face = &polytope->faces.at[fronts->faces[i]];
        for (int32_t side = face->first; side < face->first + face->count; side++)
            offer(polytope, view, spokes[spokes[polytope->sides[side]].twin].face, fronts);
    }
    return fronts->count > 0 && fronts->count < MOST_FRONTS;
}

size_t polytope_fronts(const Polytope *polytope, const Viewpoint *view, size_t first, Fronts *fronts) {
    if (first == 0 && polytope->faces.count >= FEWEST_FACES_SPREAD_OVER &&
        fronts_are_gentle(polytope, view, 0) && spread(polytope, view, fronts))
        return polytope->faces.count;
    return scan(polytope, *view, first, fronts);
}

/* No face's plane cuts the inner ball, and the point is too near to that along any steeper normal. */
bool fronts_are_gentle(const Polytope *polytope, const Viewpoint *view, double cosine) {
    Vec3 offset = vec3_sub(view->point, polytope->middle), sideways = vec3_across(offset, view->outward);
    double height = vec3_dot(offset, view->outward),
           room = polytope->inner_radius - view->slack - cosine * height;
    return height > 0 && room > 0 && vec3_dot(sideways, sideways) < room * room;
}
