#include "model/cell.h"

#include "base/angle.h"

double cell_volume(const Cell *cell) {
    const double *length = cell->state->length;
    return (cell->is_round ? PI / 4 : 1) * length[0] * length[1] * length[2];
}

Vec3 cell_image(const Cell *cell, Shift shift, const double amounts[CELL_FREEDOMS]) {
    Vec3 straight = {shift.along[0] * amounts[0], shift.along[1] * amounts[1], shift.along[2] * amounts[2]};
    return vec3_add_scaled(straight, shift.along[cell->gradient] * amounts[CELL_SHEAR],
                           vec3_axis(cell->flow));
}

Vec3 cell_flow(const Cell *cell, Vec3 point, const double rates[CELL_FREEDOMS]) {
    if (!cell_deforms(cell))
        return vec3_all(0);
    Vec3 size = cell_size(cell),
         share = vec3_times(vec3_sub(point, cell->centre), (Vec3){1 / size.x, 1 / size.y, 1 / size.z});
    return vec3_add_scaled(vec3_times(share, (Vec3){rates[0], rates[1], rates[2]}),
                           vec3_component(share, cell->gradient) * rates[CELL_SHEAR], vec3_axis(cell->flow));
}

/* The lowest bit stays clear, so that no image has NO_TILE. */
TileKey global_tile_shifted(Shift shift) {
    uint64_t bits = 0;
    for (int axis = 0; axis < 3; axis++)
        bits |= ((uint64_t)shift.along[axis] & ((1U << WALL_SHIFT_BITS) - 1)) << (1 + WALL_SHIFT_BITS * axis);
    return (TileKey){(int32_t)(uint32_t)bits, (int32_t)(uint32_t)(bits >> 32), GLOBAL_TILE.z};
}

Shift global_tile_shift(TileKey key) {
    uint64_t bits = (uint64_t)(uint32_t)key.y << 32 | (uint32_t)key.x;
    Shift shift;
    for (int axis = 0; axis < 3; axis++) {
        int32_t field = (int32_t)(bits >> (1 + WALL_SHIFT_BITS * axis) & ((1U << WALL_SHIFT_BITS) - 1));
        shift.along[axis] = field > MOST_WALL_SHIFT ? field - (1 << WALL_SHIFT_BITS) : field;
    }
    return shift;
}

static int32_t whole_cells(double cells) {
    return (int32_t)clamp(cells, -MOST_SHIFT, MOST_SHIFT);
}

/* The gradient axis comes first, because a shift along it also moves along the flow axis. */
Shift cell_nearest(const Cell *cell, Vec3 offset) {
    Shift shift = {{0, 0, 0}};
    if (cell_is_plainly_nearest(cell, offset))
        return shift;
    for (int turn = 0; turn < 3; turn++) {
        int axis = (cell->gradient + turn) % 3;
        if (cell->periodic & 1U << axis) {
            double now =
                vec3_component(offset, axis) +
                (axis == cell->flow ? shift.along[cell->gradient] * cell->state->length[CELL_SHEAR] : 0);
            shift.along[axis] = whole_cells(-rint(now / cell->state->length[axis]));
        }
    }
    return shift;
}

void cell_move(const Cell *cell, Body *body, Shift shift) {
    if (shift_is_zero(shift))
        return;
    body->position = vec3_add(body->position, cell_image(cell, shift, cell->state->length));
    body->velocity.linear = vec3_add(body->velocity.linear, cell_image(cell, shift, cell->state->rate));
}

Body cell_image_near(const Cell *cell, const Body *body, Vec3 point) {
    Body image = *body;
    if (tile_is_global(body->tile))
        return image;
    Shift shift = cell_nearest(cell, vec3_sub(body->position, point));
    cell_move(cell, &image, shift);
    image.tile = tile_shifted(body->tile, shift, 1);
    return image;
}

static void add_shifts(const Cell *cell, Bounds bounds, Bounds region, Shift shift, int turn,
                       Shifts *shifts) {
    if (turn == 3) {
        *array_push(shifts) = shift;
        return;
    }
    int axis = (cell->gradient + turn) % 3;
    int32_t low = 0, high = 0;
    if (cell->periodic & 1U << axis) {
        double moved = axis == cell->flow ? shift.along[cell->gradient] * cell->state->length[CELL_SHEAR] : 0;
        low = whole_cells(ceil((vec3_component(vec3_sub(region.low, bounds.high), axis) - moved) /
                               cell->state->length[axis]));
        high = whole_cells(floor((vec3_component(vec3_sub(region.high, bounds.low), axis) - moved) /
                                 cell->state->length[axis]));
    }
    for (shift.along[axis] = low; shift.along[axis] <= high; shift.along[axis]++)
        add_shifts(cell, bounds, region, shift, turn + 1, shifts);
}

void cell_shifts_into(const Cell *cell, Bounds bounds, Bounds region, Shifts *shifts) {
    shifts->count = 0;
    add_shifts(cell, bounds, region, (Shift){{0, 0, 0}}, 0, shifts);
}

Bounds cell_sweep(const Cell *cell, Bounds bounds, Shift shift, double step) {
    Vec3 start = cell_image(cell, shift, cell->state->length),
         end = vec3_add_scaled(start, step, cell_image(cell, shift, cell->next_rate));
    return (Bounds){vec3_add(bounds.low, vec3_min(start, end)), vec3_add(bounds.high, vec3_max(start, end))};
}
