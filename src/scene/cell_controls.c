/* What moves each edge of the domain: its walls, its controls and what it holds. */
#include "scene/fields.h"

static const char *const freedom_names[] = {"x", "y", "z", "shear"};

static bool is_near(double a, double b, double size) {
    return fabs(a - b) <= 1e-9 * size;
}

/* A face is a bit: 2 * axis for the low one, and the next for the high. None if the plane is on neither. */
static unsigned face_of_plane(const DomainSettings *domain, const BodyEntry *wall) {
    Vec3 normal = quat_rotate(wall->pose.orientation, vec3_direction(wall->shape.normal, vec3_axis(2)));
    for (int face = 0; face < 6; face++) {
        int axis = face / 2;
        if (is_near(vec3_component(normal, axis), face % 2 ? -1 : 1, 1e-3) &&
            is_near(vec3_component(wall->pose.position, axis),
                    vec3_component(face % 2 ? domain->max : domain->min, axis),
                    vec3_component(vec3_sub(domain->max, domain->min), axis)))
            return 1U << face;
    }
    return 0;
}

static unsigned faces_of_tube(const DomainSettings *domain, const BodyEntry *wall) {
    Vec3 size = vec3_sub(domain->max, domain->min),
         off = vec3_sub(wall->pose.position, bounds_centre((Bounds){domain->min, domain->max}));
    double diameter = 2 * wall->shape.tube_radius[0];
    bool fits = wall->shape.tube_radius[0] == wall->shape.tube_radius[1] &&
                is_near(fabs(quat_rotate(wall->pose.orientation, vec3_axis(2)).z), 1, 1e-3) &&
                is_near(size.x, diameter, diameter) && is_near(size.y, diameter, diameter) &&
                is_near(hypot(off.x, off.y), 0, diameter);
    return fits ? 0xF : 0;
}

static unsigned axes_of(unsigned faces) {
    return (faces & 3 ? 1 : 0) | (faces & 12 ? 2 : 0) | (faces & 48 ? 4 : 0);
}

static bool find_walls(const SceneIo *io) {
    Scene *scene = io->scene;
    DomainSettings *domain = &scene->domain;
    unsigned covered = 0;
    for (size_t i = 0; i < scene->bodies.count; i++) {
        BodyEntry *wall = &scene->bodies.at[i];
        if (!wall->follow_domain)
            continue;
        unsigned faces = !domain->given                   ? 0
                         : wall->shape.type == SHAPE_TUBE ? faces_of_tube(domain, wall)
                                                          : face_of_plane(domain, wall);
        if (!faces || axes_of(faces) & domain->periodic)
            return refuse(
                io->error, wall->name.place,
                "'%s' cannot follow the domain; a plane must lie on one of its faces and look inwards, and a "
                "tube must stand along z and touch its four sides, none of which may be periodic",
                wall->name.text);
        wall->initial.cell_axes = axes_of(faces);
        domain->is_round |= wall->shape.type == SHAPE_TUBE;
        covered |= faces;
    }
    domain->walled = axes_of(covered);
    for (int axis = 0; axis < 3; axis++)
        if (domain->walled >> axis & 1 && (covered >> 2 * axis & 3) != 3)
            return refuse(io->error, domain->place,
                          "the domain's two faces along %s move alike, but only one has a wall that follows "
                          "it; add the other",
                          freedom_names[axis]);
    return true;
}

/* Either of x and y stands for the radius. */
static bool share_radial_control(const SceneIo *io, CellControls *cell) {
    if ((cell->stress[0] || cell->stress[1]) && (cell->strain_rate[0] || cell->strain_rate[1]))
        return refuse(io->error, io->scene->domain.place,
                      "a tube stays round; give x and y both a stress, or both a strain rate");
    for (int k = 0; k < 2; k++) {
        cell->stress[k] = cell->stress[k] ? cell->stress[k] : cell->stress[1 - k];
        cell->strain_rate[k] = cell->strain_rate[k] ? cell->strain_rate[k] : cell->strain_rate[1 - k];
    }
    return true;
}

static bool check_controlled(const SceneIo *io, const CellControls *cell) {
    const DomainSettings *domain = &io->scene->domain;
    unsigned sheared = 1U << domain->shear_axes[0] | 1U << domain->shear_axes[1];
    for (int k = 0; k < CELL_FREEDOMS; k++) {
        bool can_move = k == CELL_SHEAR ? (domain->periodic & sheared) == sheared
                                        : (domain->periodic | domain->walled) >> k & 1;
        if ((cell->strain_rate[k] || cell->stress[k]) && !can_move)
            return refuse(io->error, domain->place,
                          "'%s' is controlled, but %s not periodic; add that, or use %s", freedom_names[k],
                          k == CELL_SHEAR ? "one of the shear_axes is" : "is",
                          k == CELL_SHEAR ? "a wall" : "walls with 'follow_domain'");
    }
    return true;
}

/* Held edges move as those under a stress do. Those that keep the volume may have one of their own, which is
   then a total stress. */
static bool choose_held_axes(const SceneIo *io, CellControls *cell) {
    static const Signal no_stress;
    const DomainSettings *domain = &io->scene->domain;
    CellHold *hold = &cell->hold;
    if (hold->kind == HOLD_NOTHING)
        return true;
    for (int k = 0; k < 3; k++) {
        if (!((domain->periodic | domain->walled) >> k & 1))
            continue;
        bool is_held = !cell->strain_rate[k] && (!cell->stress[k] || hold->kind == HOLD_VOLUME);
        *(is_held ? &hold->axes : &hold->others) |= 1U << k;
        if (is_held && !cell->stress[k])
            cell->stress[k] = hold->kind == HOLD_MEAN_STRESS ? cell->mean_stress : &no_stress;
    }
    if (!hold->axes)
        return refuse(io->error, domain->place,
                      "no edge is left to keep 'hold'; leave one without a control that is periodic, or has "
                      "walls that follow it");
    return hold->others || hold->kind != HOLD_STRESS_RATIO ||
           refuse(io->error, domain->place,
                  "a 'stress_ratio' needs another edge to refer to; give that a stress or a strain rate");
}

bool scene_gather_cell_controls(const SceneIo *io) {
    Scene *scene = io->scene;
    CellControls *cell = &scene->initial.cell;
    *cell = scene->domain.initial;
    return find_walls(io) && (!scene->domain.is_round || share_radial_control(io, cell)) &&
           check_controlled(io, cell) && choose_held_axes(io, cell);
}
