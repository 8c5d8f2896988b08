#include "stepping/swinging.h"

#include "parallel/joint_states.h"

/* A joint's body is global, or else in the tile of its mechanism. */
static Vec3 velocity_of(const Domain *domain, const Tile *tile, int32_t entry) {
    if (entry == WORLD)
        return vec3_all(0);
    const Body *body = bodies_find(domain->bodies.at + tile->first, (size_t)(tile->end - tile->first), entry);
    return (body ? body : bodies_find(domain->bodies.at, domain->global_end, entry))->velocity.linear;
}

double fastest_swinging(const Domain *domain, const Step *step) {
    if (!step->controls->roster.has_distance_joints)
        return 0;
    double fastest = 0;
    Indices leads = own_leads(domain, step->scene);
    for (size_t i = 0; i < leads.count; i++) {
        const Body *lead = &domain->bodies.at[leads.at[i]];
        const Mechanism *mechanism = mechanism_of(step->scene, lead->entry);
        const Tile *tile = tiles_find(&domain->tiles, lead->tile);
        for (size_t k = 0; k < mechanism->joints.count; k++) {
            const JointEntry *joint = &step->scene->joints.at[mechanism->joints.at[k]];
            if (joint_main_coordinate(joint->type) != LENGTH ||
                step->controls->joints[mechanism->joints.at[k]].removed)
                continue;
            Vec3 apart = vec3_sub(velocity_of(domain, tile, joint->body[0]),
                                  velocity_of(domain, tile, joint->body[1]));
            fastest = greater(vec3_length(apart) / joint->start, fastest);
        }
    }
    array_free(&leads);
    return fastest;
}
