/* Each piece is taken as a polytope, its skeleton, swept by an oval: an ellipsoid is a point swept by itself,
   and a cylinder is its axis swept by a disc. The skeletons give a gap its kinks, and the ovals its curve. */
#include "collision/curved_pair.h"

#include "collision/tilt.h"

#define LONGEST_TILT 0.7
#define LEAST_SHARE 0.02     /* of a step, below which a search does better */
#define LEAST_STIFFNESS 1e-9 /* across a stiffness, as a share of it */
#define MOST_DAMPING 0.3     /* in sizes */
#define LOOSE_AIM \
    1e-7       /* in sizes: the miss that will do on an ellipsoid, where it changes the gap by its square */
#define SURE 4 /* how many times an overlap must fit in what surrounds it */

/* A step that is tried again counts again. */
enum { MOST_STEPS = 24 };

typedef struct Oval {
    Mat3 radii;      /* as vectors */
    double sharpest; /* its least radius of curvature, which for a disc is 0 */
    double rim;      /* a disc's radius */
    int side;
} Oval;

typedef struct CurvedPair {
    const Convex *skeletons[2];
    Convex own_skeletons[2];
    int oval_count;
    Oval ovals[2];
    double deepest; /* the overlap up to which the ellipsoids alone leave one best normal */
    double inner;   /* the radius of the largest ball that fits in a cylinder */
    int corner_count;
    bool has_all_corners;
    Difference corners[MOST_TILT_CORNERS]; /* of a's skeleton less b's */
} CurvedPair;

/* The two, seen along one normal. */
typedef struct Aspect {
    Vec3 normal;
    Vec3 arm[2];       /* of each oval, to its farthest point along the normal */
    double inverse[2]; /* of how far that is, or 0 */
    Vec3 arms;         /* their sum */
    int lowest;        /* of the corners */
    double gap;
} Aspect;

static bool has_oval(const Convex *piece) {
    return convex_is(piece, SHAPE_ELLIPSOID) || convex_is(piece, SHAPE_CYLINDER);
}

static inline void load_piece(CurvedPair *pair, const Convex *piece, int side) {
    pair->skeletons[side] = piece;
    if (!has_oval(piece))
        return;
    const Placed *solid = &piece->solid;
    const Shape *shape = solid->shape;
    bool is_cylinder = shape->type == SHAPE_CYLINDER;
    Vec3 radii =
        vec3_scale(solid->scale, is_cylinder ? (Vec3){shape->radius, shape->radius, 0} : shape->size);
    double shortest = -vec3_largest(vec3_negated(radii)),
           half = is_cylinder ? solid->scale * shape->height / 2 : 0;
    Oval *oval = &pair->ovals[pair->oval_count++];
    for (int axis = 0; axis < 3; axis++)
        oval->radii.column[axis] = vec3_scale(vec3_component(radii, axis), solid->rotation.column[axis]);
    oval->sharpest = shortest * shortest / vec3_largest(radii);
    oval->rim = is_cylinder ? radii.x : 0;
    oval->side = side;
    pair->deepest += oval->sharpest / 2;
    pair->inner = greater(pair->inner, lesser(oval->rim, half));
    Convex *skeleton = &pair->own_skeletons[side];
    skeleton->count = 1 + is_cylinder;
    skeleton->points[0] = vec3_add_scaled(solid->position, -half, solid->rotation.column[2]);
    skeleton->points[1] = vec3_add_scaled(solid->position, half, solid->rotation.column[2]);
    pair->skeletons[side] = skeleton;
}

/* False if it has a curve of another kind, or none. */
static bool load_pair(CurvedPair *pair, const Convex *a, const Convex *b) {
    pair->oval_count = pair->corner_count = 0;
    pair->deepest = pair->inner = 0;
    load_piece(pair, a, 0);
    load_piece(pair, b, 1);
    a = pair->skeletons[0];
    b = pair->skeletons[1];
    pair->has_all_corners = a->count * b->count > 0 && a->count * b->count <= MOST_TILT_CORNERS;
    for (int i = 0; i < a->count && pair->has_all_corners; i++)
        for (int k = 0; k < b->count; k++)
            pair->corners[pair->corner_count++] =
                (Difference){vec3_sub(a->points[i], b->points[k]), a->points[i]};
    return pair->oval_count > 0 && !convex_is_curved(a) && !convex_is_curved(b);
}

/* The corners of larger skeletons are listed as they turn up. Returns -1 if there is no room. */
static int find_corner(CurvedPair *pair, Vec3 normal) {
    Vec3 on_a = convex_core_support(pair->skeletons[0], vec3_negated(normal)),
         at = vec3_sub(on_a, convex_core_support(pair->skeletons[1], normal));
    for (int i = 0; i < pair->corner_count; i++)
        if (vec3_largest(vec3_abs(vec3_sub(pair->corners[i].at, at))) == 0)
            return i;
    if (pair->corner_count == MOST_TILT_CORNERS)
        return -1;
    pair->corners[pair->corner_count] = (Difference){at, on_a};
    return pair->corner_count++;
}

static inline int lowest_corner(CurvedPair *pair, Vec3 normal) {
    if (!pair->has_all_corners)
        return find_corner(pair, normal);
    int lowest = 0;
    double least = INFINITY;
    for (int i = 0; i < pair->corner_count; i++) {
        double height = vec3_dot(pair->corners[i].at, normal);
        lowest = height < least ? i : lowest;
        least = lesser(height, least);
    }
    return lowest;
}

static inline bool aspect_along(Aspect *aspect, CurvedPair *pair, Vec3 normal) {
    aspect->normal = normal;
    aspect->arms = vec3_all(0);
    for (int i = 0; i < pair->oval_count; i++) {
        Vec3 local = mat3_transposed_times(&pair->ovals[i].radii, normal);
        double square = vec3_dot(local, local);
        aspect->inverse[i] = square > 0 ? 1 / sqrt(square) : 0;
        aspect->arm[i] = vec3_scale(aspect->inverse[i], mat3_times(&pair->ovals[i].radii, local));
        aspect->arms = vec3_add(aspect->arms, aspect->arm[i]);
    }
    aspect->lowest = lowest_corner(pair, normal);
    if (aspect->lowest < 0)
        return false;
    aspect->gap = vec3_dot(normal, vec3_sub(pair->corners[aspect->lowest].at, aspect->arms));
    return true;
}

/* An aspect in a frame of its own. */
typedef struct Sighting {
    Mat3 frame;
    TiltModel model;
    Footing footing;
    double weights[3];
    double miss, slack; /* by how far the footing fails to line the nearest points up, and to give the gap */
} Sighting;

static inline void sight(Sighting *self, const CurvedPair *pair, const Aspect *aspect) {
    self->frame.column[2] = aspect->normal;
    vec3_tangents(aspect->normal, &self->frame.column[0], &self->frame.column[1]);
    self->model.count = pair->corner_count;
    for (int i = 0; i < pair->corner_count; i++)
        self->model.corners[i] =
            mat3_transposed_times(&self->frame, vec3_sub(pair->corners[i].at, aspect->arms));
    footing_weigh(&self->model, &self->footing, vec3_all(0), self->weights);
    Vec3 apart = {0};
    double total = 0;
    for (int i = 0; i < self->footing.count; i++) {
        total += self->weights[i] = greater(self->weights[i], 0);
        apart = vec3_add_scaled(apart, self->weights[i], self->model.corners[self->footing.corners[i]]);
    }
    self->miss = (fabs(apart.x) + fabs(apart.y)) / total;
    self->slack = apart.z / total - aspect->gap;
}

/* How far the nearest points slide as the normal tilts. A poor normal shows an overlap that is not there, so
   no more of one counts than leaves the step uphill. The miss damps the step where nothing else would. */
static inline Stiffness stiffness_of(const CurvedPair *pair, const Aspect *aspect, const Sighting *sighting,
                                     double size) {
    Stiffness sum = {0};
    for (int i = 0; i < pair->oval_count; i++) {
        for (int axis = 0; axis < 3; axis++)
            stiffness_add(&sum, aspect->inverse[i],
                          mat3_transposed_times(&sighting->frame, pair->ovals[i].radii.column[axis]));
        stiffness_add(&sum, -aspect->inverse[i], mat3_transposed_times(&sighting->frame, aspect->arm[i]));
    }
    double even = greater(aspect->gap, -pair->deepest) + LEAST_STIFFNESS * (size + sum.xx + sum.yy) +
                  (pair->deepest > 0 ? 0 : lesser(sighting->miss, MOST_DAMPING * size));
    return (Stiffness){sum.xx + even, sum.xy, sum.yy + even};
}

/* Whether an overlap that is lined up is also the shallowest. A ball of the ellipsoids' sharpest radii rolls
   freely inside a - b (Blaschke's theorem). Without them, the footing and the rims must between them reach
   far to every side. */
static bool is_shallowest(const CurvedPair *pair, const Aspect *aspect, const Sighting *sighting) {
    if (aspect->gap >= -pair->deepest)
        return true;
    double needed = -SURE * aspect->gap;
    Stiffness spare = {-needed, 0, -needed};
    for (int i = 0; i < sighting->footing.count; i++) {
        Vec3 corner = sighting->model.corners[sighting->footing.corners[i]];
        stiffness_add(&spare, sighting->weights[i] / (2 * vec3_length(corner)),
                      (Vec3){corner.x, corner.y, 0});
    }
    for (int i = 0; i < pair->oval_count; i++) {
        const Oval *oval = &pair->ovals[i];
        Vec3 axis = vec3_cross(oval->radii.column[0], oval->radii.column[1]),
             along_rim = vec3_direction(vec3_cross(axis, aspect->arm[i]), vec3_all(0));
        stiffness_add(&spare, oval->rim / 2, mat3_transposed_times(&sighting->frame, along_rim));
    }
    return needed <= pair->inner && spare.xx > 0 && spare.xx * spare.yy > spare.xy * spare.xy;
}

static Vec3 point_on_a(const CurvedPair *pair, const Aspect *aspect, const Sighting *sighting) {
    Vec3 base = pair->corners[sighting->footing.corners[0]].on_a, point = base;
    for (int i = 1; i < sighting->footing.count; i++)
        point = vec3_add_scaled(point, sighting->weights[i],
                                vec3_sub(pair->corners[sighting->footing.corners[i]].on_a, base));
    return pair->ovals[0].side == 0 ? vec3_sub(point, aspect->arm[0]) : point;
}

/* A disc's axis is the tip of a cone, which traps an ascent from below. So the start is just beside it, and
 * higher. */
static void start_beside(Aspect *start, CurvedPair *pair, Vec3 axis, Vec3 uphill, double gap) {
    const double tilts[] = {1e-3, 1e-5, 1e-7};
    Aspect beside;
    for (size_t i = 0; i < COUNT_OF(tilts); i++) {
        if (aspect_along(&beside, pair, vec3_direction(vec3_add_scaled(axis, tilts[i], uphill), axis)) &&
            beside.gap > gap) {
            *start = beside;
            return;
        }
    }
}

/* Returns whether a cylinder's cap settles the probe. If not, it may still be the better place to start. */
static bool try_cap(Probe *probe, CurvedPair *pair, const Oval *disc, Aspect *start) {
    const Convex *own = disc->side ? probe->b : probe->a, *other = disc->side ? probe->a : probe->b;
    double half = own->solid.scale * own->solid.shape->height / 2, sign = disc->side ? 1 : -1,
           beyond = vec3_dot(own->solid.rotation.column[2], vec3_sub(other->centre, own->centre));
    if (fabs(beyond) - half < start->gap)
        return false;
    Vec3 outward = vec3_scale(copysign(1, beyond), own->solid.rotation.column[2]),
         nearest = convex_core_support(other, vec3_negated(outward)), offset = vec3_sub(nearest, own->centre),
         aside = vec3_across(offset, outward);
    double gap = vec3_dot(offset, outward) - half, spare = disc->rim - vec3_length(aside);
    if (gap >= probe->reach || (spare >= 0 && -SURE * gap <= lesser(spare, pair->inner))) {
        probe->best = (Separation){vec3_scale(sign, outward), gap,
                                   disc->side ? nearest : vec3_add_scaled(nearest, -gap, outward)};
        return true;
    }
    if (gap > start->gap && spare < 0)
        start_beside(start, pair, vec3_scale(sign, outward), vec3_scale(sign / (disc->rim - spare), aside),
                     gap);
    return false;
}

/* The normal that a step leads to, or a share of one. */
static inline Vec3 step_from(Sighting *sighting, int lowest, double share) {
    const TiltModel *model = &sighting->model;
    Vec3 tilt = model->count == 1 ? stiffness_solve(&model->stiffness, model->corners[0])
                                  : best_tilt(model, lowest, &sighting->footing);
    double breadth = fabs(tilt.x) + fabs(tilt.y);
    tilt.z = 1;
    if (breadth > LONGEST_TILT || share < 1)
        tilt.z = greater(1, breadth / LONGEST_TILT) / share;
    return vec3_direction(mat3_times(&sighting->frame, tilt), sighting->frame.column[2]);
}

/* From the first aspect. The second is room for trials. */
static bool ascend(Probe *probe, CurvedPair *pair, Aspect aspects[2]) {
    double precision = PRECISION * probe->size, share = 1;
    Aspect *best = &aspects[0], *trial = &aspects[1];
    Sighting sighting;
    sighting.footing = (Footing){1, {best->lowest}};
    for (int step = 0; best->gap < probe->reach; step++) {
        sight(&sighting, pair, best);
        if (sighting.slack <= precision &&
            sighting.miss <= (pair->deepest > 0 ? LOOSE_AIM * probe->size : precision)) {
            if (!is_shallowest(pair, best, &sighting))
                return false;
            probe->best.point = point_on_a(pair, best, &sighting);
            break;
        }
        sighting.model.stiffness = stiffness_of(pair, best, &sighting, probe->size);
        if (step == MOST_STEPS || share < LEAST_SHARE ||
            !aspect_along(trial, pair, step_from(&sighting, best->lowest, share)))
            return false;
        bool has_gained = trial->gap > best->gap - precision,
             has_new_corner = trial->lowest == sighting.model.count;
        share = has_gained || has_new_corner ? 1 : share / 2;
        if (has_gained) {
            Aspect *spare = best;
            best = trial;
            trial = spare;
        }
    }
    probe->best.normal = best->normal;
    probe->best.gap = best->gap;
    return true;
}

bool probe_curved(Probe *probe, Vec3 guess) {
    CurvedPair pair;
    Aspect aspects[2], *start = aspects;
    if (!(has_oval(probe->a) || has_oval(probe->b)) || !load_pair(&pair, probe->a, probe->b) ||
        !aspect_along(start, &pair, guess))
        return false;
    for (int i = 0; i < pair.oval_count && start->gap < probe->reach; i++)
        if (pair.ovals[i].rim > 0 && try_cap(probe, &pair, &pair.ovals[i], start))
            return true;
    return ascend(probe, &pair, aspects);
}
