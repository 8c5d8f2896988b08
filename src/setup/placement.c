/* Particles are drawn at random, and then pushed apart. One that is in a solid, on the wrong side of a mesh,
   or trapped is drawn again, and the pushes go on. */
#include "setup/placement.h"

#include "base/text.h"
#include "protocol/insertion.h"
#include "protocol/obstacles.h"
#include "setup/relaxation.h"

/* A particle that is drawn again takes the roomiest of so many free spots, from at most so many draws. */
enum { FREE_SPOTS = 30, MOST_DRAWS = 3000 };

/* A round is futile unless it lowers what is left to this share. Each such round costs its number of misfits,
   so a few trapped particles get many rounds, and a jammed bed gets one. */
#define PROGRESS 0.9
enum { LEAST_COST = 25, BUDGET = 500 };

/* No pushing fills more of the free volume. */
#define HOPELESS_FILL 0.85

void placement_draw(const Scene *scene, const Communicator *comm, const ParticleEntry *entry,
                    Bodies *bodies) {
    int64_t first = comm_part_start(comm, entry->count, comm->rank),
            end = comm_part_start(comm, entry->count, comm->rank + 1);
    array_reserve(bodies, bodies->count + (size_t)(end - first));
    for (int64_t index = first; index < end; index++)
        *array_push(bodies) = draw_particle(scene, entry, index);
}

typedef struct Placement {
    const Scene *scene;
    Domain *domain;
    Obstacles *obstacles; /* by entry of particles */
} Placement;

static Obstacles *obstacles_of(const Placement *placement, const ParticleEntry *entry) {
    return &placement->obstacles[entry - placement->scene->particles.at];
}

static Placement placement_open(const Scene *scene, Domain *domain) {
    Placement placement = {scene, domain, memory_zeroed(scene->particles.count, sizeof(Obstacles))};
    for (size_t i = 0; i < scene->particles.count; i++)
        if (scene->particles.at[i].count > 0)
            obstacles_open(&placement.obstacles[i], scene, &scene->initial, domain,
                           &scene->particles.at[i].region,
                           &(Body){.entry = (int32_t)(scene->bodies.count + i)}, 1);
    return placement;
}

static bool refuse_region(const Placement *placement, const ParticleEntry *entry, Error *error) {
    const Obstacles *obstacles = obstacles_of(placement, entry);
    const Enclosure *enclosure = obstacles_main_enclosure(obstacles);
    Arena arena = {0};
    const char *side =
        enclosure
            ? text_format(&arena, ". They go %s the closed mesh of %s, which its key 'solid' decides",
                          enclosure->depth > 0 ? "inside" : "outside",
                          scene_label(placement->scene, &obstacles->solids.at[enclosure->first].body).text)
            : "";
    error_set(
        error, TALUS_BAD_INPUT, entry->name.place,
        "the region is too small for '%s', with the walls and bodies in it; enlarge it or lower the %s%s",
        entry->name.text,
        entry->packing > 0 ? "packing"
        : entry->mass > 0  ? "mass"
                           : "count",
        side);
    arena_free(&arena);
    return false;
}

/* Of the entry, and of those before it that have the same region. */
static double solid_in_region(const Scene *scene, const ParticleEntry *entry) {
    double solid = 0;
    for (const ParticleEntry *other = scene->initial.has_filters ? entry : scene->particles.at;
         other <= entry; other++)
        if (other->count > 0 && region_equals(&other->region, &entry->region))
            solid += (double)other->count * other->shape.solid.volume * sizes_moment(&other->scale, 3);
    return solid;
}

static bool check_volumes(const Placement *placement, Error *error) {
    const Scene *scene = placement->scene;
    for (size_t i = 0; i < scene->particles.count; i++) {
        const ParticleEntry *entry = &scene->particles.at[i];
        if (entry->count == 0 || entry->region.flat)
            continue;
        double room =
            obstacles_free_volume(&placement->obstacles[i], entry->shape.enclosing * entry->scale.min);
        if (room == 0 || (entry->count > 1 && solid_in_region(scene, entry) > HOPELESS_FILL * room))
            return refuse_region(placement, entry, error);
    }
    return true;
}

static void draw_again(const Placement *placement, const ParticleEntry *entry, Body *body, int round) {
    Obstacles *obstacles = obstacles_of(placement, entry);
    Random random = {hash_word(particle_key(placement->scene, entry, body->id), (uint64_t)round), 0};
    double most = 0;
    for (int draws = 0, found = 0; draws < MOST_DRAWS && found < FREE_SPOTS && most < body->radius; draws++) {
        Vec3 spot = region_draw(&entry->region, obstacles->space, &random, body->radius);
        double room = obstacles_room(obstacles, spot, body->radius);
        found += room > 0;
        if (room > most) {
            most = room;
            body->position = spot;
        }
    }
    body->orientation = draw_orientation(entry, &random);
    body->velocity = (Twist){0};
    body->tile = tile_at(body->position, placement->domain->tile_size);
}

/* Draws again those whose centres are not free, and those that the pushes have trapped, if there were any.
   Returns how many, and an entry that has some. */
static int64_t redraw_misfits(const Placement *placement, const Relaxation *relaxation, int round,
                              const ParticleEntry **misfit) {
    const Scene *scene = placement->scene;
    Domain *domain = placement->domain;
    int64_t *counts = memory_zeroed(scene->particles.count, sizeof(int64_t)), total = 0;
    for (size_t i = domain->global_end; i < domain->owned_end; i++) {
        Body *body = &domain->bodies.at[i];
        const ParticleEntry *entry = placed_entry(scene, body);
        if (entry && ((relaxation && relaxation_traps(relaxation, i)) ||
                      obstacles_room(obstacles_of(placement, entry), body->position, body->radius) < 0)) {
            draw_again(placement, entry, body, round);
            counts[entry - scene->particles.at]++;
        }
    }
    comm_sum_each(domain->comm, counts, scene->particles.count);
    for (size_t i = 0; i < scene->particles.count; i++) {
        *misfit = counts[i] > 0 ? &scene->particles.at[i] : *misfit;
        total += counts[i];
    }
    free(counts);
    return total;
}

static bool relax_in_rounds(const Placement *placement, Relaxation *relaxation, Error *error) {
    const ParticleEntry *misfit = placement->scene->particles.at;
    Remainder left = {.worst = misfit};
    double least = INFINITY, spent = 0;
    redraw_misfits(placement, NULL, 0, &misfit);
    for (int round = 1; spent < BUDGET; round++) {
        if (!relaxation_run(relaxation, &left, error))
            return false;
        double redrawn = (double)redraw_misfits(placement, relaxation, round, &misfit);
        if (redrawn == 0)
            return left.overlap == 0 || refuse_region(placement, left.worst, error);
        if (left.overlap + redrawn < PROGRESS * least)
            least = left.overlap + redrawn;
        else
            spent += greater((double)left.pairs + redrawn, LEAST_COST);
    }
    return refuse_region(placement, left.overlap > 0 ? left.worst : misfit, error);
}

static bool relax(const Placement *placement, Search *search, Error *error) {
    Domain *domain = placement->domain;
    Relaxation relaxation;
    relaxation_open(&relaxation, search);
    bool placed = relax_in_rounds(placement, &relaxation, error);
    relaxation_close(&relaxation);
    for (size_t i = domain->global_end; i < domain->owned_end; i++) {
        const ParticleEntry *entry = placed_entry(search->scene, &domain->bodies.at[i]);
        if (entry)
            domain->bodies.at[i].velocity.linear = entry->initial.velocity;
    }
    return placed;
}

bool placement_run(Search *search, bool pushes, Error *error) {
    Placement placement = placement_open(search->scene, search->domain);
    bool placed = check_volumes(&placement, error) && (!pushes || relax(&placement, search, error));
    for (size_t i = 0; i < search->scene->particles.count; i++)
        obstacles_close(&placement.obstacles[i]);
    free(placement.obstacles);
    return placed;
}
