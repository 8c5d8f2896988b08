/* The edges of a polytope, by which a search goes from a feature to its neighbours. */
#include "geometry/polytope.h"

/* In the distance of the farthest vertex from the origin. */
#define ROUNDING 1e-14

static void count_spokes(Polytope *polytope, Arena *arena) {
    int32_t *first = polytope->first_spoke = arena_zeroed(arena, polytope->vertices.count + 1, sizeof *first);
    size_t count = 0;
    for (size_t i = 0; i < polytope->faces.count; i++)
        count += (size_t)polytope->faces.at[i].count;
    for (size_t i = 0; i < count; i++)
        first[polytope->corners[i]]++;
    for (size_t i = 0; i < polytope->vertices.count; i++)
        first[i + 1] += first[i];
    polytope->spokes.at = arena_zeroed(arena, polytope->spokes.count = count, sizeof(Spoke));
    polytope->sides = arena_zeroed(arena, count, sizeof(int32_t));
}

/* Each vertex's spokes are filled in from their end, which leaves `first_spoke` at their start. */
static void add_sides(Polytope *polytope, int32_t index) {
    Face *face = &polytope->faces.at[index];
    face->level = vec3_dot(face->normal, face_corner(polytope, face, 0));
    for (int32_t corner = 0; corner < face->count; corner++) {
        int32_t from = polytope->corners[face->first + corner],
                to = polytope->corners[face->first + (corner + 1) % face->count],
                place = polytope->sides[face->first + corner] = --polytope->first_spoke[from];
        Vec3 edge = vec3_sub(polytope->vertices.at[to], polytope->vertices.at[from]),
             along = vec3_direction(edge, vec3_all(0));
        polytope->spokes.at[place] = (Spoke){
            along, vec3_cross(face->normal, along), vec3_length(edge), from, to, index, corner, place};
    }
}

/* One that has none stays its own. */
static void find_twin(const Polytope *polytope, Spoke *spoke) {
    for (int32_t i = polytope->first_spoke[spoke->to]; i < polytope->first_spoke[spoke->to + 1]; i++)
        spoke->twin = polytope->spokes.at[i].to == spoke->from ? i : spoke->twin;
}

static double fall_from(const Polytope *polytope, int32_t index) {
    const Face *face = &polytope->faces.at[index];
    const Spoke *spokes = polytope->spokes.at;
    double fall = 1;
    for (const int32_t *at = polytope->corners + face->first;
         at < polytope->corners + face->first + face->count; at++)
        for (int32_t i = polytope->first_spoke[*at]; i < polytope->first_spoke[*at + 1]; i++)
            if (spokes[i].face != index && spokes[spokes[i].twin].face != index)
                fall = lesser(fall, -vec3_dot(face->normal, spokes[i].along));
    return fall;
}

/* A closed surface of flat faces is convex if each of its edges is. */
static bool is_exact(const Polytope *polytope) {
    double rounding =
        ROUNDING * farthest_distance(polytope->vertices.at, polytope->vertices.count, vec3_all(0));
    for (const Spoke *spoke = polytope->spokes.at; spoke < polytope->spokes.at + polytope->spokes.count;
         spoke++) {
        const Face *face = &polytope->faces.at[spoke->face];
        if (polytope->spokes.at[spoke->twin].to != spoke->from || !(face->fall > 0) ||
            !(fabs(vec3_dot(face->normal, polytope->vertices.at[spoke->to]) - face->level) <= rounding))
            return false;
    }
    return true;
}

void polytope_link(Polytope *polytope, Arena *arena) {
    count_spokes(polytope, arena);
    for (size_t i = polytope->faces.count; i-- > 0;)
        add_sides(polytope, (int32_t)i);
    for (size_t i = 0; i < polytope->spokes.count; i++)
        find_twin(polytope, &polytope->spokes.at[i]);
    for (size_t i = 0; i < polytope->faces.count; i++)
        polytope->faces.at[i].fall = fall_from(polytope, (int32_t)i);
    polytope->is_exact = is_exact(polytope);
}

Lean polytope_lean(const Polytope *polytope, Vec3 direction) {
    int32_t top = farthest_point(polytope->vertices.at, polytope->vertices.count, direction);
    const Spoke *spokes = polytope->spokes.at;
    Lean best = {spokes, spokes};
    double least = INFINITY, most = -INFINITY;
    for (const Spoke *edge = spokes + polytope->first_spoke[top];
         edge < spokes + polytope->first_spoke[top + 1]; edge++) {
        double steepness = fabs(vec3_dot(edge->along, direction));
        if (steepness > least)
            continue;
        const Spoke *twin = &spokes[edge->twin];
        double left = vec3_dot(polytope->faces.at[edge->face].normal, direction),
               right = vec3_dot(polytope->faces.at[twin->face].normal, direction);
        if (steepness == least && greater(left, right) <= most)
            continue;
        least = steepness;
        most = greater(left, right);
        best = (Lean){edge, left >= right ? edge : twin};
    }
    return best;
}
