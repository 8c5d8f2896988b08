#include "dynamics/named_states.h"

#include "parallel/joint_states.h"

static void begin_body(Machinery *machinery, int32_t entry) {
    machinery->named[entry] = (NamedState){0};
    machinery_set_surface(machinery, entry);
}

typedef struct Steadying {
    Vec3 joint_torque;
    double least_moment;
} Steadying;

/* Every rank moves a global body, but only one has its joints. The others have zeros. */
static void steady_global_bodies(Machinery *machinery, const Domain *domain) {
    Indices joined = joined_global_bodies(domain, machinery->scene);
    Steadying *all = memory_zeroed(joined.count, sizeof(Steadying));
    for (size_t i = 0; i < joined.count; i++) {
        const NamedState *state = &machinery->named[domain->bodies.at[joined.at[i]].entry];
        all[i] = (Steadying){state->joint_torque, state->least_moment};
    }
    if (joined.count > 0)
        comm_merge(domain->comm, all, joined.count * sizeof *all);
    for (size_t i = 0; i < joined.count; i++) {
        NamedState *state = &machinery->named[domain->bodies.at[joined.at[i]].entry];
        state->joint_torque = all[i].joint_torque;
        state->least_moment = all[i].least_moment;
    }
    free_all(all, joined.at);
}

void begin_named_bodies(Machinery *machinery, const Domain *domain, const Step *step) {
    const Scene *scene = step->scene;
    machinery->step = *step;
    for (size_t i = 0; i < domain_first_counted(domain); i++)
        begin_body(machinery, domain->bodies.at[i].entry);
    FOR_NAMED_BODIES (i, domain, scene->bodies.count)
        begin_body(machinery, domain->bodies.at[i].entry);
    Indices leads = own_leads(domain, scene);
    for (size_t i = 0; i < leads.count; i++)
        mechanism_steady_links(machinery, mechanism_of(scene, domain->bodies.at[leads.at[i]].entry));
    array_free(&leads);
    steady_global_bodies(machinery, domain);
}

static void steady_ghosts(Machinery *machinery, Halo *halo, const Domain *domain) {
    const Scene *scene = machinery->scene;
    const Body *bodies = domain->bodies.at;
    double *moments = memory_zeroed(domain->bodies.count, sizeof(double));
    FOR_NAMED_BODIES (i, domain, scene->bodies.count)
        moments[i] = machinery->named[bodies[i].entry].least_moment;
    halo_update(halo, domain, moments, sizeof(double));
    for (size_t i = domain->owned_end; i < halo_first_wall_image(halo, domain); i++)
        if (scene_entry_is_named(scene, bodies[i].entry))
            machinery->named[bodies[i].entry].least_moment = moments[i];
    free(moments);
}

/* A ghost may be the image of an owned body, whose state must stay as it is. */
void begin_named_ghosts(Machinery *machinery, Halo *halo, const Domain *domain) {
    if (machinery->scene->joints.count > 0)
        steady_ghosts(machinery, halo, domain);
    for (size_t i = domain->owned_end; machinery->controls->has_moving_surfaces && i < domain->bodies.count;
         i++)
        if (scene_entry_is_named(machinery->scene, domain->bodies.at[i].entry))
            machinery_set_surface(machinery, domain->bodies.at[i].entry);
}
