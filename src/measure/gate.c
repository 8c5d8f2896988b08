#include "measure/gate.h"

#include "measure/locator.h"

const Field gate_keys[] = {
    MEASURE_FIELDS,
    FIELD(Gate, point, vector_type, REQUIRED, "A point of the plane that particles cross."),
    FIELD(Gate, normal, direction_type, REQUIRED, "The direction that counts as forward."),
    FIELD(Gate, radius, optional_positive_type, "the whole plane", "Makes it a disc about `point`."),
    FIELD(Gate, only, name_type, "all", "The one entry of `particles` that counts."),
    FIELD(Gate, min_radius, optional_positive_type, "no bound",
          "Only particles of at least this radius count."),
    FIELD(Gate, max_radius, optional_positive_type, "no bound", "Only those below this radius do."),
    END_OF_FIELDS};

bool gate_check(const SceneIo *io, const Node *node, const void *settings) {
    const Gate *gate = settings;
    return check_particles_named(io, gate->only) &&
           (gate->max_radius == 0 || gate->min_radius < gate->max_radius ||
            refuse(io->error, node->place, "no particle could count; put max_radius above min_radius"));
}

static double way_of(const Gate *gate, Vec3 normal, const Cell *cell, Vec3 origin, Vec3 position) {
    Vec3 from = vec3_sub(origin, gate->point);
    Vec3 image =
        cell->periodic ? cell_image(cell, cell_nearest(cell, from), cell->state->length) : vec3_all(0);
    double before = vec3_dot(normal, vec3_add(from, image)),
           after = vec3_dot(normal, vec3_add(vec3_sub(position, gate->point), image));
    if ((before > 0) == (after > 0) ||
        (gate->radius > 0 && vec3_length(vec3_add_scaled(vec3_add(from, image), before / (before - after),
                                                         vec3_sub(position, origin))) > gate->radius))
        return 0;
    return after > 0 ? 1 : -1;
}

/* A plane is thin only along an axis that is its normal. In a periodic cell it has images. */
static Bounds bounds_of(const Gate *gate, Vec3 normal, const Cell *cell) {
    double wide = gate->radius > 0 ? 1.001 * gate->radius : INFINITY;
    Vec3 reach = {normal.y == 0 && normal.z == 0 ? 0 : wide, normal.x == 0 && normal.z == 0 ? 0 : wide,
                  normal.x == 0 && normal.y == 0 ? 0 : wide};
    return cell->periodic ? bounds_everywhere() : bounds_around(gate->point, reach);
}

void gate_visit_crossings(const Gate *gate, const StepView *view, CrossingVisitor *visit, void *context) {
    const Domain *domain = view->domain;
    Vec3 normal = vec3_direction(gate->normal, vec3_axis(2));
    EntryRange counted = scene_particles_called(view->step->scene, gate->only.text);
    FOR_LOCATED (i, view, PARTICLE_PATHS, bounds_of(gate, normal, &domain->cell)) {
        const Body *body = &domain->bodies.at[i];
        double way = way_of(gate, normal, &domain->cell, view->movement->origins.at[i], body->position);
        if (way != 0 && range_has(counted, body->entry) && body->radius >= gate->min_radius &&
            (gate->max_radius == 0 || body->radius < gate->max_radius))
            visit(context, body, way);
    }
}
