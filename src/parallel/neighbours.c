/* Each tile tells the owner of every cell of the tile grid that it reaches into. Two tiles that overlap meet
   in some cell, whose owner introduces them. So fast and large bodies need no special case. */
#include "parallel/neighbours.h"

typedef struct Visit {
    TileKey cell;
    Reach reach;
} Visit;

typedef ARRAY(Visit) Visits;

bool reach_is_searchable(Bounds bounds, double tile_size) {
    Vec3 tiles = vec3_add_scaled(vec3_all(3), 1 / tile_size, bounds_size(bounds));
    /* A tile's bodies can leave it in opposite directions along each of three axes. */
    return 8 * tiles.x * tiles.y * tiles.z <= REACH_LIMIT;
}

static Reach reach_of(const Domain *domain, const Tile *tile, const Motion *motions) {
    Reach reach = {tile->key, domain->team->rank, bounds_empty(), INFINITY, 0};
    if (tile_is_global(tile->key))
        return reach;
    for (int32_t i = tile->first; i < tile->end; i++) {
        reach.bounds = bounds_union(reach.bounds, motions[i].bounds);
        reach.least_radius = lesser(reach.least_radius, domain->bodies.at[i].radius);
        reach.largest_radius = greater(reach.largest_radius, domain->bodies.at[i].radius);
    }
    return reach;
}

static void list_visits(Visits *visits, const Reach *reach, double tile_size) {
    TileKey low = tile_at(reach->bounds.low, tile_size), high = tile_at(reach->bounds.high, tile_size);
    for (int32_t z = low.z; z <= high.z; z++)
        for (int32_t y = low.y; y <= high.y; y++)
            for (int32_t x = low.x; x <= high.x; x++)
                *array_push(visits) = (Visit){{x, y, z}, *reach};
}

static Bounds reach_of_all(const Neighbours *neighbours, Team *team) {
    Bounds all = bounds_empty();
    for (size_t t = 0; t < neighbours->reaches.count; t++)
        all = bounds_union(all, neighbours->reaches.at[t].bounds);
    return team_bounds(team, all);
}

/* The images that may come within reach of a real tile. */
static void list_image_visits(Visits *visits, const Neighbours *neighbours, Domain *domain, double step) {
    const Cell *cell = &domain->cell;
    Bounds all = reach_of_all(neighbours, domain->team);
    double drift = 0;
    for (int k = 0; k < CELL_FREEDOMS; k++)
        drift += 2 * step * fabs(cell->next_rate[k]);
    Bounds near = {vec3_sub(all.low, vec3_all(drift)), vec3_add(all.high, vec3_all(drift))};
    Shifts shifts = {0};
    for (const Reach *reach = neighbours->reaches.at;
         reach < neighbours->reaches.at + neighbours->reaches.count; reach++) {
        if (tile_is_global(reach->tile))
            continue;
        cell_shifts_into(cell, reach->bounds, near, &shifts);
        for (size_t i = 0; i < shifts.count; i++) {
            Bounds swept = cell_sweep(cell, reach->bounds, shifts.at[i], step);
            Reach image = {tile_shifted(reach->tile, shifts.at[i], 1),
                           reach->rank,
                           {vec3_max(swept.low, all.low), vec3_min(swept.high, all.high)},
                           reach->least_radius,
                           reach->largest_radius};
            if (!shift_is_zero(shifts.at[i]) && bounds_overlap(&swept, &all))
                list_visits(visits, &image, domain->tile_size);
        }
    }
    array_free(&shifts);
}

static Delivery send_visits(const Neighbours *neighbours, Domain *domain, double step) {
    Visits visits = {0};
    for (size_t t = 0; t < neighbours->reaches.count; t++)
        list_visits(&visits, &neighbours->reaches.at[t], domain->tile_size);
    if (domain->cell.periodic)
        list_image_visits(&visits, neighbours, domain, step);
    for (size_t i = 0; i < visits.count; i++)
        directory_ask(&domain->directory, visits.at[i].cell);
    directory_resolve(&domain->directory);
    Mail mail = MAIL_OF(Visit);
    for (size_t i = 0; i < visits.count; i++)
        mail_post(&mail, directory_owner(&domain->directory, visits.at[i].cell), &visits.at[i]);
    array_free(&visits);
    return mail_deliver(domain->team, &mail);
}

/* Of all the cells that two tiles share, the one at the low corner of their overlap reports them. */
static void introduce(Mail *mail, const Visit *visits, size_t count, const Domain *domain) {
    double tile_size = domain->tile_size;
    for (size_t i = 0; i < count; i++) {
        bool image = !shift_is_zero(cell_shift_of(&domain->cell, visits[i].reach.tile));
        for (size_t j = i + 1; j < count && tile_equal(visits[j].cell, visits[i].cell); j++) {
            const Reach *a = &visits[i].reach, *b = &visits[j].reach;
            if (!(image && !shift_is_zero(cell_shift_of(&domain->cell, b->tile))) &&
                bounds_overlap(&a->bounds, &b->bounds) &&
                tile_equal(tile_at(vec3_max(a->bounds.low, b->bounds.low), tile_size), visits[i].cell)) {
                mail_post(mail, a->rank, &(Neighbour){a->tile, *b});
                mail_post(mail, b->rank, &(Neighbour){b->tile, *a});
            }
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

void neighbours_find(Neighbours *neighbours, Domain *domain, const Motion *motions, double step) {
    array_resize(&neighbours->reaches, domain->tiles.count);
    for (size_t t = 0; t < domain->tiles.count; t++)
        neighbours->reaches.at[t] = reach_of(domain, &domain->tiles.at[t], motions);

    Delivery visits = send_visits(neighbours, domain, step);
    qsort(visits.records, visits.count, sizeof(Visit), compare_by_tile);
    Mail mail = MAIL_OF(Neighbour);
    introduce(&mail, visits.records, visits.count, domain);
    free(visits.records);

    Delivery found = mail_deliver(domain->team, &mail);
    qsort(found.records, found.count, sizeof(Neighbour), compare_neighbours);
    free(neighbours->at);
    neighbours->at = found.records;
    neighbours->count = found.count;
}

void neighbours_free(Neighbours *neighbours) {
    array_free(&neighbours->reaches);
    free(neighbours->at);
}
