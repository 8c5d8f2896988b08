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

static bool face_is_exact(const Polytope *polytope, const Face *face, double rounding) {
    for (int32_t corner = 0; corner < face->count; corner++) {
        const Spoke *side = &polytope->spokes.at[polytope->sides[face->first + corner]];
        if (polytope->spokes.at[side->twin].to != side->from ||
            !(fabs(vec3_dot(face->normal, polytope->vertices.at[side->to]) - face->level) <= rounding))
            return false;
    }
    return face->fall > 0 && polytope_height(polytope, face->normal) - face->level <= rounding;
}

static void find_exact_vertices(Polytope *polytope, Arena *arena) {
    size_t count = polytope->vertices.count;
    double rounding = ROUNDING * farthest_distance(polytope->vertices.at, count, vec3_all(0));
    bool *is_exact = polytope->is_exact = arena_zeroed(arena, count, sizeof *is_exact);
    for (size_t i = 0; i < count; i++)
        is_exact[i] = polytope->first_spoke[i + 1] - polytope->first_spoke[i] >= 3;
    for (const Face *face = polytope->faces.at; face < polytope->faces.at + polytope->faces.count; face++) {
        bool is_sound = face_is_exact(polytope, face, rounding);
        for (int32_t corner = 0; corner < face->count; corner++)
            is_exact[polytope->corners[face->first + corner]] &= is_sound;
    }
    for (size_t i = 0; i < count; i++)
        polytope->exact_vertices += is_exact[i];
}

static int32_t most_spokes(const Polytope *polytope) {
    int32_t most = 0;
    for (const Spoke *spoke = polytope->spokes.at; spoke < polytope->spokes.at + polytope->spokes.count;
         spoke++) {
        int32_t at_vertex = polytope->first_spoke[spoke->from + 1] - polytope->first_spoke[spoke->from],
                at_face = polytope->faces.at[spoke->face].count;
        most = at_vertex > most ? at_vertex : most;
        most = at_face > most ? at_face : most;
    }
    return most;
}

static void inscribe_ball(Polytope *polytope) {
    polytope->middle = vec3_all(0);
    for (size_t i = 0; i < polytope->vertices.count; i++)
        polytope->middle =
            vec3_add_scaled(polytope->middle, 1 / (double)polytope->vertices.count, polytope->vertices.at[i]);
    polytope->inner_radius = INFINITY;
    for (const Face *face = polytope->faces.at; face < polytope->faces.at + polytope->faces.count; face++)
        polytope->inner_radius =
            lesser(polytope->inner_radius, face->level - vec3_dot(face->normal, polytope->middle));
}

void polytope_link(Polytope *polytope, Arena *arena) {
    count_spokes(polytope, arena);
    for (size_t i = polytope->faces.count; i-- > 0;)
        add_sides(polytope, (int32_t)i);
    for (size_t i = 0; i < polytope->spokes.count; i++)
        find_twin(polytope, &polytope->spokes.at[i]);
    for (size_t i = 0; i < polytope->faces.count; i++)
        polytope->faces.at[i].fall = fall_from(polytope, (int32_t)i);
    polytope->support = support_map_of(polytope->vertices.at, polytope->vertices.count, arena);
    find_exact_vertices(polytope, arena);
    polytope->most_spokes = most_spokes(polytope);
    inscribe_ball(polytope);
}

static inline double steepness_of(const Spoke *edge, Vec3 direction) {
    return fabs(vec3_dot(edge->along, direction));
}

Lean polytope_lean(const Polytope *polytope, Vec3 direction) {
    int32_t top = polytope_top(polytope, direction);
    const Spoke *spokes = polytope->spokes.at;
    /* The first and the last of the flattest edges, without a branch. They differ only on an aligned face. */
    int32_t first = 0, last = 0;
    double least = INFINITY, most = -INFINITY;
    for (int32_t i = polytope->first_spoke[top]; i < polytope->first_spoke[top + 1]; i++) {
        double steepness = steepness_of(&spokes[i], direction);
        first += (steepness < least) * (i - first);
        last += (steepness <= least) * (i - last);
        least = lesser(steepness, least);
    }
    Lean best = {spokes, spokes};
    for (const Spoke *edge = spokes + first; edge <= spokes + last; edge++) {
        const Spoke *sides[] = {edge, &spokes[edge->twin]};
        double left = vec3_dot(polytope->faces.at[sides[0]->face].normal, direction),
               right = vec3_dot(polytope->faces.at[sides[1]->face].normal, direction);
        if (steepness_of(edge, direction) == least && greater(left, right) > most) {
            most = greater(left, right);
            best = (Lean){edge, sides[right > left]};
        }
    }
    return best;
}
