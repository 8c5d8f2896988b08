#include "output/figures.h"

#include "geometry/pieces.h"

static bool is_scenery(const Scene *scene, const Controls *controls, int32_t entry) {
    if (!scene_entry_is_named(scene, entry))
        return false;
    const BodyEntry *body = &scene->bodies.at[entry];
    const Drive *drive = &controls->bodies[entry].drive;
    return body->fixed && !drive->linear && !drive->angular && body->shape.pieces &&
           body->shape.pieces->surface.triangles.count > MOST_POLYGONS_OF_FIXED_BODY;
}

static void make_figure(const Figures *figures, int32_t entry) {
    Figure *figure = &figures->by_entry[entry];
    const Shape *shape = scene_shape(figures->scene, entry);
    bool named = scene_entry_is_named(figures->scene, entry);
    figure->is_made = true;
    if (is_scenery(figures->scene, figures->controls, entry) != (figures->set == FIGURES_OF_SCENERY) ||
        shape->type == SHAPE_PLANE)
        return;
    figure->centred = !named || shape->type == SHAPE_SPHERE;
    if (shape->type != SHAPE_SPHERE)
        figure->outline = outline_of_shape(shape, named ? OUTLINE_FOR_TOOL : OUTLINE_FOR_GRAIN);
    for (size_t i = 0; i < figure->outline.points.count; i++)
        figure->balls += figure->outline.points.at[i].radius > 0;
}

/* Whether a fixed body is scenery is settled now, since events may drive it later. The other figures are made
   by the ranks that come to draw them. */
Figures figures_open(const Scene *scene, const Controls *controls, FigureSet set) {
    Figures figures = {scene, controls, set,
                       memory_zeroed(scene->bodies.count + scene->particles.count, sizeof(Figure))};
    for (int32_t entry = 0; (size_t)entry < scene->bodies.count; entry++)
        if (scene->bodies.at[entry].fixed)
            make_figure(&figures, entry);
    return figures;
}

void figures_close(Figures *figures) {
    for (size_t i = 0;
         figures->by_entry && i < figures->scene->bodies.count + figures->scene->particles.count; i++)
        if (figures->by_entry[i].is_made)
            outline_free(&figures->by_entry[i].outline);
    free(figures->by_entry);
    figures->by_entry = NULL;
}

typedef ARRAY(HalfSpace) HalfSpaces;

static HalfSpace plane_of(const Body *body, const Shape *shape) {
    return (HalfSpace){body->position,
                       quat_rotate(body->orientation, vec3_direction(shape->normal, vec3_axis(2)))};
}

/* As far as the other bodies reach, and at least as near as the planes are. */
static Bounds view_of(const Scene *scene, const Domain *domain, const HalfSpaces *planes) {
    Bounds view = bounds_empty();
    for (size_t i = 0; i < domain->owned_end; i++)
        if (isfinite(domain->bodies.at[i].radius))
            view = bounds_union(view, scene_body_bounds(scene, &domain->bodies.at[i]));
    view = comm_bounds(domain->comm, view);
    if (!vec3_is_finite(view.low))
        view = bounds_around(vec3_all(0), vec3_all(1));
    Vec3 centre = bounds_centre(view);
    view = bounds_around(centre, vec3_scale(0.55, bounds_size(view)));
    for (size_t i = 0; i < planes->count; i++) {
        HalfSpace plane = planes->at[i];
        view =
            bounds_with(view, vec3_add_scaled(centre, vec3_dot(plane.normal, vec3_sub(plane.point, centre)),
                                              plane.normal));
    }
    return view;
}

/* A plane is always a global body. */
void figures_cut_planes(Figures *figures, const Domain *domain) {
    const Scene *scene = figures->scene;
    const Body *end = domain->bodies.at + domain->global_end;
    HalfSpaces planes = {0};
    for (const Body *body = domain->bodies.at; body < end; body++)
        if (scene_shape(scene, body->entry)->type == SHAPE_PLANE &&
            !figures->controls->types[body->entry].removed)
            *array_push(&planes) = plane_of(body, scene_shape(scene, body->entry));
    Bounds view = view_of(scene, domain, &planes);
    for (const Body *body = domain->bodies.at; body < end; body++) {
        if (scene_shape(scene, body->entry)->type != SHAPE_PLANE)
            continue;
        figures->by_entry[body->entry].is_made = true;
        Outline *outline = &figures->by_entry[body->entry].outline;
        outline_free(outline);
        *outline =
            outline_of_plane(plane_of(body, scene_shape(scene, body->entry)), view, planes.at, planes.count);
    }
    array_free(&planes);
}

static const Figure *figure_of(const Figures *figures, const Body *body) {
    static const Figure nothing;
    if (!figures->by_entry[body->entry].is_made)
        make_figure(figures, body->entry);
    return figures->controls->types[body->entry].removed ? &nothing : &figures->by_entry[body->entry];
}

FigureCounts figures_count(const Figures *figures, const Body *bodies, size_t count) {
    FigureCounts counts = {0};
    for (size_t i = 0; i < count; i++) {
        const Figure *figure = figure_of(figures, &bodies[i]);
        counts.points += (int64_t)figure->outline.points.count + figure->centred;
        counts.vertices += (int64_t)figure->balls + figure->centred;
        counts.polygons += (int64_t)figure->outline.ends.count;
        counts.corners += (int64_t)figure->outline.corners.count;
    }
    return counts;
}

static void draw_outline(Drawn *drawn, const Outline *outline, const Body *body, const Shape *shape,
                         FigureCounts before) {
    int64_t first_point = before.points + (int64_t)drawn->points.count,
            first_corner = before.corners + (int64_t)drawn->corners.count;
    for (size_t i = 0; i < outline->points.count; i++) {
        OutlinePoint point = outline->points.at[i];
        if (shape->type != SHAPE_PLANE) {
            double scale = body->radius / shape->enclosing;
            point = (OutlinePoint){
                pose_place(body_pose(body), vec3_scale(scale, vec3_sub(point.position, shape->origin))),
                scale * point.radius};
        }
        FramePoint *added = array_push(&drawn->points);
        *added = (FramePoint){.body = *body};
        added->body.position = point.position;
        added->body.radius = point.radius;
        if (point.radius > 0)
            *array_push(&drawn->vertices) = first_point + (int64_t)i;
    }
    for (size_t i = 0; i < outline->corners.count; i++)
        *array_push(&drawn->corners) = first_point + (int64_t)outline->corners.at[i];
    for (size_t i = 0; i < outline->ends.count; i++)
        *array_push(&drawn->ends) = first_corner + (int64_t)outline->ends.at[i];
}

Drawn figures_draw(const Figures *figures, const Body *bodies, size_t count, FigureCounts before) {
    Drawn drawn = {0};
    for (const Body *body = bodies; body < bodies + count; body++) {
        const Figure *figure = figure_of(figures, body);
        const Shape *shape = scene_shape(figures->scene, body->entry);
        if (figure->centred) {
            *array_push(&drawn.vertices) = before.points + (int64_t)drawn.points.count;
            FramePoint *centre = array_push(&drawn.points);
            *centre = (FramePoint){.body = *body, .enclosing = body->radius};
            centre->body.radius = shape->type == SHAPE_SPHERE ? body->radius : 0;
        }
        draw_outline(&drawn, &figure->outline, body, shape, before);
    }
    return drawn;
}
