/* What new particles must keep out of in a region, and every rank can know: the global bodies, and those
   that have a closed mesh, with their periodic images. A mesh is two-sided, so no contact tells that a
   particle is on its wrong side. */
#pragma once

#include "collision/box_tree.h"
#include "collision/shaped_pair.h"
#include "model/scene.h"
#include "parallel/domain.h"

typedef struct Obstacle {
    Body body;
    Bounds bounds;
} Obstacle;

/* A closed mesh, and the side of it that the particles go on. */
typedef struct Enclosure {
    const Shape *mesh;
    Pose pose;         /* from its body's position */
    size_t first, end; /* the obstacles that are its body, or images of that */
    int depth;         /* as pieces_depth */
} Enclosure;

typedef struct Obstacles {
    const Scene *scene;
    const Controls *controls;
    const Region *region;
    Indices newcomers; /* the particles' entries */
    Bounds space;      /* of the region, as far as containers leave it */
    ARRAY(Obstacle) solids;
    ARRAY(Enclosure) enclosures;
    BoxTree tree;         /* of the solids but the planes */
    Indices planes, near; /* the second is scratch space */
    MeetingRoom room;
} Obstacles;

/* Collective. For `count` new particles, of which only the entries matter. */
void obstacles_open(Obstacles *obstacles, const Scene *scene, const Controls *controls, const Domain *domain,
                    const Region *region, const Body *particles, size_t count);
void obstacles_close(Obstacles *obstacles);

/* Whether all the particles pass through the bodies of an entry. */
bool obstacles_ignore(const Obstacles *obstacles, int32_t entry);

/* The radius that is free at a point, if that is below `wanted`. It is negative within a solid, and on the
   wrong side of a mesh. */
double obstacles_room(Obstacles *obstacles, Vec3 point, double wanted);

/* The same beside one named body, whatever the side. */
double room_beside_named(const Scene *scene, const Body *body, Vec3 point, double wanted, MeetingRoom *room);

/* At most about so much of the region is free, for particles of about that radius. */
double obstacles_free_volume(Obstacles *obstacles, double radius);

/* The share of the region that is free, by a count of so many points. */
double obstacles_free_share(Obstacles *obstacles, int points, double radius);

/* A body that holds the particles, or else one that is kept free of them, for messages. Null if none has a
   closed mesh. */
const Enclosure *obstacles_main_enclosure(const Obstacles *obstacles);
