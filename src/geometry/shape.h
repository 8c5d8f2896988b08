/* Shapes in their own frame: what the scene says of them, and what follows from that. */
#pragma once

#include "geometry/chord.h"
#include "geometry/mesh.h"
#include "geometry/polytope.h"

/* The registry of convex solids. A line's second word is the `type` in a scene, and names its ShapeKind, such
   as `box_kind`, which a file in geometry/shapes/ defines. New ones go at the end. */
// clang-format off
#define CONVEX_SHAPES(X) \
    X(SHAPE_SPHERE, sphere) \
    X(SHAPE_BOX, box) \
    X(SHAPE_CYLINDER, cylinder) \
    X(SHAPE_CAPSULE, capsule) \
    X(SHAPE_ELLIPSOID, ellipsoid) \
    X(SHAPE_HULL, hull) \
    /* end of the convex solids */
// clang-format on

#define SHAPE_TYPE(TYPE, name) TYPE,
typedef enum ShapeType {
    CONVEX_SHAPES(SHAPE_TYPE) SHAPE_PLANE,
    SHAPE_TUBE,
    SHAPE_MESH,
    SHAPE_COMPOUND
} ShapeType;

extern const char *const shape_names[];

typedef struct Part Part;

typedef struct ShapeFile {
    const char *path, *hash;
    Vec3 scale;
} ShapeFile;

/* What the scene says of a closed mesh's inside, for new particles. */
typedef enum MeshRole { ROLE_UNSTATED, ROLE_SOLID, ROLE_CONTAINER } MeshRole;

typedef struct Shape {
    ShapeType type;
    MeshRole role; /* mesh */
    double radius, height;
    Vec3 size;             /* box: whole edge lengths; ellipsoid: radii */
    Vec3 normal;           /* plane: points out of the solid half-space */
    double tube_radius[2]; /* at the bottom and at the top */
    LIST(Vec3) points;     /* hull */
    LIST(Part) parts;      /* compound */
    ShapeFile file;        /* mesh, hull */

    Polytope polytope;           /* box, hull */
    Mesh mesh;                   /* mesh, and a tube's facets */
    const struct Pieces *pieces; /* tube, mesh, compound */
    Bounds bounds;
    Moments solid;    /* all zero unless the shape encloses a volume */
    Vec3 centroid;    /* of that volume */
    double thickness; /* about half the width of its thinnest solid part; 0 for a sheet */

    Vec3 origin;      /* the point that a body's position refers to */
    double enclosing; /* the radius of a sphere about the origin that holds the shape */
} Shape;

struct Part {
    Shape shape;
    Pose pose;
};

/* A shape, scaled and placed. */
typedef struct Placed {
    const Shape *shape;
    Mat3 rotation;
    Vec3 position; /* of the shape's own frame */
    double scale;
    bool thick;  /* whether its triangles count with the solid behind them */
    double skin; /* by which its triangles are thickened on both sides */
} Placed;

static inline Vec3 placed_point(const Placed *placed, Vec3 local) {
    return vec3_add_scaled(placed->position, placed->scale, mat3_times(&placed->rotation, local));
}

static inline Vec3 placed_localise(const Placed *placed, Vec3 point) {
    return vec3_scale(1 / placed->scale,
                      mat3_transposed_times(&placed->rotation, vec3_sub(point, placed->position)));
}

/* The point, edge or face with which a solid would come to lie on a plane. */
enum { FEATURE_POINTS = 32 };
typedef struct Feature {
    int count;
    Vec3 normal; /* of a face; its points run round it either way */
    Vec3 points[FEATURE_POINTS];
} Feature;

struct Drawing;

/* All that is needed of a convex solid. Points and directions are in its own frame. Its bounds and its
   thickness follow from its support, so that frame's origin should be the middle of its bounds. */
typedef struct ShapeKind {
    Vec3 (*support)(const Shape *shape, Vec3 direction); /* its farthest point along any vector */
    Moments (*moments)(const Shape *shape);
    double (*enclosing)(const Shape *shape, Vec3 centre); /* the radius of a sphere there that holds it */
    Chord (*chord)(const Shape *shape, Vec3 start, Vec3 direction);
    void (*draw)(struct Drawing *drawing, const Shape *shape);
    /* Gives the feature in the world. Null if it has no flat face or straight line of its own to rest on. */
    void (*feature)(const Placed *solid, Vec3 direction, Feature *feature);
    bool axial; /* whether turning about z leaves it as it is */
} ShapeKind;

#define DECLARE_KIND(TYPE, name) extern const ShapeKind name##_kind;
CONVEX_SHAPES(DECLARE_KIND)
extern const ShapeKind *const shape_kinds[SHAPE_PLANE];

/* Derives the rest from the keys. A hull must have its polytope by now, a mesh its triangles, and a
   compound's parts must be prepared. The origin is left at zero. */
void shape_prepare(Shape *shape, Arena *arena);

/* Moves the origin to the centre of mass, and gives the inertia about it for a unit mass. A shape that
   encloses nothing counts as a thin shell. */
Mat3 shape_centre_on_mass(Shape *shape);

static inline bool shape_is_convex(const Shape *shape) {
    return shape->type < SHAPE_PLANE;
}

/* Whether turning about its own z leaves it as it is. */
static inline bool shape_is_axial(const Shape *shape) {
    return shape->type == SHAPE_TUBE || (shape_is_convex(shape) && shape_kinds[shape->type]->axial);
}

double sphere_volume(double radius);

static inline Vec3 shape_support(const Shape *convex, Vec3 direction) {
    return shape_kinds[convex->type]->support(convex, direction);
}

/* The surface nearest to a point: `normal` points from it to the point, and `distance` is negative inside. */
typedef struct Nearest {
    Vec3 normal;
    double distance;
} Nearest;

/* Whether shape_nearest is exact. For the other shapes it gives the distance to their bounds. */
static inline bool shape_has_nearest(const Shape *shape) {
    return shape->type <= SHAPE_CAPSULE || shape->type == SHAPE_PLANE || shape->type == SHAPE_TUBE;
}

Nearest shape_nearest(const Shape *shape, Vec3 point);

/* The same for the flat strip that touches a tube along its generator in the direction `outward`. */
Nearest tube_strip_nearest(const Shape *tube, Vec3 outward, Vec3 point);

/* The unit vector from the z axis towards a point. */
static inline Vec3 outward_from_axis(Vec3 point) {
    return vec3_direction((Vec3){point.x, point.y, 0}, vec3_axis(0));
}

/* Of a prepared compound's solid parts, with their overlaps counted once. */
Moments compound_moments(const Shape *compound);

/* A hull that lies just within the convex hull of a bounded shape. It has that shape's origin and enclosing
   radius, so a body may wear either. */
Shape shape_wrapping(const Shape *shape, Arena *arena);

/* Calls `visit` for each shape within this one that is no compound, with its pose. */
typedef void PartVisitor(void *context, const Shape *shape, Pose pose);
void shape_visit_parts(const Shape *shape, Pose pose, PartVisitor *visit, void *context);
