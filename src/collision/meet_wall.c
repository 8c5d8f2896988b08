/* A shape against a plane, or against the hollow side of a tube away from its rims. Both curve towards the
   shape or not at all, so its vertices and rims touch first. */
#include "base/angle.h"
#include "collision/meeting.h"

/* In sizes. */
#define SETTLED 1e-6

enum { STARTS = 6, MOST_STEPS = 40 };

typedef struct Wall {
    const Meeting *meeting;
    Harvest harvest;
    bool flat;
    Vec3 normal; /* of a flat wall; of a tube, in its meridian plane, with x away from the axis */
    double level;
} Wall;

static Nearest tube_beside(const Wall *wall, Vec3 point) {
    const Placed *tube = &wall->meeting->b;
    Vec3 local = placed_localise(tube, point), outward = outward_from_axis(local);
    Vec3 normal = {wall->normal.x * outward.x, wall->normal.x * outward.y, wall->normal.z};
    return (Nearest){mat3_times(&tube->rotation, normal),
                     tube->scale * vec3_dot(normal, local) - wall->level};
}

static void add_at_tube(const Wall *wall, Vec3 point, double round) {
    Nearest tube = tube_beside(wall, point);
    harvest_add(&wall->harvest, tube.normal, vec3_add_scaled(point, -round, tube.normal),
                tube.distance - round);
}

/* The point that lies farthest against the wall's normal is never farther from the wall, so repeating that
leads to a nearest point. There may be several, so it starts from all round the tube's axis. */
static void add_curved_at_tube(const Wall *wall, const Convex *piece) {
    const Vec3 *axes = wall->meeting->b.rotation.column;
    for (int start = 0; start < STARTS; start++) {
        Vec3 way = angle_direction((double)start / STARTS),
             point = convex_core_support(piece, vec3_add_scaled(vec3_scale(way.x, axes[0]), way.y, axes[1]));
        for (int step = 0; step < MOST_STEPS; step++) {
            Vec3 last = point;
            point = convex_core_support(piece, vec3_negated(tube_beside(wall, point).normal));
            if (vec3_length(vec3_sub(point, last)) < SETTLED * wall->harvest.size)
                break;
        }
        add_at_tube(wall, point, 0);
    }
}

static void add_convex(const Wall *wall, const Convex *piece) {
    if (wall->flat) {
        patch_add_plane(&wall->harvest, piece, wall->normal, wall->level);
        return;
    }
    for (int i = 0; i < piece->count; i++)
        add_at_tube(wall, piece->points[i], piece->round);
    for (size_t i = 0; piece->count == 0 && i < piece->solid.shape->polytope.vertices.count; i++)
        add_at_tube(wall, placed_point(&piece->solid, piece->solid.shape->polytope.vertices.at[i]), 0);
    if (!convex_is_curved(piece))
        return;
    add_curved_at_tube(wall, piece);
    Feature cap;
    convex_feature(piece, vec3_negated(tube_beside(wall, piece->centre).normal), &cap);
    for (int i = 0; i < cap.count && cap.count > 2; i++)
        add_at_tube(wall, cap.points[i], 0);
}

/* A cylinder or a tube touches such a wall with its rims. */
static void add_rims(const Wall *wall, const Placed *axial) {
    for (int top = 0; top < 2; top++) {
        Shape disc = {.type = SHAPE_CYLINDER,
                      .radius = axial->shape->radius + axial->shape->tube_radius[top]};
        Placed placed = {.shape = &disc,
                         .rotation = axial->rotation,
                         .scale = axial->scale,
                         .position = placed_point(axial, (Vec3){0, 0, (top - 0.5) * axial->shape->height})};
        Convex rim;
        convex_of_piece(&rim, &placed, 0);
        add_convex(wall, &rim);
    }
}

static void add_piece(const Wall *wall, int32_t number) {
    Convex piece;
    convex_of_piece(&piece, &wall->meeting->a, number);
    if (!wall->flat && convex_is(&piece, SHAPE_CYLINDER))
        add_rims(wall, &piece.solid);
    else
        add_convex(wall, &piece);
}

static void add_node(const Wall *wall, int32_t index) {
    const Placed *a = &wall->meeting->a;
    const Pieces *pieces = a->shape->pieces;
    const TreeNode *node = &pieces->nodes[index];
    if (wall->flat &&
        -placed_node_extent(a, node, vec3_negated(wall->normal)) - wall->level >= wall->harvest.reach)
        return;
    for (int child = 0; child < 2 && node->count == 0; child++)
        add_node(wall, node->first + child);
    for (int32_t i = 0; i < node->count; i++)
        add_piece(wall, pieces->items[node->first + i]);
}

static bool is_clear_of_rims(const Meeting *meeting, Vec3 centre) {
    const Shape *tube = meeting->b.shape;
    for (int top = 0; top < 2; top++) {
        Vec3 rim = {tube->tube_radius[top], 0, (top - 0.5) * tube->height};
        /* The middle of a disc is no edge. */
        if ((rim.x > 0 || tube->height > 0) && meeting->b.scale * vec3_length(vec3_sub(centre, rim)) <
                                                   meeting->radius + greater(meeting->reach, 0))
            return false;
    }
    return true;
}

static bool face_tube(Wall *wall, double distance) {
    const Meeting *meeting = wall->meeting;
    const Shape *tube = meeting->b.shape;
    Vec3 local = placed_localise(&meeting->b, meeting->centre),
         centre = {vec3_length((Vec3){local.x, local.y, 0}), 0, local.z};

    wall->flat = tube->height == 0;
    wall->normal = tube_strip_nearest(tube, vec3_axis(0), centre).normal;
    wall->level = meeting->b.scale * vec3_dot(wall->normal, centre) - distance;
    return is_clear_of_rims(meeting, centre) && (wall->flat || wall->normal.x < 0);
}

bool meet_wall(const Meeting *meeting, Separation *least) {
    const Placed *b = &meeting->b;
    if (b->shape->type != SHAPE_PLANE && b->shape->type != SHAPE_TUBE)
        return false;
    Nearest nearest = shape_nearest(b->shape, placed_localise(b, meeting->centre));
    nearest.distance *= b->scale;
    *least = (Separation){mat3_times(&b->rotation, nearest.normal), nearest.distance - meeting->radius,
                          meeting->centre};
    if (least->gap >= meeting->reach)
        return true;
    Wall wall = {.meeting = meeting, .harvest = meeting_harvest(meeting), .flat = true};
    if (b->shape->type == SHAPE_TUBE && !face_tube(&wall, nearest.distance))
        return false;
    if (wall.flat) {
        wall.normal = least->normal;
        wall.level = vec3_dot(wall.normal, meeting->centre) - nearest.distance;
    }
    if (meeting->a.shape->type == SHAPE_TUBE)
        add_rims(&wall, &meeting->a);
    else if (meeting->a.shape->pieces)
        add_node(&wall, 0);
    else
        add_piece(&wall, 0);
    least->gap = meeting->reach;
    for (size_t i = 0; i < wall.harvest.touches->count; i++) {
        const Touch *touch = &wall.harvest.touches->at[i];
        if (touch->gap < least->gap)
            *least = (Separation){touch->normal, touch->gap, touch->point};
    }
    return true;
}
