/* The keys of an entry of `bodies`. */
#include "scene/fields.h"

static const char *const axis_names[] = {"x", "y", "z", "rx", "ry", "rz", NULL};

static bool read_free(const SceneIo *io, const Node *node, void *value) {
    bool valid = read_choices(io, node, axis_names, "a list of axes, such as [x, z, ry]", value);
    *(unsigned *)value ^= ALL_AXES;
    return valid;
}

static Node *show_free(const SceneIo *io, const void *value) {
    unsigned locked = *(const unsigned *)value;
    return locked && locked != ALL_AXES ? show_choices(io, axis_names, ~locked) : NULL;
}

static bool read_inertia(const SceneIo *io, const Node *node, void *value) {
    Mat3 *inertia = *(Mat3 **)value = arena_zeroed(io->arena, 1, sizeof(Mat3));
    if (node->kind != NODE_LIST || node->count != 3)
        return refuse_value(io, node, "three moments, or three rows of three");
    const Node *item = node->first;
    for (int row = 0; row < 3; row++, item = item->next) {
        double moment = 0;
        if (item->kind == NODE_LIST ? !vector_type.read(io, item, &inertia->column[row])
                                    : !positive_type.read(io, item, &moment))
            return false;
        inertia->column[row] = vec3_add_scaled(inertia->column[row], moment, vec3_axis(row));
    }
    Mat3 skew = mat3_add_scaled(*inertia, -1, mat3_transposed(*inertia));
    return (vec3_length(skew.column[0]) + vec3_length(skew.column[1]) == 0 &&
            vec3_largest(vec3_negated(mat3_eigen(*inertia).values)) < 0) ||
           refuse(io->error, node->place,
                  "this inertia is not that of a body; it must be symmetric and positive definite");
}

static Node *show_inertia(const SceneIo *io, const void *value) {
    const Mat3 *inertia = *(const Mat3 *const *)value;
    return inertia ? show_items(io, &vector_type, inertia->column, 3, sizeof(Vec3)) : NULL;
}

#define VELOCITY_FIELDS                                                                                 \
    {"velocity", &signals_type, offsetof(Drive, linear), PRESET([ 0, 0, 0 ]), "In the world frame."}, { \
        "angular_velocity", &signals_type, offsetof(Drive, angular), PRESET([ 0, 0, 0 ]),               \
            "In the world frame, about the body's `position`."                                          \
    }

POINTER_TYPE(static, axis_type, Vec3, direction_type);

static const Field drive_fields[] = {
    VELOCITY_FIELDS,
    FIELD(Drive, on, name_type, OPTIONAL,
          "An earlier driven body that it rides on. Its velocities are then relative to that, and turn with "
          "it."),
    {"poses", &shorthand_type, 0, OPTIONAL,
     "Rows of time, x, y, z and perhaps qw, qx, qy, qz, or a CSV file of them, for it to pass through."},
    END_OF_FIELDS};
static const Field surface_fields[] = {
    VELOCITY_FIELDS,
    FIELD(Drive, speed, signal_type, OPTIONAL,
          "Of a belt, which runs along `axis` times the outward normal."),
    FIELD(Drive, axis, axis_type, OPTIONAL, "Of the belt's rollers, in the body's frame."), END_OF_FIELDS};

/* A rider is driven, even if it has no motion of its own. */
static bool read_drive(const SceneIo *io, const Node *node, void *value) {
    Drive *drive = value;
    if (!fields_read(io, node, drive_fields, drive))
        return false;
    if (drive->on.text && !drive->linear)
        drive->linear = arena_zeroed(io->arena, 3, sizeof(Signal));
    return true;
}

static bool read_surface(const SceneIo *io, const Node *node, void *value) {
    const Drive *surface = value;
    return fields_read(io, node, surface_fields, value) &&
           (!surface->speed == !surface->axis ||
            refuse(io->error, node->place, "a belt needs both 'speed' and 'axis'; give the other"));
}

CHECKED_MAP_TYPE(drive_type, "motion", drive_fields, read_drive);
CHECKED_MAP_TYPE(surface_type, "surface motion", surface_fields, read_surface);

static const ValueType free_type = {read_free, show_free, {LIST_OF(ONLY_FORM(WORD_OF(axis_names)))}},
                       inertia_type = {read_inertia,
                                       show_inertia,
                                       {TUPLE_OF(3, ONLY_FORM(EITHER(&positive_type, &vector_type)))}};

static const Field body_fields[] = {
    FIELD(BodyEntry, name, name_type, REQUIRED, ENTRY_NAME),
    FIELD(BodyEntry, shape, shape_type, REQUIRED, "In the frame that `position` and `orientation` place."),
    FIELD(BodyEntry, material, material_type, REQUIRED, "One of `materials`."),
    POSE_FIELDS(BodyEntry),
    {"velocity", &vector_type, offsetof(BodyEntry, velocity.linear), PRESET([ 0, 0, 0 ]),
     "Of the centre of mass at time 0."},
    {"angular_velocity", &vector_type, offsetof(BodyEntry, velocity.angular), PRESET([ 0, 0, 0 ]),
     "At time 0, in the world frame."},
    {"from", &path_type, offsetof(BodyEntry, from.path), OPTIONAL,
     "Another run's directory. Its body of this name gives the pose and the velocities."},
    {"hash", &hash_type, offsetof(BodyEntry, from.hash), OPTIONAL, INPUT_HASH},
    FIELD(BodyEntry, mass, optional_positive_type, "density times volume",
          "Needed for a tube, a plane or an open mesh that forces move."),
    FIELD(BodyEntry, inertia, inertia_type, "that of a uniform solid, or of a thin shell",
          "Three moments or three rows, about the centre of mass, in the shape's frame."),
    FIELD(BodyEntry, fixed, flag_type, "true for a plane or with a `drive`, unless there is `free`",
          "Whether no force moves it."),
    {"free", &free_type, offsetof(BodyEntry, locked), "all",
     "The world axes that forces move. The others stay still or follow `drive`, and the body turns about its "
     "centre of mass."},
    CONTROL(BodyEntry, force, signals_type, OPTIONAL, "Applied at the centre of mass, in the world frame."),
    CONTROL(BodyEntry, torque, signals_type, OPTIONAL, "Applied in the world frame."),
    CONTROL(BodyEntry, drive, drive_type, OPTIONAL, "A prescribed motion."),
    CONTROL(BodyEntry, surface, surface_type, OPTIONAL,
            "A motion that the surface has besides, as a conveyor's does."),
    FILTER_FIELDS(BodyEntry),
    CONTROL(BodyEntry, log, flag_type, PRESET(true), "Whether it has rows in bodies.csv."),
    CONTROL(BodyEntry, stress, signal_type, OPTIONAL,
            "Makes it a servo wall, which presses with this stress times its area."),
    CONTROL(BodyEntry, temperature, signal_type, "0, and a wall or a tool then insulates",
            "A fixed or driven body or a servo wall keeps it, and any other starts with it."),
    FIELD(BodyEntry, area, optional_positive_type, "that of its face", "The area of a servo wall."),
    FIELD(BodyEntry, follow_domain, optional_flag_type, PRESET(false),
          "Whether this plane or tube is a wall of the domain, and moves as the domain's controls say."),
    END_OF_FIELDS};

static const char *const state_keys[] = {"position", "orientation", "velocity", "angular_velocity", NULL};

Eigen unit_inertia_of(Mat3 over_mass, const Shape *shape) {
    return mat3_eigen(mat3_scale(1 / (shape->enclosing * shape->enclosing), over_mass));
}

static bool weigh(const SceneIo *io, const Node *node, BodyEntry *body) {
    Shape *shape = &body->shape;
    if (body->mass == 0 && body->initial.stress && shape->type == SHAPE_PLANE)
        return true;
    if (body->mass == 0 && shape->solid.volume == 0)
        return refuse(io->error, node->place,
                      "the %s of '%s' %s, so it has no volume to give it a mass; give it a 'mass', a "
                      "'drive', or 'fixed: true'",
                      shape_names[shape->type], body->name.text,
                      shape->type >= SHAPE_MESH ? "is open" : "is a wall");
    if (body->mass == 0)
        body->mass = io->scene->materials.at[body->material].density * shape->solid.volume;
    if (!mass_is_usable(body->mass))
        return refuse(io->error, node->place,
                      "the mass of '%s' is %g; choose units in which it is " USABLE_MASSES, body->name.text,
                      body->mass);
    if (shape->type == SHAPE_PLANE)
        return (body->locked & TURNING_AXES) == TURNING_AXES ||
               refuse(io->error, node->place,
                      "forces can only slide a plane; give '%s' a key such as 'free: [z]'", body->name.text);
    Mat3 uniform = shape_centre_on_mass(shape);
    body->unit_inertia =
        unit_inertia_of(body->inertia ? mat3_scale(1 / body->mass, *body->inertia) : uniform, shape);
    return true;
}

/* A servo wall presses along a plane's normal, or else along its own -z. */
static bool complete_servo(const SceneIo *io, const Node *node, BodyEntry *body) {
    ShapeType type = body->shape.type;
    Vec3 inward =
        vec3_abs(quat_rotate(body->pose.orientation, vec3_direction(body->shape.normal, vec3_axis(2))));
    if (body->fixed ||
        (type != SHAPE_PLANE && type != SHAPE_BOX && type != SHAPE_CYLINDER && body->area == 0))
        return refuse(io->error, node->place,
                      "a stress needs a plane, a box or a cylinder that is not fixed, or else an 'area'");
    if (vec3_largest(inward) < 1 - 1e-12)
        return refuse(io->error, node->place, "'%s' is a servo wall, so it must face along x, y or z",
                      body->name.text);
    if (!node_child(node, "free"))
        body->locked = ALL_AXES & ~(inward.x > 0.5 ? 1U : inward.y > 0.5 ? 2U : 4U);
    return weigh(io, node, body);
}

static bool complete_domain_wall(const SceneIo *io, const Node *node, BodyEntry *body) {
    if ((body->shape.type != SHAPE_PLANE && body->shape.type != SHAPE_TUBE) ||
        (node_child(node, "fixed") && !body->fixed))
        return refuse(
            io->error, node->place,
            "only a fixed plane or tube can follow the domain; change '%s', or give it a 'stress' of its own",
            body->name.text);
    body->fixed = true;
    return check_absent(io, node, KEYS("drive", "stress", "free", "from"), "beside 'follow_domain'");
}

static bool complete_body(const SceneIo *io, const Node *node, BodyEntry *body) {
    if (body->follow_domain && !complete_domain_wall(io, node, body))
        return false;
    if (body->initial.stress)
        return complete_servo(io, node, body);
    if (!check_absent(io, node, KEYS("area"), "without 'stress'"))
        return false;
    bool prescribed = node_child(node, "drive") || body->shape.type == SHAPE_PLANE;
    if (body->fixed && !check_absent(io, node, KEYS("free"), "for a fixed body"))
        return false;
    if (node_child(node, "drive") && !node_child(node, "free") && node_child(node, "fixed") && !body->fixed)
        return refuse(io->error, node->place,
                      "the drive moves every axis of '%s'; list under 'free' those that forces move",
                      body->name.text);
    body->fixed |=
        body->locked == ALL_AXES || (prescribed && !node_child(node, "free") && !node_child(node, "fixed"));
    if (!body->fixed)
        return weigh(io, node, body);
    return check_absent(io, node, KEYS("force", "torque"), "for a body that no force moves") &&
           (twist_dot(body->velocity, body->velocity) == 0 ||
            check_absent(io, node, state_keys + 2, "for a fixed body or a driven one"));
}

static bool read_body(const SceneIo *io, const Node *node, void *value) {
    BodyEntry *body = value;
    *body = (BodyEntry){.pose = POSE_IDENTITY,
                        .unit_inertia = {vec3_all(1), QUAT_IDENTITY},
                        .initial = {.signal_frame = QUAT_IDENTITY, .log = true}};
    return fields_read(io, node, body_fields, body) && complete_body(io, node, body) &&
           (body->from.path.text ? check_absent(io, node, state_keys, "beside 'from'")
                                 : check_absent(io, node, KEYS("hash"), "without 'from'"));
}

static Node *show_body(const SceneIo *io, const void *value) {
    const BodyEntry *body = value;
    Node *map = node_without(fields_show(io, body_fields, body), body->from.path.text ? state_keys : NULL);
    return body->fixed ? node_without(map, KEYS("mass", "inertia")) : map;
}

static const ValueType body_type = {read_body, show_body, {MAP_OF("body", body_fields)}};
LIST_TYPE(, bodies_type, BodyEntry, body_type, "a list of entries, each with a name, a shape and a material",
          SHOWN_EMPTY);
