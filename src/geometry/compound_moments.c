/* Each part's moments are exact. What it shares with earlier parts is taken off again: exactly along each of
   a bundle of parallel lines, and by a lattice rule across them. */
#include "geometry/pieces.h"

/* Fibonacci lattices: the lines in one, and the stride between neighbours. Unlike a grid, no two share a
 * coordinate. */
static const int fine_lattice[] = {46368, 28657}, coarse_lattice[] = {4181, 2584};
enum { PARTS_FOR_FINE_LATTICE = 12 };

typedef struct Solid {
    const Shape *shape;
    Pose pose;
    Bounds bounds;
} Solid;

typedef ARRAY(Solid) Solids;

typedef ARRAY(Chord) Chords;

static void list_solid(void *context, const Shape *shape, Pose pose) {
    *array_push((Solids *)context) = (Solid){shape, pose, bounds_placed(shape->bounds, pose)};
}

static void add_chords(const Solid *solid, Vec3 foot, Doubles *crossings, Chords *chords) {
    Bounds line = {{foot.x, foot.y, -INFINITY}, {foot.x, foot.y, INFINITY}};
    if (!bounds_overlap(&line, &solid->bounds))
        return;
    const Shape *shape = solid->shape;
    Vec3 start = pose_localise(solid->pose, foot),
         direction = quat_unrotate(solid->pose.orientation, vec3_axis(2));
    if (shape_is_convex(shape)) {
        Chord chord = shape_kinds[shape->type]->chord(shape, start, direction);
        if (chord.in < chord.out)
            *array_push(chords) = chord;
        return;
    }
    pieces_cast(shape->pieces, (Ray){start, direction, -INFINITY, INFINITY}, crossings);
    for (size_t i = 0; i + 1 < crossings->count; i += 2)
        *array_push(chords) = (Chord){crossings->at[i], crossings->at[i + 1]};
}

static int compare_chords(const void *a, const void *b) {
    return COMPARE(((const Chord *)a)->in, ((const Chord *)b)->in);
}

static Moments covered_part(Chord own, const Chords *others, Vec3 foot) {
    Moments moments = {0};
    for (size_t i = 0; i < others->count; i++) {
        double from = greater(own.in, others->at[i].in), to = lesser(own.out, others->at[i].out);
        if (from >= to)
            continue;
        moments = moments_add(
            moments, 1,
            moments_of_simplex((Vec3[]){{foot.x, foot.y, from}, {foot.x, foot.y, to}}, 2, to - from));
        own.in = to;
    }
    return moments;
}

/* Lists the earlier parts whose boxes meet this one's, and returns a box around where they do. */
static Bounds find_neighbours(const Solid *first, const Solid *self, Solids *neighbours) {
    Bounds region = bounds_empty();
    for (const Solid *other = first; other < self; other++) {
        if (!bounds_overlap(&other->bounds, &self->bounds))
            continue;
        *array_push(neighbours) = *other;
        region = bounds_union(region, (Bounds){vec3_max(other->bounds.low, self->bounds.low),
                                               vec3_min(other->bounds.high, self->bounds.high)});
    }
    return region;
}

static Moments shared_with_earlier(const Solid *first, const Solid *self, const int lattice[2]) {
    Solids neighbours = {0};
    Bounds region = find_neighbours(first, self, &neighbours);
    Vec3 size = bounds_size(region);
    Moments moments = {0};
    Doubles crossings = {0};
    Chords own = {0}, others = {0};
    for (int64_t line = 0; line < lattice[0] && size.x > 0 && size.y > 0 && size.z > 0; line++) {
        Vec3 foot = {region.low.x + size.x * ((double)line + 0.5) / lattice[0],
                     region.low.y + size.y * ((double)(line * lattice[1] % lattice[0]) + 0.5) / lattice[0],
                     0};
        own.count = others.count = 0;
        add_chords(self, foot, &crossings, &own);
        for (size_t i = 0; i < neighbours.count && own.count > 0; i++)
            add_chords(&neighbours.at[i], foot, &crossings, &others);
        array_sort(&others, compare_chords);
        for (size_t i = 0; i < own.count; i++)
            moments =
                moments_add(moments, size.x * size.y / lattice[0], covered_part(own.at[i], &others, foot));
    }
    free_all(neighbours.at, crossings.at, own.at, others.at);
    return moments;
}

Moments compound_moments(const Shape *compound) {
    Solids solids = {0};
    shape_visit_parts(compound, POSE_IDENTITY, list_solid, &solids);
    bool encloses = true;
    for (size_t i = 0; i < solids.count; i++)
        encloses &= solids.at[i].shape->solid.volume > 0;
    Moments moments = {0};
    for (size_t i = 0; i < solids.count && encloses; i++) {
        const Solid *solid = &solids.at[i];
        moments = moments_add(moments, 1, moments_placed(solid->shape->solid, solid->pose));
        moments = moments_add(
            moments, -1,
            shared_with_earlier(solids.at, solid,
                                solids.count <= PARTS_FOR_FINE_LATTICE ? fine_lattice : coarse_lattice));
    }
    array_free(&solids);
    return moments;
}
