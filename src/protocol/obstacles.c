#include "protocol/obstacles.h"

#include "contact/wall_images.h"
#include "geometry/pieces.h"
#include "model/roster.h"

/* Volumes are compared by counting points. A first few settle a clear case. */
enum { FIRST_POINTS = 128, ALL_POINTS = 4096 };
enum { DEPTHS = 8 };
enum { MOST_LEAPS = MOST_WALL_SHIFT / MOST_SHIFT };

/* Roberts's sequence, which covers a box far more evenly than random points do. */
static Vec3 even_point(Bounds box, int index) {
    Vec3 turns = vec3_add_scaled(vec3_all(0.5), index + 1,
                                 (Vec3){0.8191725133961645, 0.6710436067037893, 0.5497004779019703});
    Vec3 share = {turns.x - floor(turns.x), turns.y - floor(turns.y), turns.z - floor(turns.z)};
    return vec3_add(box.low, vec3_times(share, bounds_size(box)));
}

static Bounds common_bounds(Bounds a, Bounds b) {
    return (Bounds){vec3_max(a.low, b.low), vec3_min(a.high, b.high)};
}

static double box_volume(Bounds box) {
    Vec3 size = vec3_max(bounds_size(box), vec3_all(0));
    return size.x * size.y * size.z;
}

static Pose mesh_pose(const Enclosure *enclosure, const Body *body) {
    return pose_within(body_pose(body), enclosure->pose);
}

static Bounds mesh_bounds(const Enclosure *enclosure, const Body *body) {
    return bounds_placed(enclosure->mesh->bounds, mesh_pose(enclosure, body));
}

static int depth_in(const Enclosure *enclosure, const Body *body, Vec3 point) {
    int depth = pieces_depth(enclosure->mesh->pieces, pose_localise(mesh_pose(enclosure, body), point));
    return depth < DEPTHS ? depth : DEPTHS - 2 + depth % 2;
}

/* Of the depths `first`, `first + stride`, and so on. */
static int commonest(const double volumes[DEPTHS], int first, int stride) {
    int best = first;
    for (int depth = first; depth < DEPTHS; depth += stride)
        best = volumes[depth] > volumes[best] ? depth : best;
    return best;
}

/* Adds the region's volume at each depth above 0. */
static void add_volumes(const Region *region, const Enclosure *enclosure, const Body *body,
                        double volumes[DEPTHS]) {
    Bounds box = common_bounds(region_bounds(region), mesh_bounds(enclosure, body));
    if (box_volume(box) == 0)
        return;
    double counts[DEPTHS] = {0};
    int points = 0, held = 0;
    for (; points < ALL_POINTS; points++) {
        if (points == FIRST_POINTS && counts[commonest(counts, 1, 1)] > 0.8 * held)
            break;
        Vec3 point = even_point(box, points);
        if (region_holds(region, point)) {
            counts[depth_in(enclosure, body, point)]++;
            held++;
        }
    }
    for (int depth = 1; depth < DEPTHS; depth++)
        volumes[depth] += box_volume(box) * counts[depth] / points;
}

/* The solid, if that is most of the region and the scene allows it. Or else the outside or the cavities,
   whichever is more. */
static int usual_depth(const Region *region, const Enclosure *enclosure, const Body *body) {
    double volumes[DEPTHS] = {region_volume(region)}, solid = 0;
    if (box_volume(common_bounds(region_bounds(region), mesh_bounds(enclosure, body))) < volumes[0] / 4)
        return 0;
    add_volumes(region, enclosure, body, volumes);
    for (int depth = 1; depth < DEPTHS; depth++) {
        volumes[0] -= volumes[depth];
        solid += depth % 2 ? volumes[depth] : 0;
    }
    return commonest(volumes, enclosure->mesh->role != ROLE_SOLID && solid > region_volume(region) / 2, 2);
}

/* The side is chosen as the scene puts the body, or a tool that passes through a pour would be filled. The
   start of a body from another run is not known after a resume. */
static int chosen_depth(const Obstacles *obstacles, const Enclosure *enclosure, const Body *body) {
    const Scene *scene = obstacles->scene;
    bool is_container = enclosure->mesh->role == ROLE_CONTAINER;
    Body start = scene->from.path.text || scene->bodies.at[body->entry].from.path.text
                     ? *body
                     : scene_named_body(scene, (size_t)body->entry);
    int depth = is_container ? 1 : usual_depth(obstacles->region, enclosure, &start);
    if (depth == 0)
        return 0;
    double volumes[DEPTHS] = {0};
    for (size_t i = enclosure->first; i < enclosure->end; i++)
        add_volumes(obstacles->region, enclosure, &obstacles->solids.at[i].body, volumes);
    depth = is_container ? commonest(volumes, 1, 1) : depth;
    return volumes[depth] > 0 ? depth : 0;
}

typedef struct Listing {
    Obstacles *obstacles;
    const Body *body;
    size_t first;
} Listing;

static void list_enclosure(void *context, const Shape *shape, Pose pose) {
    const Listing *listing = context;
    if (!shape_is_closed_mesh(shape))
        return;
    Enclosure enclosure = {shape, pose, listing->first, listing->obstacles->solids.count, 0};
    enclosure.depth = chosen_depth(listing->obstacles, &enclosure, listing->body);
    *array_push(&listing->obstacles->enclosures) = enclosure;
}

/* A global body is never wrapped, so it may have gone further than one shift reaches. */
static Body brought_within_reach(const Scene *scene, const Cell *cell, Body body) {
    for (int leap = 0; leap < MOST_LEAPS; leap++) {
        Shift shift =
            cell_nearest(cell, vec3_sub(bounds_centre(scene_body_bounds(scene, &body)), cell->centre));
        if (abs(shift.along[0]) + abs(shift.along[1]) + abs(shift.along[2]) < MOST_SHIFT / 2)
            break;
        cell_move(cell, &body, shift);
    }
    return body;
}

static void list_images(Obstacles *obstacles, Cell cell, const Body *original, Shifts *shifts) {
    if (tile_is_global(original->tile))
        cell.periodic = wall_repeating_axes(obstacles->scene, obstacles->controls, &cell, original);
    Body body = brought_within_reach(obstacles->scene, &cell, *original);
    Bounds bounds = scene_body_bounds(obstacles->scene, &body), near = region_bounds(obstacles->region);
    cell_shifts_into(&cell, bounds, near, shifts);
    for (size_t i = 0; i < shifts->count; i++) {
        Obstacle image = {body, cell_sweep(&cell, bounds, shifts->at[i], 0)};
        cell_move(&cell, &image.body, shifts->at[i]);
        if (bounds_overlap(&image.bounds, &near))
            *array_push(&obstacles->solids) = image;
    }
}

static void list_body(Obstacles *obstacles, const Cell *cell, const Body *body, Shifts *shifts) {
    const Shape *shape = scene_shape(obstacles->scene, body->entry);
    Listing listing = {obstacles, body, obstacles->solids.count};
    if (shape->type == SHAPE_PLANE)
        *array_push(&obstacles->solids) = (Obstacle){*body, bounds_everywhere()};
    else
        list_images(obstacles, *cell, body, shifts);
    if (obstacles->solids.count > listing.first)
        shape_visit_parts(shape, (Pose){vec3_negated(shape->origin), QUAT_IDENTITY}, list_enclosure,
                          &listing);
}

static void narrow_to_containers(Obstacles *obstacles) {
    Bounds around = bounds_empty();
    for (size_t k = 0; k < obstacles->enclosures.count; k++) {
        const Enclosure *enclosure = &obstacles->enclosures.at[k];
        for (size_t i = enclosure->first; i < enclosure->end && enclosure->depth > 0; i++)
            around = bounds_union(around, mesh_bounds(enclosure, &obstacles->solids.at[i].body));
    }
    if (box_volume(around) > 0)
        obstacles->space = common_bounds(obstacles->space, around);
}

/* By id. Most scenes have none, which spares the ranks a message. */
static Bodies gather_tiled_enclosures(const Scene *scene, const Controls *controls, const Domain *domain) {
    Bodies own = {0};
    if (!controls->roster.has_tiled_enclosures)
        return own;
    FOR_NAMED_BODIES (i, domain, scene->bodies.count)
        if ((size_t)i >= domain->global_end &&
            shape_has_closed_mesh(scene_shape(scene, domain->bodies.at[i].entry)))
            *array_push(&own) = domain->bodies.at[i];
    Bodies all = {.count = own.count};
    all.at = comm_gather_all(domain->comm, own.at, &all.count, sizeof(Body));
    array_free(&own);
    array_sort(&all, compare_body_ids);
    return all;
}

static Indices entries_among(const Body *particles, size_t count) {
    Indices entries = {0};
    for (size_t i = 0; i < count; i++) {
        size_t known = 0;
        while (known < entries.count && entries.at[known] != particles[i].entry)
            known++;
        if (known == entries.count)
            *array_push(&entries) = particles[i].entry;
    }
    return entries;
}

bool obstacles_ignore(const Obstacles *obstacles, int32_t entry) {
    bool ignored = obstacles->controls->has_filters;
    for (size_t i = 0; i < obstacles->newcomers.count && ignored; i++)
        ignored = controls_ignore(obstacles->controls, entry, obstacles->newcomers.at[i]);
    return ignored;
}

static void index_solids(Obstacles *obstacles) {
    for (int32_t i = 0; (size_t)i < obstacles->solids.count; i++) {
        if (isinf(obstacles->solids.at[i].body.radius))
            *array_push(&obstacles->planes) = i;
        else
            *array_push(&obstacles->tree.items) = (BoxedItem){obstacles->solids.at[i].bounds, i};
    }
    box_tree_build(&obstacles->tree);
}

void obstacles_open(Obstacles *obstacles, const Scene *scene, const Controls *controls, const Domain *domain,
                    const Region *region, const Body *particles, size_t count) {
    *obstacles = (Obstacles){.scene = scene,
                             .controls = controls,
                             .region = region,
                             .newcomers = entries_among(particles, count),
                             .space = region_bounds(region)};
    Shifts shifts = {0};
    for (size_t i = 0; i < domain->global_end; i++)
        if (!obstacles_ignore(obstacles, domain->bodies.at[i].entry))
            list_body(obstacles, &domain->cell, &domain->bodies.at[i], &shifts);
    Bodies tiled = gather_tiled_enclosures(scene, controls, domain);
    for (size_t i = 0; i < tiled.count; i++)
        if (!obstacles_ignore(obstacles, tiled.at[i].entry))
            list_body(obstacles, &domain->cell, &tiled.at[i], &shifts);
    narrow_to_containers(obstacles);
    index_solids(obstacles);
    array_free(&tiled);
    array_free(&shifts);
}

void obstacles_close(Obstacles *obstacles) {
    free_all(obstacles->newcomers.at, obstacles->solids.at, obstacles->enclosures.at, obstacles->planes.at,
             obstacles->near.at);
    box_tree_free(&obstacles->tree);
    meeting_room_free(&obstacles->room);
}

static int depth_among_images(const Obstacles *obstacles, const Enclosure *enclosure, Vec3 point) {
    int depth = 0;
    for (size_t i = enclosure->first; i < enclosure->end && depth == 0; i++)
        if (bounds_overlap(&obstacles->solids.at[i].bounds, &(Bounds){point, point}))
            depth = depth_in(enclosure, &obstacles->solids.at[i].body, point);
    return depth;
}

/* One region may fill several meshes that the scene calls containers, so any of those will do. */
static bool is_on_right_sides(const Obstacles *obstacles, Vec3 point) {
    bool has_containers = false, contained = false;
    for (size_t k = 0; k < obstacles->enclosures.count; k++) {
        const Enclosure *enclosure = &obstacles->enclosures.at[k];
        bool is_container = enclosure->mesh->role == ROLE_CONTAINER && enclosure->depth > 0;
        int depth = depth_among_images(obstacles, enclosure, point);
        if (depth != enclosure->depth && !(is_container && depth == 0))
            return false;
        has_containers |= is_container;
        contained |= is_container && depth > 0;
    }
    return contained || !has_containers;
}

double room_beside_named(const Scene *scene, const Body *body, Vec3 point, double wanted, MeetingRoom *room) {
    static const Shape ball = {.type = SHAPE_SPHERE, .radius = 1, .enclosing = 1};
    Collider other = {body, scene_shape(scene, body->entry), &body->velocity};
    if (shape_has_nearest(other.shape))
        return collider_nearest(other, point).distance;
    Body probe = {.id = -1, .position = point, .orientation = QUAT_IDENTITY, .radius = wanted, .mass = 1};
    return wanted +
           shaped_nearness((ShapedPair){{&probe, &ball, &probe.velocity}, other, 0, room}, vec3_all(0), 0)
               .gap;
}

double obstacles_room(Obstacles *obstacles, Vec3 point, double wanted) {
    if (!is_on_right_sides(obstacles, point))
        return -INFINITY;
    Bounds ball = bounds_around(point, vec3_all(wanted));
    Indices *near = &obstacles->near;
    box_tree_find(&obstacles->tree, &ball, near);
    for (size_t i = 0; i < obstacles->planes.count; i++)
        *array_push(near) = obstacles->planes.at[i];
    double room = INFINITY;
    for (size_t i = 0; i < near->count; i++)
        room = lesser(room, room_beside_named(obstacles->scene, &obstacles->solids.at[near->at[i]].body,
                                              point, wanted, &obstacles->room));
    return room;
}

double obstacles_free_volume(Obstacles *obstacles, double radius) {
    double count = 0;
    for (int i = 0; i < ALL_POINTS; i++) {
        Vec3 point = even_point(obstacles->space, i);
        count += region_holds(obstacles->region, point) && obstacles_room(obstacles, point, radius) > 0;
    }
    return box_volume(obstacles->space) * (count + 3 * sqrt(count)) / ALL_POINTS;
}

const Enclosure *obstacles_main_enclosure(const Obstacles *obstacles) {
    for (size_t k = 0; k < obstacles->enclosures.count; k++)
        if (obstacles->enclosures.at[k].depth > 0)
            return &obstacles->enclosures.at[k];
    return obstacles->enclosures.count > 0 ? obstacles->enclosures.at : NULL;
}

double obstacles_free_share(Obstacles *obstacles, int points, double radius) {
    if (obstacles->solids.count == 0)
        return 1;
    Bounds box = region_bounds(obstacles->region);
    double held = 0, unfilled = 0;
    for (int i = 0; i < points; i++) {
        Vec3 point = vec3_times(even_point(box, i), free_axes(obstacles->region->flat));
        if (!region_holds(obstacles->region, point))
            continue;
        held++;
        unfilled += obstacles_room(obstacles, point, radius) > 0;
    }
    return held > 0 ? unfilled / held : 0;
}
