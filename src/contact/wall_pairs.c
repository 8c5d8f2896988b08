#include "contact/wall_pairs.h"

static void pair_with_wall(const TileSearch *job, const Wall *wall, size_t place) {
    Search *search = job->search;
    const Ball *host = &search->balls.at[place];
    const Motion *motions = search->motions.at;
    double clearance = -INFINITY;
    if (wall->is_steady_plane)
        clearance =
            vec3_dot(wall->normal, vec3_sub(search->domain->bodies.at[host->index].position, wall->point)) -
            host->radius +
            lesser(vec3_dot(wall->normal, vec3_sub(motions[host->index].planned,
                                                   search_travel(search, (size_t)wall->body))),
                   0);
    if (clearance >= motions[host->index].margin + motions[wall->body].margin ||
        !may_pair(search, host->index, wall->body))
        return;
    if ((wall->is_steady_plane && host->is_plain) ||
        (wall_is_near(search, wall->body, &search->swept.at[host->index], job->step) &&
         pair_is_near(search, host->index, wall->body, job->step)))
        *array_push(&search->wall_pairs) = (Pair){
            (int32_t)place, wall->body, host->is_sphere ? (float)(clearance / search->unit) : -INFINITY, 0};
}

static void pair_with_mesh(const TileSearch *job, const Ball *mesh, size_t place) {
    Search *search = job->search;
    const Ball *host = &search->balls.at[place];
    if (ball_hosts(host, mesh) &&
        bounds_overlap(&search->swept.at[host->index], &search->swept.at[mesh->index]) &&
        balls_are_paired(job, host, mesh))
        *array_push(&search->wall_pairs) = (Pair){(int32_t)place, mesh->index, -INFINITY, 0};
}

static void add_slab(Search *search, Slab slab, int32_t body, double turning) {
    double spare = search->motions.at[body].margin + turning;
    *array_push(&search->orb_slabs) = orb_slab_of(&search->frame, slab.normal, slab.low - spare,
                                                  slab.high + spare, search_travel(search, (size_t)body));
}

/* They hold all walls. One that is no steady plane may be anywhere. */
static void list_slabs(Search *search) {
    search->orb_slabs.count = 0;
    for (const Wall *wall = search->walls.at; wall < search->walls.at + search->walls.count; wall++)
        add_slab(search,
                 wall->is_steady_plane ? (Slab){wall->normal, -INFINITY, vec3_dot(wall->normal, wall->point)}
                                       : (Slab){vec3_axis(0), -INFINITY, INFINITY},
                 wall->body, 0);
    for (size_t i = 0; i < search->wide_meshes.count; i++) {
        const Ball *mesh = &search->balls.at[search->wide_meshes.at[i]];
        MeshCover cover = search->covers.at[mesh->cover];
        for (size_t k = cover.first; k < cover.first + cover.count; k++)
            add_slab(search, search->slabs.at[k], mesh->index, cover.turning);
    }
}

void list_wall_pairs(const TileSearch *job) {
    Search *search = job->search;
    search->wall_pairs.count = 0;
    list_slabs(search);
    array_reserve(&search->passers, job->hosts);
    size_t count = orbs_keep_in_slabs(search->orbs.at, job->hosts, search->orb_slabs.at,
                                      search->orb_slabs.count, search->passers.at);
    for (const int32_t *host = search->passers.at; host < search->passers.at + count; host++) {
        for (size_t i = 0; i < search->walls.count; i++)
            pair_with_wall(job, &search->walls.at[i], (size_t)*host);
        for (size_t i = 0; i < search->wide_meshes.count; i++)
            pair_with_mesh(job, &search->balls.at[search->wide_meshes.at[i]], (size_t)*host);
    }
    *array_push(&search->wall_pairs) = (Pair){.host = INT32_MAX};
}
