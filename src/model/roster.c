#include "model/roster.h"

#include "geometry/pieces.h"

bool shape_is_closed_mesh(const Shape *shape) {
    return shape->type == SHAPE_MESH && shape->pieces->shells;
}

bool shape_has_closed_mesh(const Shape *shape) {
    for (size_t i = 0; i < shape->parts.count; i++)
        if (shape_has_closed_mesh(&shape->parts.at[i].shape))
            return true;
    return shape_is_closed_mesh(shape);
}

static bool is_smooth_plane(const Scene *scene, const Controls *controls, int32_t entry) {
    bool smooth = scene_shape(scene, entry)->type == SHAPE_PLANE;
    for (size_t other = 0; smooth && other < scene->bodies.count + scene->particles.count; other++)
        smooth = (int32_t)other == entry || scene_shape(scene, (int32_t)other)->type == SHAPE_PLANE ||
                 controls_laws(controls, entry, (int32_t)other)->friction == 0;
    return smooth;
}

static void enrol_body(Roster *roster, const Scene *scene, const Controls *controls, int32_t entry) {
    const BodyEntry *body = &scene->bodies.at[entry];
    const BodyType *type = &controls->types[entry];
    const BodyControls *own = &controls->bodies[entry];
    bool is_global = scene_entry_is_global(scene, (size_t)entry);
    roster->blocks += !body->fixed && !type->round && !type->removed && type->mechanism == NO_MECHANISM;
    roster->has_free_bodies |= !body->fixed;
    roster->has_tiled_enclosures |= !is_global && shape_has_closed_mesh(&body->shape);
    roster->logs_bodies |= own->log;
    roster->logs_tiled_bodies |= own->log && !is_global;
    roster->has_signals |= own->force || own->torque || own->stress || body_is_driven(own);
    roster->fixes_frame =
        roster->fixes_frame || (!type->removed && (is_global || type->locked & SLIDING_AXES & ~scene->flat) &&
                                !is_smooth_plane(scene, controls, entry));
}

Roster roster_of(const Scene *scene, const Controls *controls) {
    Roster roster = {0};
    for (const JointEntry *joint = scene->joints.at; joint < scene->joints.at + scene->joints.count;
         joint++) {
        roster.has_distance_joints |= joint_main_coordinate(joint->type) == LENGTH;
        roster.logs_joints |= joint->log;
        roster.fixes_frame |= joint->body[0] == WORLD || joint->body[1] == WORLD;
    }
    for (int32_t entry = 0; (size_t)entry < scene->bodies.count; entry++)
        enrol_body(&roster, scene, controls, entry);
    return roster;
}
