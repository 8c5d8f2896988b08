#include "geometry/support_map.h"

/* In the distance of the farthest point from the origin. It is far more than the rounding of a height, or of
   a cell's edge. */
#define SURE_LEAD 1e-12

/* Fewer points are tried sooner than their cell is found. The limit on the side bounds the memory of a prism,
   whose corners each win along a whole meridian. */
enum { FEWEST_MAPPED = 40, CELLS_FOR_POINT = 2, LONGEST_SIDE = 64 };
enum { CUBE_FACES = 6, CORNERS = 4 };

typedef struct CubeCell {
    int32_t face, row, column;
} CubeCell;

static size_t cell_number(CubeCell cell, int32_t side) {
    return ((size_t)cell.face * (size_t)side + (size_t)cell.row) * (size_t)side + (size_t)cell.column;
}

static int32_t stripe_of(double slope, int32_t side) {
    return (int32_t)clamp((slope + 1) * 0.5 * side, 0, side - 1);
}

/* A face is across one axis. Its rows follow each other along the next axis, and its columns along the third.
 */
static CubeCell cell_of(Vec3 direction, int32_t side) {
    const double along[] = {direction.x, direction.y, direction.z, direction.x, direction.y};
    Vec3 size = vec3_abs(direction);
    int axis = size.y > size.x;
    axis += (size.z > greater(size.x, size.y)) * (2 - axis);
    double longest = vec3_largest(size);
    return (CubeCell){2 * axis + (along[axis] < 0), stripe_of(along[axis + 1] / longest, side),
                      stripe_of(along[axis + 2] / longest, side)};
}

static Vec3 corner_of(CubeCell cell, int32_t side, int corner) {
    int axis = cell.face / 2;
    int32_t row = cell.row + (corner & 1), column = cell.column + (corner >> 1);
    double along[3];
    along[axis] = cell.face % 2 ? -1 : 1;
    along[(axis + 1) % 3] = 2.0 * row / side - 1;
    along[(axis + 2) % 3] = 2.0 * column / side - 1;
    return (Vec3){along[0], along[1], along[2]};
}

static inline int32_t farthest_in_cell(const SupportMap *map, size_t cell, const Vec3 *points,
                                       Vec3 direction) {
    int32_t best = map->candidates[map->first[cell]];
    double most = -INFINITY;
    for (int32_t i = map->first[cell]; i < map->first[cell + 1]; i++) {
        double height = vec3_dot(points[map->candidates[i]], direction);
        best = height > most ? map->candidates[i] : best;
        most = greater(height, most);
    }
    return best;
}

int32_t support_map_farthest(const SupportMap *map, const Vec3 *points, Vec3 direction) {
    return farthest_in_cell(map, cell_number(cell_of(direction, map->side), map->side), points, direction);
}

/* A cell's corners, and the points that win at them. */
typedef struct Contest {
    Vec3 corners[CORNERS], winners[CORNERS];
    double lead;
} Contest;

/* Heights are linear in the direction, so a point that leads at all corners does so in the whole cell. */
static bool is_beaten(const Contest *contest, Vec3 point) {
    for (int winner = 0; winner < CORNERS; winner++) {
        double least = INFINITY;
        for (int corner = 0; corner < CORNERS; corner++)
            least =
                lesser(least, vec3_dot(vec3_sub(contest->winners[winner], point), contest->corners[corner]));
        if (least > contest->lead)
            return true;
    }
    return false;
}

/* For a quarter of one of the coarse map's cells. */
static void add_candidates(Indices *candidates, const SupportMap *coarse, CubeCell cell, const Vec3 *points,
                           double lead) {
    size_t whole = cell_number((CubeCell){cell.face, cell.row / 2, cell.column / 2}, coarse->side);
    Contest contest = {.lead = lead};
    for (int corner = 0; corner < CORNERS; corner++) {
        contest.corners[corner] = corner_of(cell, 2 * coarse->side, corner);
        contest.winners[corner] = points[farthest_in_cell(coarse, whole, points, contest.corners[corner])];
    }
    for (int32_t i = coarse->first[whole]; i < coarse->first[whole + 1]; i++)
        if (!is_beaten(&contest, points[coarse->candidates[i]]))
            *array_push(candidates) = coarse->candidates[i];
}

static size_t cell_count(int32_t side) {
    return CUBE_FACES * (size_t)side * (size_t)side;
}

static SupportMap refined(const SupportMap *coarse, const Vec3 *points, double lead) {
    int32_t side = 2 * coarse->side, *first = memory_zeroed(cell_count(side) + 1, sizeof *first);
    Indices candidates = {0};
    array_reserve(&candidates, cell_count(side));
    for (int32_t number = 0; (size_t)number < cell_count(side); number++) {
        add_candidates(&candidates, coarse,
                       (CubeCell){number / side / side, number / side % side, number % side}, points, lead);
        first[number + 1] = (int32_t)candidates.count;
    }
    return (SupportMap){side, first, candidates.at};
}

static SupportMap coarsest(size_t count) {
    SupportMap map = {1, memory_zeroed(CUBE_FACES + 1, sizeof(int32_t)),
                      memory_zeroed(CUBE_FACES * count, sizeof(int32_t))};
    for (size_t face = 0; face < CUBE_FACES; face++) {
        for (size_t i = 0; i < count; i++)
            map.candidates[face * count + i] = (int32_t)i;
        map.first[face + 1] = (int32_t)((face + 1) * count);
    }
    return map;
}

SupportMap support_map_of(const Vec3 *points, size_t count, Arena *arena) {
    if (count < FEWEST_MAPPED)
        return (SupportMap){0};
    double lead = SURE_LEAD * farthest_distance(points, count, vec3_all(0));
    SupportMap map = coarsest(count);
    while (map.side < LONGEST_SIDE && cell_count(map.side) < CELLS_FOR_POINT * count) {
        SupportMap coarse = map;
        map = refined(&coarse, points, lead);
        free_all(coarse.first, coarse.candidates);
    }
    size_t cells = cell_count(map.side);
    SupportMap kept = {map.side, arena_copy(arena, map.first, cells + 1, sizeof(int32_t)),
                       arena_copy(arena, map.candidates, (size_t)map.first[cells], sizeof(int32_t))};
    free_all(map.first, map.candidates);
    return kept;
}
