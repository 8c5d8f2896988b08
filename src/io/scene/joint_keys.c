/* The keys of an entry of `joints`. */
#include "io/scene/fields.h"

static bool read_between(const SceneIo *io, const Node *node, void *value) {
    Word *between = value;
    if (node->kind != NODE_LIST || node->count != 2)
        return refuse_value(io, node, "a list of two bodies, of which one may be world");
    return name_type.read(io, node->first, &between[0]) && name_type.read(io, node->last, &between[1]);
}

static Node *show_between(const SceneIo *io, const void *value) {
    return names_type.show(io, &(Words){(Word *)value, 2});
}

static bool read_limits(const SceneIo *io, const Node *node, void *value) {
    double *limits = *(double **)value = arena_zeroed(io->arena, 2, sizeof(double));
    return read_numbers(io, node, limits, 2) &&
           (limits[0] <= limits[1] ||
            refuse(io->error, node->place, "the limits are the wrong way round; give the lower one first"));
}

static Node *show_limits(const SceneIo *io, const void *value) {
    const double *limits = *(const double *const *)value;
    return limits ? node_of_numbers(io->arena, limits, 2) : NULL;
}

static bool read_rest(const SceneIo *io, const Node *node, void *value) {
    return number_type.read(io, node, *(double **)value = arena_zeroed(io->arena, 1, sizeof(double)));
}

static Node *show_rest(const SceneIo *io, const void *value) {
    const double *rest = *(const double *const *)value;
    return rest ? number_type.show(io, rest) : NULL;
}

static const ValueType between_type = {read_between, show_between}, limits_type = {read_limits, show_limits},
                       rest_type = {read_rest, show_rest};

static const Field motor_fields[] = {FIELD(Motor, speed, signal_type, OPTIONAL),
                                     FIELD(Motor, position, signal_type, OPTIONAL),
                                     FIELD(Motor, force, signal_type, OPTIONAL),
                                     FIELD(Motor, max_force, optional_positive_type, OPTIONAL),
                                     FIELD(Motor, max_speed, optional_positive_type, OPTIONAL),
                                     END_OF_FIELDS};

static bool read_motor(const SceneIo *io, const Node *node, void *value) {
    const Motor *motor = value;
    if (!fields_read(io, node, motor_fields, value))
        return false;
    if (!!motor->speed + !!motor->position + !!motor->force != 1)
        return refuse(io->error, node->place, "give a motor exactly one of speed, position and force");
    return motor->position || check_absent(io, node, KEYS("max_speed"), "without 'position'");
}

static Node *show_motor(const SceneIo *io, const void *value) {
    return node_unless_empty(fields_show(io, motor_fields, value));
}

static const ValueType motor_type = {read_motor, show_motor};

static const Field spring_fields[] = {FIELD(Spring, stiffness, optional_amount_type, OPTIONAL),
                                      FIELD(Spring, damping, optional_amount_type, OPTIONAL),
                                      FIELD(Spring, rest, rest_type, OPTIONAL), END_OF_FIELDS};

static bool read_spring(const SceneIo *io, const Node *node, void *value) {
    const Spring *spring = value;
    return fields_read(io, node, spring_fields, value) &&
           (spring->stiffness + spring->damping > 0 ||
            refuse(io->error, node->place,
                   "this spring does nothing; give it a stiffness or a damping above 0"));
}

static Node *show_spring(const SceneIo *io, const void *value) {
    return node_unless_empty(fields_show(io, spring_fields, value));
}

static const ValueType spring_type = {read_spring, show_spring};

#define FREEDOM_FIELDS(at)                                                   \
    {"limits", &limits_type, (at) + offsetof(Freedom, limits), OPTIONAL},    \
        {"motor", &motor_type, (at) + offsetof(Freedom, motor), OPTIONAL}, { \
        "spring", &spring_type, (at) + offsetof(Freedom, spring), OPTIONAL   \
    }

static const Field turn_fields[] = {FREEDOM_FIELDS(0), END_OF_FIELDS};
MAP_TYPE(turn_type, turn_fields);

static bool read_joint_type(const SceneIo *io, const Node *node, void *value) {
    int type = 0;
    bool valid = read_choice(io, node, joint_names, &type);
    *(JointType *)value = (JointType)type;
    return valid;
}

static Node *show_joint_type(const SceneIo *io, const void *value) {
    return node_of_word(io->arena, joint_names[*(const JointType *)value]);
}

static const ValueType joint_type_type = {read_joint_type, show_joint_type};

/* `point` is the second body's, so that a distance joint to the world reads as a pendulum's pivot. */
static const Field joint_fields[] = {
    FIELD(JointEntry, name, name_type, REQUIRED),
    FIELD(JointEntry, type, joint_type_type, REQUIRED),
    {"bodies", &between_type, offsetof(JointEntry, between), REQUIRED},
    {"point", &vector_type, offsetof(JointEntry, points[1]), OPTIONAL},
    {"first_point", &vector_type, offsetof(JointEntry, points[0]), OPTIONAL},
    {"axis", &direction_type, offsetof(JointEntry, axes[0]), OPTIONAL},
    {"second_axis", &direction_type, offsetof(JointEntry, axes[1]), OPTIONAL},
    FREEDOM_FIELDS(offsetof(JointEntry, main)),
    FIELD(JointEntry, turn, turn_type, OPTIONAL),
    {"compliance", &optional_amount_type, offsetof(JointEntry, compliance[0]), OPTIONAL},
    {"angular_compliance", &optional_amount_type, offsetof(JointEntry, compliance[1]), OPTIONAL},
    FIELD(JointEntry, damping_time, optional_amount_type, OPTIONAL),
    FIELD(JointEntry, collide, flag_type, OPTIONAL),
    FIELD(JointEntry, log, flag_type, OPTIONAL),
    END_OF_FIELDS};

static const struct {
    const char *needed[4], *foreign[7];
} keys_of[] = {[JOINT_BALL] = {{"point"}, {"first_point", "second_axis", "motor", "spring", "turn"}},
               [JOINT_REVOLUTE] = {{"point", "axis"}, {"first_point", "second_axis", "turn"}},
               [JOINT_PRISMATIC] = {{"axis"}, {"first_point", "second_axis", "turn"}},
               [JOINT_CYLINDRICAL] = {{"point", "axis"}, {"first_point", "second_axis"}},
               [JOINT_UNIVERSAL] = {{"point", "axis", "second_axis"},
                                    {"first_point", "limits", "motor", "spring", "turn"}},
               [JOINT_FIXED] = {{NULL}, {"first_point", "second_axis", "limits", "motor", "spring", "turn"}},
               [JOINT_DISTANCE] = {{NULL}, {"second_axis", "turn"}}};

static bool check_keys(const SceneIo *io, const Node *node, const JointEntry *joint) {
    const char *kind = text_format(io->arena, "for a %s joint", joint_names[joint->type]);
    for (const char *const *key = keys_of[joint->type].needed; *key; key++)
        if (!node_child(node, *key))
            return refuse(io->error, node->place,
                          "the key '%s' is missing from the joint '%s'; it is needed %s", *key,
                          joint->name.text, kind);
    if (joint->type == JOINT_UNIVERSAL && fabs(vec3_dot(vec3_direction(joint->axes[0], vec3_all(0)),
                                                        vec3_direction(joint->axes[1], vec3_all(0)))) > 0.99)
        return refuse(io->error, node_child(node, "second_axis")->place,
                      "the two axes of '%s' are parallel; they must cross", joint->name.text);
    return check_absent(io, node, keys_of[joint->type].foreign, kind);
}

static bool read_joint(const SceneIo *io, const Node *node, void *value) {
    JointEntry *joint = value;
    *joint = (JointEntry){.axes = {vec3_axis(2)}, .log = true};
    if (!fields_read(io, node, joint_fields, joint) || !check_keys(io, node, joint))
        return false;
    joint->has_point[0] = node_child(node, "first_point");
    joint->has_point[1] = node_child(node, "point");
    if (joint->type != JOINT_UNIVERSAL)
        joint->axes[1] = joint->axes[0];
    if (!node_child(node, "collide"))
        joint->collide = joint->type == JOINT_DISTANCE;
    return true;
}

static Node *show_joint(const SceneIo *io, const void *value) {
    const JointEntry *joint = value;
    Node *map = node_without(fields_show(io, joint_fields, joint), keys_of[joint->type].foreign);
    return node_without(node_without(map, joint->has_point[0] ? NULL : KEYS("first_point")),
                        joint->has_point[1] ? NULL : KEYS("point"));
}

static const ValueType joint_type = {read_joint, show_joint};
LIST_TYPE(, joints_type, JointEntry, joint_type, "a list of entries, each with a name, a type and two bodies",
          HIDDEN_EMPTY);
