/* A walk from features to their neighbours, until each of the two lies in the other's Voronoi region.

   Its start must not show in the result, because a rank that has just been given a pair has none. So features
   count only if they are *clearly* closest: by such margins that no others are, and that the normal of GJK or
   EPA points to them. The result is then formed from those features alone. A walk that finds none is followed
   by that search, whose own answer stands only if its normal points to none either. If the search has
   stalled, all pairs of features that it has not ruled out are tried. Lengths are in sizes. */
#include "collision/closest.h"

#include "collision/simplex.h"

#define SETTLED (2 * PRECISION) /* how far the bounds of a search may lie apart */
/* Its normal is then off by at most this over the margin to a feature's rim, or by the root of this over the
   distance. Both with a factor of safety. */
#define SHORTFALL (16 * SETTLED)
#define WIDEST_ERROR 1e-3  /* that the margins may leave to such a normal */
#define LEAST_SINE 1e-6    /* between edges that have a normal */
#define MARGIN_IN_DEPTHS 4 /* that the features of an overlap need */

enum { MOST_MOVES = 12 };

typedef enum Verdict { MOVED, UNCLEAR, CLEAR } Verdict;

typedef struct Walk {
    const Placed *solid[2];
    const Polytope *polytope[2];
    Vec3 centre_of_a;
    double size;
    Closest at;
    Separation found;
} Walk;

/* The spoke that climbs most along a direction, and the sine at which it does. */
typedef struct Climb {
    int32_t spoke;
    double rise;
} Climb;

static Verdict move_to(Walk *walk, int side, ElementKind kind, int32_t index) {
    walk->at.kind[side] = (uint8_t)kind;
    walk->at.index[side] = (uint16_t)index;
    return MOVED;
}

static inline Vec3 vertex_at(const Walk *walk, int side, int32_t vertex) {
    return placed_point(walk->solid[side], walk->polytope[side]->vertices.at[vertex]);
}

static inline Vec3 seen_by(const Walk *walk, int side, Vec3 direction) {
    return mat3_transposed_times(&walk->solid[side]->rotation, direction);
}

/* Always the same way round, so that it always rounds alike. */
static inline const Spoke *edge_of(const Walk *walk, int side) {
    const Spoke *spokes = walk->polytope[side]->spokes.at, *edge = &spokes[walk->at.index[side]];
    return edge->from < edge->to ? edge : &spokes[edge->twin];
}

static inline Climb climb_from(const Polytope *polytope, int32_t vertex, Vec3 direction) {
    Climb best = {0, -1};
    for (int32_t i = polytope->first_spoke[vertex]; i < polytope->first_spoke[vertex + 1]; i++) {
        double rise = vec3_dot(polytope->spokes.at[i].along, direction);
        best.spoke = rise > best.rise ? i : best.spoke;
        best.rise = greater(rise, best.rise);
    }
    return best;
}

/* At most the sine at which the other edges at its ends fall away, for a direction between the normals of its
   faces. That is a sum of those normals, and each such edge falls away from one of the faces at least. */
static inline double fall_from_edge(const Polytope *polytope, const Spoke *edge, Vec3 direction) {
    const Spoke *twin = &polytope->spokes.at[edge->twin];
    return -greater(vec3_dot(twin->inward, direction) * polytope->faces.at[edge->face].fall,
                    vec3_dot(edge->inward, direction) * polytope->faces.at[twin->face].fall);
}

/* `outward` leads from the feature of one side to the other, on which `point` lies. */
static inline void note(Walk *walk, int side, Vec3 outward, double gap, Vec3 point) {
    walk->found = side ? (Separation){outward, gap, point}
                       : (Separation){vec3_negated(outward), gap, vec3_add_scaled(point, -gap, outward)};
}

/* For features that fix the normal, within `margin` of their rims. An overlap must also be the shortest way
   out: a - b holds a disc of that radius and the centre of a, and their hull must hold a ball as large as the
   depth. */
static Verdict judge_fixed(const Walk *walk, double margin, double fall) {
    double depth = -walk->found.gap;
    if (!(margin > 0 && margin * lesser(fall, WIDEST_ERROR) > SHORTFALL * walk->size))
        return UNCLEAR;
    if (depth <= 0)
        return CLEAR;
    Vec3 inside = vec3_sub(walk->centre_of_a, vec3_add_scaled(walk->found.point, depth, walk->found.normal));
    return margin > MARGIN_IN_DEPTHS * depth && margin * (vec3_dot(inside, walk->found.normal) / 2 - depth) >
                                                    MARGIN_IN_DEPTHS * depth * vec3_length(inside)
               ? CLEAR
               : UNCLEAR;
}

/* For those that leave the normal free to turn. */
static Verdict judge_free(const Walk *walk, double margin, double fall) {
    double error = lesser(fall, WIDEST_ERROR), least = SHORTFALL * walk->size;
    return error > 0 && margin * error > least && walk->found.gap * error * error > least ? CLEAR : UNCLEAR;
}

/* An edge of the other side leads down to a face, from `high` to `low`. Its nearest point is that end, or
   where it leaves the face. */
static Verdict slide_over_face(Walk *walk, int side, int32_t index, const Spoke *edge) {
    const Polytope *polytope = walk->polytope[side];
    const Face *face = &polytope->faces.at[index];
    Vec3 high = placed_localise(walk->solid[side], vertex_at(walk, !side, edge->from)),
         low = placed_localise(walk->solid[side], vertex_at(walk, !side, edge->to));
    double soonest = 1;
    move_to(walk, side, ELEMENT_FACE, index);
    for (const int32_t *at = polytope->sides + face->first; at < polytope->sides + face->first + face->count;
         at++) {
        const Spoke *rim = &polytope->spokes.at[*at];
        double start = vec3_dot(rim->inward, vec3_sub(high, polytope->vertices.at[rim->from])),
               end = vec3_dot(rim->inward, vec3_sub(low, polytope->vertices.at[rim->from]));
        if (end < start && start < soonest * (start - end)) {
            soonest = start / (start - end);
            move_to(walk, side, ELEMENT_EDGE, *at);
        }
    }
    return soonest < 1 ? move_to(walk, !side, ELEMENT_EDGE, edge->twin)
                       : move_to(walk, !side, ELEMENT_VERTEX, edge->to);
}

/* In these, `side` has the larger feature. */
static Verdict check_face_and_vertex(Walk *walk, int side) {
    const Placed *solid = walk->solid[side];
    const Polytope *polytope = walk->polytope[side], *other = walk->polytope[!side];
    const Face *face = &polytope->faces.at[walk->at.index[side]];
    Vec3 point = vertex_at(walk, !side, walk->at.index[!side]), local = placed_localise(solid, point);
    double margin = INFINITY;
    int32_t nearest = 0;
    for (const int32_t *at = polytope->sides + face->first; at < polytope->sides + face->first + face->count;
         at++) {
        const Spoke *rim = &polytope->spokes.at[*at];
        double within = vec3_dot(rim->inward, vec3_sub(local, polytope->vertices.at[rim->from]));
        nearest = within < margin ? *at : nearest;
        margin = lesser(within, margin);
    }
    if (margin < 0)
        return move_to(walk, side, ELEMENT_EDGE, nearest);
    Vec3 outward = mat3_times(&solid->rotation, face->normal);
    Climb climb = climb_from(other, walk->at.index[!side], seen_by(walk, !side, vec3_negated(outward)));
    if (climb.rise > 0)
        return slide_over_face(walk, side, walk->at.index[side], &other->spokes.at[climb.spoke]);
    note(walk, side, outward, solid->scale * (vec3_dot(face->normal, local) - face->level), point);
    return judge_fixed(walk, solid->scale * margin, lesser(face->fall, -climb.rise));
}

/* The face beside an edge that a direction leans over, or -1. From within, it leans over both. */
static inline int32_t face_under(const Polytope *polytope, const Spoke *edge, Vec3 direction) {
    const Spoke *twin = &polytope->spokes.at[edge->twin];
    double left = vec3_dot(edge->inward, direction), right = vec3_dot(twin->inward, direction);
    return greater(left, right) <= 0 ? -1 : left > right ? edge->face : twin->face;
}

static Verdict check_edge_and_vertex(Walk *walk, int side) {
    const Placed *solid = walk->solid[side];
    const Polytope *polytope = walk->polytope[side];
    const Spoke *edge = edge_of(walk, side);
    Vec3 point = vertex_at(walk, !side, walk->at.index[!side]),
         offset = vec3_sub(placed_localise(solid, point), polytope->vertices.at[edge->from]);
    double along = vec3_dot(offset, edge->along), margin = lesser(along, edge->length - along);
    if (margin < 0)
        return move_to(walk, side, ELEMENT_VERTEX, along < 0 ? edge->from : edge->to);
    offset = vec3_add_scaled(offset, -along, edge->along);
    int32_t face = face_under(polytope, edge, offset);
    if (face >= 0)
        return move_to(walk, side, ELEMENT_FACE, face);
    double distance = vec3_length(offset);
    if (distance == 0)
        return UNCLEAR;
    Vec3 away = vec3_scale(1 / distance, offset), outward = mat3_times(&solid->rotation, away);
    Climb climb =
        climb_from(walk->polytope[!side], walk->at.index[!side], seen_by(walk, !side, vec3_negated(outward)));
    if (climb.rise > 0)
        return move_to(walk, !side, ELEMENT_EDGE, climb.spoke);
    note(walk, side, outward, solid->scale * distance, point);
    return judge_free(walk, solid->scale * margin, lesser(fall_from_edge(polytope, edge, away), -climb.rise));
}

static Verdict check_vertices(Walk *walk) {
    Vec3 point = vertex_at(walk, 0, walk->at.index[0]),
         apart = vec3_sub(point, vertex_at(walk, 1, walk->at.index[1]));
    double distance = vec3_length(apart);
    if (distance == 0)
        return UNCLEAR;
    Vec3 normal = vec3_scale(1 / distance, apart);
    Climb climbs[] = {
        climb_from(walk->polytope[0], walk->at.index[0], seen_by(walk, 0, vec3_negated(normal))),
        climb_from(walk->polytope[1], walk->at.index[1], seen_by(walk, 1, normal))};
    int side = climbs[1].rise > climbs[0].rise;
    if (climbs[side].rise > 0)
        return move_to(walk, side, ELEMENT_EDGE, climbs[side].spoke);
    note(walk, 1, normal, distance, point);
    return judge_free(walk, INFINITY, -climbs[side].rise);
}

/* An edge as it lies in space, and how far along it the other's line is nearest. */
typedef struct Line {
    const Spoke *edge;
    Vec3 start, along;
    double nearest, margin;
} Line;

static inline void line_load(Line *line, const Walk *walk, int side) {
    line->edge = edge_of(walk, side);
    line->start = vertex_at(walk, side, line->edge->from);
    line->along = mat3_times(&walk->solid[side]->rotation, line->edge->along);
}

static Verdict leave_edge_for_face(Walk *walk, int side, int32_t face, const Line *other) {
    double rise = vec3_dot(walk->polytope[side]->faces.at[face].normal, seen_by(walk, side, other->along));
    return slide_over_face(walk, side, face,
                           rise < 0 ? other->edge : &walk->polytope[!side]->spokes.at[other->edge->twin]);
}

/* For edges that cross, seen along `normal`, which may point either way. */
static Verdict check_crossing(Walk *walk, const Line lines[2], Vec3 normal, double margin) {
    Vec3 seen[] = {seen_by(walk, 0, vec3_negated(normal)), seen_by(walk, 1, normal)};
    double inward = 0, fall = 1;
    for (int side = 0; side < 2; side++)
        inward +=
            vec3_dot(seen[side], vec3_add(lines[side].edge->inward,
                                          walk->polytope[side]->spokes.at[lines[side].edge->twin].inward));
    double sign = inward > 0 ? -1 : 1;
    for (int side = 0; side < 2; side++) {
        Vec3 outward = vec3_scale(sign, seen[side]);
        int32_t face = face_under(walk->polytope[side], lines[side].edge, outward);
        if (face >= 0)
            return leave_edge_for_face(walk, side, face, &lines[!side]);
        fall = lesser(fall, fall_from_edge(walk->polytope[side], lines[side].edge, outward));
    }
    note(walk, 1, vec3_scale(sign, normal), sign * vec3_dot(normal, vec3_sub(lines[0].start, lines[1].start)),
         vec3_add_scaled(lines[0].start, lines[0].nearest, lines[0].along));
    return judge_fixed(walk, margin, fall);
}

static Verdict check_edges(Walk *walk) {
    Line lines[2];
    line_load(&lines[0], walk, 0);
    line_load(&lines[1], walk, 1);
    Vec3 across = vec3_cross(lines[0].along, lines[1].along),
         apart = vec3_sub(lines[1].start, lines[0].start);
    double square = vec3_dot(across, across);
    if (square < LEAST_SINE * LEAST_SINE)
        return UNCLEAR;
    Vec3 lever = vec3_scale(1 / square, vec3_cross(across, apart));
    for (int side = 0; side < 2; side++) {
        Line *line = &lines[side];
        line->nearest = vec3_dot(lever, lines[!side].along);
        line->margin = lesser(line->nearest, walk->solid[side]->scale * line->edge->length - line->nearest);
    }
    int side = lines[1].margin < lines[0].margin;
    if (lines[side].margin < 0)
        return move_to(walk, side, ELEMENT_VERTEX,
                       lines[side].nearest < 0 ? lines[side].edge->from : lines[side].edge->to);
    double sine = sqrt(square);
    return check_crossing(walk, lines, vec3_scale(1 / sine, across), sine * lines[side].margin);
}

static Verdict check_by_kinds(Walk *walk) {
    int side = walk->at.kind[1] > walk->at.kind[0];
    if (walk->at.kind[side] == ELEMENT_FACE)
        return check_face_and_vertex(walk, side);
    if (walk->at.kind[side] == ELEMENT_VERTEX)
        return check_vertices(walk);
    return walk->at.kind[!side] == ELEMENT_EDGE ? check_edges(walk) : check_edge_and_vertex(walk, side);
}

static bool feature_is_exact(const Walk *walk, int side) {
    const Polytope *polytope = walk->polytope[side];
    const bool *is_exact = polytope->is_exact;
    int32_t index = walk->at.index[side];
    if (polytope->exact_vertices == polytope->vertices.count)
        return true;
    if (walk->at.kind[side] == ELEMENT_VERTEX)
        return is_exact[index];
    if (walk->at.kind[side] == ELEMENT_EDGE)
        return is_exact[polytope->spokes.at[index].from] && is_exact[polytope->spokes.at[index].to];
    const Face *face = &polytope->faces.at[index];
    for (int32_t corner = 0; corner < face->count; corner++)
        if (!is_exact[polytope->corners[face->first + corner]])
            return false;
    return true;
}

static Verdict check(Walk *walk) {
    Verdict verdict = check_by_kinds(walk);
    return verdict == CLEAR && !(feature_is_exact(walk, 0) && feature_is_exact(walk, 1)) ? UNCLEAR : verdict;
}

static size_t count_of(const Polytope *polytope, int kind) {
    return kind == ELEMENT_VERTEX ? polytope->vertices.count
           : kind == ELEMENT_EDGE ? polytope->spokes.count
           : kind == ELEMENT_FACE ? polytope->faces.count
                                  : 0;
}

/* A face is closest only to a vertex. */
static bool is_pair_of_features(const Walk *walk) {
    const Closest *at = &walk->at;
    return at->kind[0] + at->kind[1] <= ELEMENT_FACE + ELEMENT_VERTEX &&
           at->index[0] < count_of(walk->polytope[0], at->kind[0]) &&
           at->index[1] < count_of(walk->polytope[1], at->kind[1]);
}

typedef struct Element {
    int kind;
    int32_t index;
} Element;

static bool are_clear(Walk *walk, Element of_a, Element of_b) {
    walk->at =
        (Closest){{(uint16_t)of_a.index, (uint16_t)of_b.index}, {(uint8_t)of_a.kind, (uint8_t)of_b.kind}};
    return check(walk) == CLEAR;
}

static void start_along(Walk *walk, Vec3 normal) {
    for (int side = 0; side < 2; side++)
        move_to(
            walk, side, ELEMENT_VERTEX,
            polytope_top(walk->polytope[side], seen_by(walk, side, side ? normal : vec3_negated(normal))));
}

/* The vertex, the edge and the face with which one side leans on a plane. Returns how many of those are flat
   enough to be clearly closest. */
static int list_leaning(const Walk *walk, int side, Vec3 outward, int32_t indices[3]) {
    const Polytope *polytope = walk->polytope[side];
    Vec3 direction = seen_by(walk, side, outward);
    Lean lean = polytope_lean(polytope, direction);
    indices[0] = lean.edge->from;
    indices[1] = (int32_t)(lean.edge - polytope->spokes.at);
    indices[2] = lean.side->face;
    return fabs(vec3_dot(lean.edge->along, direction)) > WIDEST_ERROR    ? 1
           : fabs(vec3_dot(lean.side->inward, direction)) > WIDEST_ERROR ? 2
                                                                         : 3;
}

/* Tries all the features that a search's normal may stand for. */
static bool identify(Walk *walk, Vec3 normal) {
    int32_t indices[2][3];
    int counts[] = {list_leaning(walk, 0, vec3_negated(normal), indices[0]),
                    list_leaning(walk, 1, normal, indices[1])};
    for (int first = 0; first < counts[0]; first++)
        for (int second = 0; second < counts[1] && first + second <= 2; second++)
            if (are_clear(walk, (Element){ELEMENT_VERTEX + first, indices[0][first]},
                          (Element){ELEMENT_VERTEX + second, indices[1][second]}))
                return true;
    return false;
}

typedef ARRAY(Element) Elements;

/* Those with a vertex that lies within `depth` of the top. */
static Elements list_near_top(const Walk *walk, int side, Vec3 outward, double depth) {
    const Polytope *polytope = walk->polytope[side];
    Vec3 direction = seen_by(walk, side, outward);
    double lowest = polytope_height(polytope, direction) - depth / walk->solid[side]->scale;
    const Vec3 *vertices = polytope->vertices.at;
    bool *face_is_listed = memory_zeroed(polytope->faces.count, sizeof(bool));
    Elements near = {0};
    for (int32_t i = 0; (size_t)i < polytope->spokes.count; i++) {
        const Spoke *spoke = &polytope->spokes.at[i];
        if (vec3_dot(vertices[spoke->from], direction) < lowest)
            continue;
        if (i == polytope->first_spoke[spoke->from])
            *array_push(&near) = (Element){ELEMENT_VERTEX, spoke->from};
        if (spoke->from < spoke->to || vec3_dot(vertices[spoke->to], direction) < lowest)
            *array_push(&near) = (Element){ELEMENT_EDGE, i};
        if (!face_is_listed[spoke->face])
            *array_push(&near) = (Element){ELEMENT_FACE, spoke->face};
        face_is_listed[spoke->face] = true;
    }
    free(face_is_listed);
    return near;
}

/* No margin is wider than its solid. */
static bool is_too_deep_to_be_clear(const Walk *walk, double depth) {
    return MARGIN_IN_DEPTHS * depth > greater(walk->solid[0]->scale * walk->solid[0]->shape->enclosing,
                                              walk->solid[1]->scale * walk->solid[1]->shape->enclosing);
}

/* In the distance between a search's bounds: how far closest points can lie, along its normal, from where
   their solids lean. It is 1 for solids that are apart, and under 3 by the disc and the ball of
   `judge_fixed`. */
#define DEEPEST_CLOSEST 4

static bool try_all_left(Walk *walk, const Probe *probe) {
    if (is_too_deep_to_be_clear(walk, -probe->at_most))
        return false;
    Separation best = probe->best;
    double depth = DEEPEST_CLOSEST * (probe->at_most - best.gap);
    Elements of_a = list_near_top(walk, 0, vec3_negated(best.normal), depth),
             of_b = list_near_top(walk, 1, best.normal, depth);
    bool found = false;
    for (size_t i = 0; i < of_a.count && !found; i++)
        for (size_t k = 0; k < of_b.count && !found; k++)
            found = of_a.at[i].kind + of_b.at[k].kind <= ELEMENT_FACE + ELEMENT_VERTEX &&
                    are_clear(walk, of_a.at[i], of_b.at[k]);
    free_all(of_a.at, of_b.at);
    return found;
}

static bool walk_on(Walk *walk, Vec3 guess) {
    if (!is_pair_of_features(walk))
        start_along(walk, guess);
    Verdict verdict = MOVED;
    for (int moves = 0; moves < MOST_MOVES && verdict == MOVED; moves++)
        verdict = check(walk);
    return verdict == CLEAR;
}

static void search(Walk *walk, const Convex *a, const Convex *b, Vec3 guess) {
    Probe probe = {a, b, INFINITY, walk->size, {guess, -INFINITY, a->centre}, INFINITY};
    probe_distance(&probe, guess);
    bool has_stalled = probe.at_most - probe.best.gap > SETTLED * walk->size;
    if (identify(walk, probe.best.normal) || (has_stalled && try_all_left(walk, &probe)))
        return;
    walk->at.kind[0] = ELEMENT_TIED;
    walk->found = probe.best;
}

Separation closest_separation(const Convex *a, const Convex *b, Vec3 guess, double size, Closest *kept) {
    Walk walk;
    walk.solid[0] = &a->solid;
    walk.solid[1] = &b->solid;
    walk.polytope[0] = &a->solid.shape->polytope;
    walk.polytope[1] = &b->solid.shape->polytope;
    walk.centre_of_a = a->centre;
    walk.size = size;
    walk.at = *kept;
    if (kept->kind[0] == ELEMENT_TIED || !walk_on(&walk, guess))
        search(&walk, a, b, guess);
    *kept = walk.at;
    return walk.found;
}
