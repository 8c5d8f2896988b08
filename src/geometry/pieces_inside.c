/* Rays through a mesh, and what they tell: whether it is closed, and which side is the inside. */
#include "base/angle.h"
#include "base/hash.h"
#include "geometry/pieces.h"

/* Of a triangle's size, so that a ray cannot slip between two; and of the mesh's, between two hits. */
#define EDGE_SLACK 1e-10
#define SAME_HIT 1e-9
/* The share of the area that may fail to cancel in a closed surface. */
#define LEAK 1e-6
/* How far `inward` leads: a share of the way through the solid, and at most a share of its size. */
#define DEPTH_IN_WALL 0.4
#define DEPTH_IN_SIZE 0.1

/* A direction that no edge of a real mesh has. */
static const Vec3 skew = {0.5377397, 0.6830127, 0.4943012};

typedef struct ShellHit {
    int32_t shell, sense; /* the sense is 1 along the triangle's facing, and -1 against it */
} ShellHit;

typedef ARRAY(ShellHit) ShellHits;

typedef struct Cast {
    Ray ray;
    Vec3 slowness; /* the inverse of each part of its direction */
    double slack, edge_slack;
    /* The hits go to one of these. With neither, the first ends the cast. */
    Doubles *times;
    ShellHits *shells;
} Cast;

static double size_of(const Pieces *pieces) {
    return vec3_largest(bounds_size(pieces->nodes->box));
}

static Cast cast_of(const Pieces *pieces, Ray ray, double edge_slack) {
    return (Cast){ray,
                  {1 / ray.direction.x, 1 / ray.direction.y, 1 / ray.direction.z},
                  SAME_HIT * size_of(pieces),
                  .edge_slack = edge_slack};
}

static inline bool cast_meets_box(const Cast *cast, const Bounds *box) {
    Vec3 low =
             vec3_times(vec3_sub(vec3_sub(box->low, cast->ray.start), vec3_all(cast->slack)), cast->slowness),
         high = vec3_times(vec3_add(vec3_sub(box->high, cast->ray.start), vec3_all(cast->slack)),
                           cast->slowness);
    return greater(vec3_largest(vec3_min(low, high)), cast->ray.from) <=
           lesser(-vec3_largest(vec3_negated(vec3_max(low, high))), cast->ray.to);
}

/* Where along it, or NaN for nowhere. */
static double hit_on(const Mesh *mesh, size_t triangle, const Ray *ray, double edge_slack) {
    Vec3 corners[3], facing = mesh_facing(mesh, triangle);
    mesh_corners(mesh, triangle, corners);
    double time = vec3_dot(facing, vec3_sub(corners[0], ray->start)) / vec3_dot(facing, ray->direction);
    if (!(time > ray->from && time < ray->to))
        return NAN;
    Vec3 point = vec3_add_scaled(ray->start, time, ray->direction);
    for (int i = 0; i < 3; i++)
        if (vec3_dot(facing, vec3_area(corners[i], corners[(i + 1) % 3], point)) <
            -edge_slack * vec3_dot(facing, facing))
            return NAN;
    return time;
}

bool ray_meets_triangle(const Mesh *mesh, size_t triangle, const Ray *ray) {
    return !isnan(hit_on(mesh, triangle, ray, EDGE_SLACK));
}

/* Returns whether that ends the cast. */
static bool cast_at_triangle(const Pieces *pieces, size_t triangle, const Cast *cast) {
    const Ray *ray = &cast->ray;
    double time = hit_on(&pieces->surface, triangle, ray, cast->edge_slack);
    if (isnan(time))
        return false;
    if (cast->times)
        *array_push(cast->times) = time;
    else if (cast->shells)
        *array_push(cast->shells) =
            (ShellHit){pieces->shells[triangle],
                       vec3_dot(mesh_facing(&pieces->surface, triangle), ray->direction) > 0 ? 1 : -1};
    return !cast->times && !cast->shells;
}

/* Returns the triangle that has ended it, or -1. */
static int32_t cast_through(const Pieces *pieces, const Cast *cast) {
    const TreeNode *waiting[DEEPEST_NODE + 2];
    waiting[0] = pieces->nodes;
    for (size_t count = 1; count > 0;) {
        const TreeNode *node = waiting[--count];
        for (int32_t i = node->first; i < node->first + node->count; i++) {
            int32_t triangle = pieces->items[i] - (int32_t)pieces->solids.count;
            if (triangle >= 0 && cast_at_triangle(pieces, (size_t)triangle, cast))
                return triangle;
        }
        for (int child = 1; child >= 0 && node->count == 0; child--) {
            waiting[count] = &pieces->nodes[node->first + child];
            count += cast_meets_box(cast, &pieces->nodes[node->first + child].box);
        }
    }
    return -1;
}

int32_t pieces_any_hit(const Pieces *pieces, Ray ray) {
    Cast cast = cast_of(pieces, ray, EDGE_SLACK);
    return cast_through(pieces, &cast);
}

static int compare_hits(const void *a, const void *b) {
    return COMPARE(*(const double *)a, *(const double *)b);
}

void pieces_cast(const Pieces *pieces, Ray ray, Doubles *hits) {
    Cast cast = cast_of(pieces, ray, EDGE_SLACK);
    cast.times = hits;
    hits->count = 0;
    cast_through(pieces, &cast);
    array_sort(hits, compare_hits);
    size_t kept = 0;
    for (size_t i = 0; i < hits->count; i++)
        if (kept == 0 || hits->at[i] > hits->at[kept - 1] + cast.slack)
            hits->at[kept++] = hits->at[i];
    hits->count = kept;
}

static bool crosses_oddly(const Pieces *pieces, Vec3 start, Vec3 direction) {
    Doubles hits = {0};
    pieces_cast(pieces, (Ray){start, direction, SAME_HIT * size_of(pieces), INFINITY}, &hits);
    bool odd = hits.count % 2;
    array_free(&hits);
    return odd;
}

static int compare_shells(const void *a, const void *b) {
    return COMPARE(((const ShellHit *)a)->shell, ((const ShellHit *)b)->shell);
}

/* Unless the triangles are known to face outward, only the parity of a shell's winding number counts. */
static int count_windings(const ShellHit *hits, size_t count, bool oriented) {
    int depth = 0;
    for (size_t first = 0, end = 0; first < count; first = end) {
        int winding = 0;
        for (; end < count && hits[end].shell == hits[first].shell; end++)
            winding += hits[end].sense;
        if (hits[first].shell != OPEN_SHELL)
            depth += oriented ? abs(winding) : abs(winding) % 2;
    }
    return depth;
}

/* Where two solids abut, both faces must count, so hits are not merged. Edges then have no slack, and only
   rounding can make a ray meet one twice or not at all. */
int pieces_depth(const Pieces *pieces, Vec3 point) {
    if (!pieces->shells || !bounds_overlap(&pieces->nodes->box, &(Bounds){point, point}))
        return 0;
    ShellHits hits = {0};
    Cast cast = cast_of(pieces, (Ray){point, skew, 0, INFINITY}, 0);
    cast.shells = &hits;
    cast_through(pieces, &cast);
    array_sort(&hits, compare_shells);
    int depth = count_windings(hits.at, hits.count, pieces->surface.inward);
    array_free(&hits);
    return depth;
}

bool shape_has_shell_around(const Shape *shape, Vec3 point) {
    if (!shape->pieces || shape->pieces->surface.triangles.count == 0)
        return false;
    for (const Part *part = shape->parts.at; part && part < shape->parts.at + shape->parts.count; part++)
        if (shape_has_shell_around(&part->shape, pose_localise(part->pose, point)))
            return true;
    return pieces_depth(shape->pieces, point) > 0;
}

/* Whether every edge is run through as often forward as backward, by a hash of each. */
static bool edges_pair_up(const Mesh *mesh) {
    uint64_t balance = 0;
    for (size_t i = 0; i < mesh->triangles.count; i++) {
        for (int corner = 0; corner < 3; corner++) {
            uint64_t from = (uint64_t)mesh->triangles.at[i].vertex[corner],
                     to = (uint64_t)mesh->triangles.at[i].vertex[(corner + 1) % 3];
            balance += hash_word(0, from << 32 | to) - hash_word(0, to << 32 | from);
        }
    }
    return balance == 0;
}

/* Needs no shared edges, so it also mends flipped faces and takes T-junctions. False for an open surface. */
static bool orient_by_rays(Pieces *pieces) {
    Mesh *mesh = &pieces->surface;
    Vec3 total = {0};
    for (size_t i = 0; i < mesh->triangles.count; i++) {
        Vec3 corners[3], normal = vec3_direction(mesh_facing(mesh, i), skew);
        mesh_corners(mesh, i, corners);
        Vec3 middle = vec3_scale(1.0 / 3, vec3_add(corners[0], vec3_add(corners[1], corners[2])));
        Vec3 forward = vec3_add_scaled(normal, 0.3, skew);
        bool faces_inside = crosses_oddly(pieces, middle, forward);
        if (faces_inside == crosses_oddly(pieces, middle, vec3_scale(-1, forward)))
            return false;
        if (faces_inside)
            triangle_flip(&mesh->triangles.at[i]);
        total = vec3_add(total, mesh_facing(mesh, i));
    }
    return vec3_length(total) <= 2 * LEAK * mesh_area(mesh);
}

static Vec3 *inward_offsets(const Pieces *pieces, Arena *arena) {
    const Mesh *mesh = &pieces->surface;
    Vec3 *inward = arena_zeroed(arena, mesh->vertices.count, sizeof(Vec3));
    for (size_t i = 0; i < mesh->triangles.count; i++) {
        Vec3 corners[3], facing = mesh_facing(mesh, i);
        mesh_corners(mesh, i, corners);
        for (int k = 0; k < 3; k++) {
            /* Weighted by the angle, so that the way in which a face is cut up does not matter. */
            double angle = angle_of(vec3_dot(vec3_sub(corners[(k + 1) % 3], corners[k]),
                                             vec3_sub(corners[(k + 2) % 3], corners[k])),
                                    vec3_length(facing));
            Vec3 *sum = &inward[mesh->triangles.at[i].vertex[k]];
            *sum = vec3_add_scaled(*sum, -angle / vec3_length(facing), facing);
        }
    }
    Doubles hits = {0};
    double longest = DEPTH_IN_SIZE / DEPTH_IN_WALL * size_of(pieces);
    for (size_t i = 0; i < mesh->vertices.count; i++) {
        Vec3 direction = vec3_direction(inward[i], skew);
        pieces_cast(pieces, (Ray){mesh->vertices.at[i], direction, LEAK * longest, longest}, &hits);
        inward[i] = vec3_scale(DEPTH_IN_WALL * (hits.count > 0 ? hits.at[0] : longest), direction);
    }
    array_free(&hits);
    return inward;
}

void pieces_find_inside(Pieces *pieces, Arena *arena) {
    Mesh *mesh = &pieces->surface;
    if (!edges_pair_up(mesh) && !orient_by_rays(pieces))
        return;
    double volume = mesh_moments(mesh).volume;
    for (size_t i = 0; i < mesh->triangles.count && volume < 0; i++)
        triangle_flip(&mesh->triangles.at[i]);
    if (fabs(volume) > SAME_HIT * size_of(pieces) * mesh_area(mesh))
        mesh->inward = inward_offsets(pieces, arena);
}
