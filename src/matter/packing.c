/* Each particle shares its volume among the eight nearest points of a grid, and reads the packing back from
   them. Only the points that have any are kept. */
#include "matter/packing.h"

#include "geometry/vector_field.h"
#include "parallel/keyed.h"

/* Volumes are whole numbers of these shares of a grid's cell, so that their order does not matter. */
#define QUANTUM 0x1p-36

/* No spheres of one size are denser. */
#define DENSEST 0.74

/* A particle that fills more of a cell is no part of a suspension on this grid. */
#define LARGEST_OWN_SHARE 0.02

enum { KEY_BITS = 21 };

typedef struct Grid {
    const Cell *cell;
    Vec3 spacing;
    int64_t periods[3]; /* 0 along an axis that has none */
    ARRAY(Keyed) points;
    ARRAY(size_t) table; /* open addressing: 1 more than a point's index */
} Grid;

static Grid grid_open(const Cell *cell, double spacing) {
    Grid grid = {.cell = cell};
    double spacings[3];
    for (int axis = 0; axis < 3; axis++) {
        bool repeats = cell->periodic & 1U << axis;
        grid.periods[axis] = repeats ? (int64_t)greater(rint(cell->state->length[axis] / spacing), 1) : 0;
        spacings[axis] = repeats ? cell->state->length[axis] / (double)grid.periods[axis] : spacing;
    }
    grid.spacing = (Vec3){spacings[0], spacings[1], spacings[2]};
    array_reset_zeroed(&grid.table, 1024);
    return grid;
}

/* The grid leans with a sheared cell, so that it repeats as the images do. */
static GridPlace place_of(const Grid *grid, Vec3 position) {
    const Cell *cell = grid->cell;
    Vec3 offset = vec3_sub(position, cell->centre);
    const double *length = cell->state->length;
    if (length[CELL_SHEAR] != 0)
        offset = vec3_add_scaled(offset,
                                 -remainder(length[CELL_SHEAR], length[cell->flow]) *
                                     vec3_component(offset, cell->gradient) / length[cell->gradient],
                                 vec3_axis(cell->flow));
    return grid_place(
        (Vec3){offset.x / grid->spacing.x, offset.y / grid->spacing.y, offset.z / grid->spacing.z});
}

static int64_t key_of(const Grid *grid, const GridPlace *place, int corner) {
    int64_t key = 0;
    for (int axis = 0; axis < 3; axis++) {
        int64_t index = place->low[axis] + (corner >> axis & 1), period = grid->periods[axis];
        key = key << KEY_BITS |
              ((period > 0 ? (index % period + period) % period : index) & ((1 << KEY_BITS) - 1));
    }
    return key;
}

static size_t *slot_of(const Grid *grid, int64_t key) {
    size_t last = grid->table.count - 1, slot = hash_word(0, (uint64_t)key) & last;
    while (grid->table.at[slot] && grid->points.at[grid->table.at[slot] - 1].key != key)
        slot = (slot + 1) & last;
    return &grid->table.at[slot];
}

static Keyed *point_of(Grid *grid, int64_t key) {
    if (2 * grid->points.count >= grid->table.count) {
        size_t doubled = 2 * grid->table.count;
        array_reset_zeroed(&grid->table, doubled);
        for (size_t i = 0; i < grid->points.count; i++)
            *slot_of(grid, grid->points.at[i].key) = i + 1;
    }
    size_t *slot = slot_of(grid, key);
    if (*slot == 0) {
        *array_push(&grid->points) = (Keyed){.key = key};
        *slot = grid->points.count;
    }
    return &grid->points.at[*slot - 1];
}

static double share_of_cell(const Grid *grid, const Scene *scene, const Body *body) {
    return lesser(particle_fill(scene_particle_entry(scene, body->entry)) * sphere_volume(body->radius) /
                      (grid->spacing.x * grid->spacing.y * grid->spacing.z),
                  1 / DENSEST);
}

/* A particle keeps others out of its own place, so they are fewer around it than elsewhere. Its own volume
   makes up for that, as far as hard spheres' structure factor (Percus and Yevick) says. */
static double packing_at(Grid *grid, const GridPlace *place, double share) {
    double all = 0, own = 0;
    int64_t keys[8];
    for (int corner = 0; corner < 8; corner++)
        keys[corner] = key_of(grid, place, corner);
    for (int corner = 0; corner < 8; corner++) {
        all += grid_weight(place, corner) * QUANTUM * (double)point_of(grid, keys[corner])->value;
        for (int other = 0; other < 8; other++)
            own += keys[other] == keys[corner]
                       ? share * grid_weight(place, corner) * grid_weight(place, other)
                       : 0;
    }
    double others = clamp(all - own, 0, DENSEST), root = (1 - others) * (1 - others) / (1 + 2 * others);
    return lesser(others + lesser(own, LARGEST_OWN_SHARE) * (1 - root * root), DENSEST);
}

double *local_packings(const Domain *domain, const Scene *scene, double spacing) {
    Grid grid = grid_open(&domain->cell, spacing);
    const Body *bodies = domain->bodies.at;
    for (size_t i = domain->global_end; i < domain->owned_end; i++) {
        if (scene_entry_is_named(scene, bodies[i].entry))
            continue;
        GridPlace place = place_of(&grid, bodies[i].position);
        double quanta = share_of_cell(&grid, scene, &bodies[i]) / QUANTUM;
        for (int corner = 0; corner < 8; corner++)
            point_of(&grid, key_of(&grid, &place, corner))->value +=
                (int64_t)(grid_weight(&place, corner) * quanta);
    }
    keyed_combine(domain->comm, grid.points.at, grid.points.count, COMBINE_SUM);
    double *packings = memory_zeroed(domain->owned_end, sizeof(double));
    for (size_t i = domain->global_end; i < domain->owned_end; i++) {
        if (scene_entry_is_named(scene, bodies[i].entry))
            continue;
        GridPlace place = place_of(&grid, bodies[i].position);
        packings[i] = packing_at(&grid, &place, share_of_cell(&grid, scene, &bodies[i]));
    }
    free_all(grid.points.at, grid.table.at);
    return packings;
}
