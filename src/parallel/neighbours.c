/* Each tile tells the owner of every cell of the tile grid that it reaches into. Two tiles that overlap meet
   in some cell, whose owner introduces them. So fast and large bodies need no special case.

   A mechanism may lie many periods outside a periodic cell. So tiles meet at home, which is where their
   images are in the cell, and each is then told of the other as it lies from its own place. */
#include "parallel/neighbours.h"

#include <assert.h>

typedef struct Visit {
    TileKey cell;
    bool is_at_home; /* or else it is one of the images around that */
    Reach reach;
} Visit;

typedef ARRAY(Visit) Visits;

static_assert(2LL * MOST_SHIFT * IMAGE_STRIDE + IMAGE_STRIDE <= INT32_MAX,
              "the shift between any two images must fit in a tile's key");

bool reach_is_searchable(Bounds bounds, double tile_size) {
    Vec3 tiles = vec3_add_scaled(vec3_all(3), 1 / tile_size, bounds_size(bounds));
    /* A tile's bodies can leave it in opposite directions along each of three axes. */
    return 8 * tiles.x * tiles.y * tiles.z <= REACH_LIMIT;
}

#define TILES_ACROSS_SCATTERED 3

typedef struct Occupant {
    TileKey cell;
    Bounds bounds;
} Occupant;

bool reach_is_scattered(const Domain *domain, const Tile *tile, const Reach *reach) {
    return !tile_is_global(tile->key) && domain->bodies.at[tile->first].id < domain->followers_end &&
           vec3_largest(bounds_size(reach->bounds)) > TILES_ACROSS_SCATTERED * domain->tile_size;
}

/* Appends a copy of `reach` for each cell of the tile grid that holds any of the tile's bodies, with the
   bounds of those alone. */
static void reach_list_parts(Reaches *parts, const Domain *domain, const Tile *tile, const Reach *reach,
                             const Bounds *swept) {
    ARRAY(Occupant) occupants = {0};
    for (int32_t i = tile->first; i < tile->end; i++)
        *array_push(&occupants) =
            (Occupant){tile_at(domain->bodies.at[i].position, domain->tile_size), swept[i]};
    array_sort(&occupants, compare_by_tile);
    for (size_t first = 0, end = 0; first < occupants.count; first = end) {
        Reach part = *reach;
        part.bounds = bounds_empty();
        for (; end < occupants.count && tile_equal(occupants.at[end].cell, occupants.at[first].cell); end++)
            part.bounds = bounds_union(part.bounds, occupants.at[end].bounds);
        *array_push(parts) = part;
    }
    array_free(&occupants);
}

static Reach reach_of(const Domain *domain, const Tile *tile, const Bounds *swept) {
    Reach reach = {tile->key, domain->comm->rank, bounds_empty(), INFINITY, 0, 0, 0, 0};
    for (int32_t i = tile->first; i < tile->end; i++) {
        reach.greatest_jolt = greater(reach.greatest_jolt, domain->bodies.at[i].jolt);
        if (tile_is_global(tile->key))
            continue;
        reach.bounds = bounds_union(reach.bounds, swept[i]);
        reach.least_radius = lesser(reach.least_radius, domain->bodies.at[i].radius);
        reach.largest_radius = greater(reach.largest_radius, domain->bodies.at[i].radius);
        if (body_sleeps(&domain->bodies.at[i]))
            reach.sleepers += hash_word(1, (uint64_t)domain->bodies.at[i].id);
        else
            reach.awake++;
    }
    return reach;
}

static Reach reach_shifted(const Cell *cell, Reach reach, Shift shift, double step) {
    if (!shift_is_zero(shift)) {
        reach.tile = tile_shifted(reach.tile, shift, 1);
        reach.bounds = cell_sweep(cell, reach.bounds, shift, step);
    }
    return reach;
}

static void bring_home(Reaches *parts, const Cell *cell, double step) {
    Bounds box = cell_box(cell);
    for (size_t i = 0; i < parts->count; i++) {
        Reach *part = &parts->at[i];
        if (!bounds_overlap(&part->bounds, &box))
            *part = reach_shifted(
                cell, *part, cell_nearest(cell, vec3_sub(bounds_centre(part->bounds), cell->centre)), step);
    }
}

static Reaches list_parts(const Neighbours *neighbours, const Domain *domain, const Bounds *swept) {
    Reaches parts = {0};
    for (size_t t = 0; t < domain->tiles.count; t++) {
        const Tile *tile = &domain->tiles.at[t];
        if (reach_is_scattered(domain, tile, &neighbours->reaches.at[t]))
            reach_list_parts(&parts, domain, tile, &neighbours->reaches.at[t], swept);
        else if (!tile_is_global(tile->key))
            *array_push(&parts) = neighbours->reaches.at[t];
    }
    return parts;
}

static void list_visits(Visits *visits, const Reach *reach, bool is_at_home, double tile_size) {
    TileKey low = tile_at(reach->bounds.low, tile_size), high = tile_at(reach->bounds.high, tile_size);
    for (int32_t z = low.z; z <= high.z; z++)
        for (int32_t y = low.y; y <= high.y; y++)
            for (int32_t x = low.x; x <= high.x; x++)
                *array_push(visits) = (Visit){{x, y, z}, is_at_home, *reach};
}

static Bounds reach_of_all(const Reaches *parts, Communicator *comm) {
    Bounds all = bounds_empty();
    for (size_t i = 0; i < parts->count; i++)
        all = bounds_union(all, parts->at[i].bounds);
    return comm_bounds(comm, all);
}

/* The images that may come within reach of a tile at home. */
static void list_image_visits(Visits *visits, const Reaches *parts, Domain *domain, double step) {
    const Cell *cell = &domain->cell;
    Bounds all = reach_of_all(parts, domain->comm);
    double drift = 0;
    for (int k = 0; k < CELL_FREEDOMS; k++)
        drift += 2 * step * fabs(cell->next_rate[k]);
    Bounds near = {vec3_sub(all.low, vec3_all(drift)), vec3_add(all.high, vec3_all(drift))};
    Shifts shifts = {0};
    for (size_t k = 0; k < parts->count; k++) {
        cell_shifts_into(cell, parts->at[k].bounds, near, &shifts);
        for (size_t i = 0; i < shifts.count; i++) {
            Reach image = reach_shifted(cell, parts->at[k], shifts.at[i], step);
            if (shift_is_zero(shifts.at[i]) || !bounds_overlap(&image.bounds, &all))
                continue;
            image.bounds =
                (Bounds){vec3_max(image.bounds.low, all.low), vec3_min(image.bounds.high, all.high)};
            list_visits(visits, &image, false, domain->tile_size);
        }
    }
    array_free(&shifts);
}

static Delivery send_visits(const Neighbours *neighbours, Domain *domain, const Bounds *swept, double step) {
    Reaches parts = list_parts(neighbours, domain, swept);
    Visits visits = {0};
    if (domain->cell.periodic) {
        bring_home(&parts, &domain->cell, step);
        list_image_visits(&visits, &parts, domain, step);
    }
    for (size_t i = 0; i < parts.count; i++)
        list_visits(&visits, &parts.at[i], true, domain->tile_size);
    array_free(&parts);
    for (size_t i = 0; i < visits.count; i++)
        directory_ask(&domain->directory, visits.at[i].cell);
    directory_resolve(&domain->directory);
    Exchange exchange = EXCHANGE_OF(Visit);
    for (size_t i = 0; i < visits.count; i++)
        exchange_post(&exchange, directory_owner(&domain->directory, visits.at[i].cell), &visits.at[i]);
    array_free(&visits);
    return directory_deliver(&domain->directory, &exchange);
}

/* Tells both owners of a tile in its own place, and of the other tile or image that is beside it there. */
static void tell_owners(Exchange *exchange, const Cell *cell, const Reach *at_home, const Reach *other,
                        double step) {
    Shift home = cell_shift_of(cell, at_home->tile),
          back = {{-home.along[0], -home.along[1], -home.along[2]}};
    Reach real = reach_shifted(cell, *at_home, back, step), beside = reach_shifted(cell, *other, back, step);
    exchange_post(exchange, real.rank, &(Neighbour){real.tile, beside});
    exchange_post(exchange, beside.rank, &(Neighbour){beside.tile, real});
}

/* Of all the cells that two parts share, the one at the low corner of their overlap reports them. */
static bool meet_here(const Visit *a, const Visit *b, double tile_size) {
    return (a->is_at_home || b->is_at_home) && bounds_overlap(&a->reach.bounds, &b->reach.bounds) &&
           tile_equal(tile_at(vec3_max(a->reach.bounds.low, b->reach.bounds.low), tile_size), a->cell) &&
           !tile_equal(a->reach.tile, b->reach.tile);
}

static void introduce(Exchange *exchange, const Visit *visits, size_t count, const Domain *domain,
                      double step) {
    const Cell *cell = &domain->cell;
    for (size_t i = 0; i < count; i++) {
        for (size_t j = i + 1; j < count && tile_equal(visits[j].cell, visits[i].cell); j++) {
            const Visit *a = &visits[i], *b = &visits[j];
            if (!meet_here(a, b, domain->tile_size))
                continue;
            if (a->is_at_home)
                tell_owners(exchange, cell, &a->reach, &b->reach, step);
            if (!a->is_at_home || (b->is_at_home && !shift_equal(cell_shift_of(cell, a->reach.tile),
                                                                 cell_shift_of(cell, b->reach.tile))))
                tell_owners(exchange, cell, &b->reach, &a->reach, step);
        }
    }
}

static int compare_neighbours(const void *a, const void *b) {
    const Neighbour *first = a, *second = b;
    int order = tile_compare(first->own, second->own);
    if (order == 0)
        order = COMPARE(first->other.rank, second->other.rank);
    return order ? order : tile_compare(first->other.tile, second->other.tile);
}

/* Two tiles may meet by many parts. What is left of the other tile's bounds holds all of those. */
static size_t merge_repeats(Neighbour *sorted, size_t count) {
    size_t last = 0;
    for (size_t i = 1; i < count; i++) {
        if (compare_neighbours(&sorted[last], &sorted[i]) == 0)
            sorted[last].other.bounds = bounds_union(sorted[last].other.bounds, sorted[i].other.bounds);
        else if (++last != i)
            sorted[last] = sorted[i];
    }
    return count > 0 ? last + 1 : 0;
}

static void renew_reaches(Neighbours *neighbours, const Domain *domain, const Bounds *swept) {
    Reaches renewed = {0};
    array_resize(&renewed, domain->tiles.count);
    for (size_t t = 0, earlier = 0; t < domain->tiles.count; t++) {
        const Tile *tile = &domain->tiles.at[t];
        while (tile->idle && !tile_equal(neighbours->reaches.at[earlier].tile, tile->key))
            earlier++;
        renewed.at[t] = tile->idle ? neighbours->reaches.at[earlier] : reach_of(domain, tile, swept);
    }
    free(neighbours->reaches.at);
    neighbours->reaches = renewed;
}

void neighbours_find(Neighbours *neighbours, Domain *domain, const Bounds *swept, double step) {
    renew_reaches(neighbours, domain, swept);
    Delivery visits = send_visits(neighbours, domain, swept, step);
    qsort(visits.records, visits.count, sizeof(Visit), compare_by_tile);
    Exchange exchange = EXCHANGE_OF(Neighbour);
    introduce(&exchange, visits.records, visits.count, domain, step);
    free(visits.records);

    Delivery found = directory_deliver(&domain->directory, &exchange);
    qsort(found.records, found.count, sizeof(Neighbour), compare_neighbours);
    free(neighbours->at);
    neighbours->at = found.records;
    neighbours->count = merge_repeats(found.records, found.count);
    neighbours->peers.count = 0;
    for (size_t i = 0; i < neighbours->count; i++)
        peers_add(&neighbours->peers, neighbours->at[i].other.rank);
}

NeighbourRun neighbours_of(const Neighbours *neighbours, TileKey own) {
    size_t first = count_before(&own, neighbours->at, neighbours->count, sizeof(Neighbour), compare_by_tile),
           end = first;
    while (end < neighbours->count && tile_equal(neighbours->at[end].own, own))
        end++;
    return (NeighbourRun){neighbours->at + first, end - first};
}
