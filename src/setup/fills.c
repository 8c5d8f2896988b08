#include "setup/fills.h"

#include "protocol/insertion.h"
#include "protocol/obstacles.h"

/* Beyond this many particles their mean size is as good as the sizes that they are given. */
#define MOST_COUNTED 1e6
#define MOST_FILLED 1e15

enum { VOLUME_POINTS = 200000 };

/* The share of the region that the named bodies, as the scene puts them, leave to the entry. */
static double free_share(const Scene *scene, Communicator *comm, size_t index) {
    CellState state = {0};
    for (int axis = 0; axis < 3; axis++)
        state.length[axis] = vec3_component(vec3_sub(scene->domain.max, scene->domain.min), axis);
    Domain domain = {.comm = comm,
                     .cell = scene_cell(scene, &state),
                     .global_end = scene->bodies.count,
                     .owned_end = scene->bodies.count};
    for (size_t i = 0; i < scene->bodies.count; i++) {
        *array_push(&domain.bodies) = scene_named_body(scene, i);
        domain.bodies.at[i].tile = GLOBAL_TILE;
    }
    const ParticleEntry *entry = &scene->particles.at[index];
    Obstacles obstacles;
    obstacles_open(&obstacles, scene, &scene->initial, &domain, &entry->region,
                   &(Body){.entry = (int32_t)(scene->bodies.count + index)}, 1);
    double share =
        obstacles_free_share(&obstacles, VOLUME_POINTS, 1e-3 * entry->scale.min * entry->shape.enclosing);
    obstacles_close(&obstacles);
    array_free(&domain.bodies);
    return share;
}

/* The count whose sizes, to the power `dimensions`, come nearest to adding up to `expected` mean ones. */
static int64_t count_for(const Scene *scene, const ParticleEntry *entry, double expected, int dimensions) {
    if (expected > MOST_COUNTED)
        return llround(lesser(expected, MOST_FILLED));
    double left = expected * sizes_moment(&entry->scale, dimensions);
    for (int64_t count = 0;; count++) {
        double scale = draw_particle(scene, entry, count).radius / entry->shape.enclosing,
               next = scale * scale * (dimensions == 3 ? scale : 1);
        if (left < next / 2)
            return count;
        left -= next;
    }
}

bool count_fills(Scene *scene, Communicator *comm, Error *error) {
    for (size_t i = 0; i < scene->particles.count; i++) {
        ParticleEntry *entry = &scene->particles.at[i];
        if (!particle_is_fill(entry))
            continue;
        double expected =
            particle_share(entry) *
            (entry->packing > 0 ? entry->packing * free_share(scene, comm, i) * particle_capacity(entry)
                                : entry->mass / scene_mean_mass(scene, entry));
        entry->count = count_for(scene, entry, expected, entry->packing > 0 && entry->region.flat ? 2 : 3);
        if (entry->count == 0)
            return refuse(error, entry->name.place,
                          "'%s' would have no particles; raise its '%s', or see that walls and bodies leave "
                          "its region room",
                          entry->name.text, entry->packing > 0 ? "packing" : "mass");
    }
    return true;
}
