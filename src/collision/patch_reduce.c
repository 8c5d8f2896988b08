/* A face on a fine mesh meets it in thousands of points, and their outline holds it as well as all do. The
   outline is taken at several gaps, so that a curved body also keeps the points it is about to roll on. */
#include "collision/patch.h"

#define SAME_PATCH 0.995       /* the cosine between normals */
#define SAME_NORMAL (1 - 1e-8) /* likewise */
#define SAME_POINT 1e-4        /* in sizes */
#define FIRST_LEVEL 1e-3       /* in sizes, above the least gap */
#define LEVEL_RATIO 8
#define DEPTH_BIAS 1e-6 /* of one corner on several planes, the deepest touch is the outermost */

enum { FEW = 8, DIRECTIONS = 16, BANDS = 8 };

static void swap_touches(Touch *a, Touch *b) {
    Touch kept = *a;
    *a = *b;
    *b = kept;
}

/* Moves the deepest touch to the front, and after it those of its patch. Returns their count. */
static size_t gather_patch(Touch *touches, size_t count) {
    size_t deepest = 0, members = 1;
    for (size_t i = 1; i < count; i++)
        deepest = touches[i].gap < touches[deepest].gap ? i : deepest;
    swap_touches(touches, touches + deepest);
    for (size_t i = 1; i < count; i++)
        if (vec3_dot(touches[i].normal, touches->normal) > SAME_PATCH)
            swap_touches(touches + members++, touches + i);
    return members;
}

/* The outermost touches among those of one band of gaps. */
typedef struct Outline {
    double extent[DIRECTIONS];
    size_t touch[DIRECTIONS];
} Outline;

static int band_of(double height, double size) {
    int band = 0;
    double rise = FIRST_LEVEL * size;
    for (; band < BANDS - 1 && height > rise; band++)
        rise *= LEVEL_RATIO;
    return band;
}

/* They are askew, so that no straight side of a patch ties. */
static void spread_directions(Vec3 normal, Vec3 directions[DIRECTIONS / 2]) {
    Vec3 first, second;
    vec3_tangents(normal, &first, &second);
    directions[0] = vec3_add_scaled(vec3_scale(0.99, first), 0.13, second);
    /* The tangent of a sixteenth of a turn. */
    for (int turn = 1; turn < DIRECTIONS / 2; turn++)
        directions[turn] = vec3_add_scaled(directions[turn - 1], 0.41421356237309503,
                                           vec3_cross(normal, directions[turn - 1]));
}

/* Without a branch, which could not be foreseen. */
static inline void outline_widen(Outline *outline, int turn, double extent, size_t touch) {
    outline->touch[turn] += (size_t)(extent > outline->extent[turn]) * (touch - outline->touch[turn]);
    outline->extent[turn] = greater(extent, outline->extent[turn]);
}

/* Returns the bands that have any touches, as bits. */
static unsigned trace_outlines(const Touch *touches, size_t count, double size, Outline outlines[BANDS]) {
    Vec3 directions[DIRECTIONS / 2];
    spread_directions(touches->normal, directions);
    unsigned filled = 0;
    for (size_t i = 0; i < count; i++) {
        double height = touches[i].gap - touches->gap;
        int band = band_of(height, size);
        for (int turn = 0; turn < DIRECTIONS && !(filled >> band & 1); turn++) {
            outlines[band].extent[turn] = -INFINITY;
            outlines[band].touch[turn] = i;
        }
        filled |= 1U << band;
        Vec3 offset = vec3_sub(touches[i].point, touches->point);
        for (int turn = 0; turn < DIRECTIONS / 2; turn++) {
            double extent = vec3_dot(directions[turn], offset);
            outline_widen(&outlines[band], turn, extent - DEPTH_BIAS * height, i);
            outline_widen(&outlines[band], turn + DIRECTIONS / 2, -extent - DEPTH_BIAS * height, i);
        }
    }
    return filled;
}

/* Into a sorted list that begins with 0. Returns its new length. */
static size_t insert_once(size_t *list, size_t length, size_t item) {
    size_t place = length;
    while (list[place - 1] > item)
        place--;
    if (list[place - 1] == item)
        return length;
    memmove(list + place + 1, list + place, (length - place) * sizeof *list);
    list[place] = item;
    return length + 1;
}

/* Brings forward the deepest touch and, in each direction, the outermost of each band that the lower ones do
   not reach beyond. Returns their count. */
static size_t keep_outlines(Touch *touches, size_t count, double size) {
    Outline outlines[BANDS];
    unsigned filled = trace_outlines(touches, count, size, outlines);
    size_t chosen[BANDS * DIRECTIONS + 1], kept = 1;
    chosen[0] = 0;
    for (int turn = 0; turn < DIRECTIONS; turn++) {
        double reached = -INFINITY;
        for (int band = 0; filled >> band; band++) {
            if (filled >> band & 1 && outlines[band].extent[turn] > reached) {
                reached = outlines[band].extent[turn];
                kept = insert_once(chosen, kept, outlines[band].touch[turn]);
            }
        }
    }
    for (size_t i = 1; i < kept; i++)
        touches[i] = touches[chosen[i]];
    return kept;
}

static bool is_repeat(const Touch *touch, const Touch *earlier, size_t count, double size) {
    for (const Touch *other = earlier; other < earlier + count; other++) {
        Vec3 apart = vec3_sub(other->point, touch->point);
        if (vec3_dot(apart, apart) < SAME_POINT * size * SAME_POINT * size &&
            vec3_dot(other->normal, touch->normal) > SAME_NORMAL)
            return true;
    }
    return false;
}

void touches_reduce(Touches *touches, double size) {
    size_t total = 0;
    for (size_t first = 0, members = 0; first < touches->count; first += members) {
        Touch *patch = touches->at + first;
        members = gather_patch(patch, touches->count - first);
        size_t kept = members > FEW ? keep_outlines(patch, members, size) : members, start = total;
        for (size_t i = 0; i < kept; i++)
            if (!is_repeat(&patch[i], touches->at + start, total - start, size))
                touches->at[total++] = patch[i];
    }
    touches->count = total;
}
