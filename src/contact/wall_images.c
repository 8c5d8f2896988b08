#include "contact/wall_images.h"

#include "collision/box_tree.h"

/* In edges of the cell. No grain is wider than a half, so none can bridge the gap between narrower walls. */
#define BRIDGEABLE 0.4
/* A wall that is wider than this overlaps its images. It is met through one alone, or its contacts would
   count twice. */
#define OVERLAPPING 1.001
/* For what the cell itself moves in a step. */
#define SLACK 0.25

/* What stands wholly outside the cell is the rim of a floor that has been built beyond it. */
static bool stands_outside(const Cell *cell, Bounds bounds) {
    Bounds box = cell_box(cell);
    bool outside = false;
    for (int axis = 0; axis < 3; axis++)
        outside |= cell->periodic & 1U << axis &&
                   (vec3_component(bounds.low, axis) >= vec3_component(box.high, axis) ||
                    vec3_component(bounds.high, axis) <= vec3_component(box.low, axis));
    return outside;
}

Repetition wall_repetition(const Scene *scene, const Controls *controls, const Cell *cell, const Body *body) {
    if (isinf(body->radius) || controls->types[body->entry].removed)
        return (Repetition){0};
    Bounds bounds = scene_body_bounds(scene, body), box = cell_box(cell);
    const Drive *drive = &controls->bodies[body->entry].drive;
    if (scene->bodies.at[body->entry].fixed && !drive->linear && !drive->angular &&
        stands_outside(cell, bounds))
        return (Repetition){0};
    Repetition self = {.middle = vec3_sub(bounds_centre(bounds), body->position)};
    for (int axis = 0; axis < 3; axis++) {
        double width = vec3_component(bounds_size(bounds), axis) / cell->state->length[axis];
        bool spans = vec3_component(bounds.low, axis) <= vec3_component(box.low, axis) &&
                     vec3_component(bounds.high, axis) >= vec3_component(box.high, axis);
        if (!(cell->periodic & 1U << axis) || (width > OVERLAPPING && spans))
            continue;
        self.axes |= 1U << axis;
        self.seams |= (unsigned)(width > BRIDGEABLE && width <= OVERLAPPING) << axis;
    }
    return self;
}

unsigned wall_repeating_axes(const Scene *scene, const Controls *controls, const Cell *cell,
                             const Body *body) {
    return wall_repetition(scene, controls, cell, body).axes;
}

static int32_t whole_shift(double cells) {
    return (int32_t)clamp(cells, -MOST_WALL_SHIFT, MOST_WALL_SHIFT);
}

/* In cells, along one axis, from the middle of the image that `shift` has reached so far. */
static double cells_to(const Cell *cell, Vec3 offset, Shift shift, int axis) {
    return vec3_component(vec3_sub(offset, cell_image(cell, shift, cell->state->length)), axis) /
           cell->state->length[axis];
}

/* `offset` leads from the wall's own middle to the body. The gradient axis comes first, because a shift along
   it also moves along the flow axis. */
static Shift shift_towards(const Cell *cell, unsigned axes, unsigned alias, Vec3 offset) {
    Shift shift = {{0, 0, 0}};
    for (int turn = 0; turn < 3; turn++) {
        int axis = (cell->gradient + turn) % 3;
        if (!(axes & 1U << axis))
            continue;
        double cells = cells_to(cell, offset, shift, axis), nearest = rint(cells);
        shift.along[axis] = whole_shift(nearest + (alias & 1U << axis ? copysign(1, cells - nearest) : 0));
    }
    return shift;
}

static Shift serving_shift(const Repetitions *repetitions, const Cell *cell, const Body *wall, Vec3 original,
                           Vec3 point) {
    const Repetition *repetition = &repetitions->at[wall->entry];
    return shift_towards(cell, repetition->axes, (unsigned)(wall->id >> ALIAS_BIT),
                         vec3_sub(point, vec3_add(original, repetition->middle)));
}

bool wall_image_serves(const Repetitions *repetitions, const Cell *cell, const Body *wall, Vec3 point) {
    if (!repetitions->at[wall->entry].axes)
        return true;
    Shift shift = cell_shift_of(cell, wall->tile);
    Vec3 original = vec3_sub(wall->position, cell_image(cell, shift, cell->state->length));
    return shift_equal(shift, serving_shift(repetitions, cell, wall, original, point));
}

Body image_near(const Repetitions *repetitions, const Cell *cell, const Body *body, Vec3 point) {
    Body image = cell_image_near(cell, body, point);
    if (cell->periodic && tile_is_global(body->tile))
        cell_move(cell, &image, serving_shift(repetitions, cell, body, body->position, point));
    return image;
}

typedef struct Plan {
    const Scene *scene;
    const Controls *controls;
    const Domain *domain;
    Halo *halo;
    const Repetitions *repetitions;
    Bounds occupied; /* by the other bodies, whose mechanisms may reach far beyond the cell */
    int32_t body;    /* in hand */
    Bounds bounds;   /* around its path */
    BoxTree originals;
    Indices near;
    Indices outlying; /* the images of those whose middles are not well within the cell */
} Plan;

static bool are_alike(const Controls *controls, const Body *a, const Body *b) {
    return a->radius == b->radius && a->entry != b->entry && body_is_fixed(a) && body_is_fixed(b) &&
           controls->types[a->entry].shape->type == controls->types[b->entry].shape->type &&
           !controls->types[b->entry].removed &&
           vec3_length(vec3_sub(a->velocity.linear, b->velocity.linear)) == 0;
}

static bool covers(const Plan *plan, int32_t index, Shift shift, Vec3 point) {
    const Cell *cell = &plan->domain->cell;
    const Body *body = &plan->domain->bodies.at[index];
    if (!are_alike(plan->controls, &plan->domain->bodies.at[plan->body], body))
        return false;
    Bounds bounds = cell_sweep(cell, scene_body_bounds(plan->scene, body), shift, 0);
    Bounds core = bounds_around(bounds_centre(bounds), vec3_scale(0.25, bounds_size(bounds)));
    return vec3_length(bounds_offset(&core, point)) <= 1e-9 * body->radius;
}

static Vec3 middle_of(const Plan *plan) {
    const Body *body = &plan->domain->bodies.at[plan->body];
    return vec3_add(body->position, plan->repetitions->at[body->entry].middle);
}

/* Of two bodies whose images coincide, one at least is. */
static bool is_outlying(const Plan *plan) {
    const Cell *cell = &plan->domain->cell;
    Vec3 room = vec3_sub(vec3_scale(0.5, cell_size(cell)), vec3_abs(vec3_sub(middle_of(plan), cell->centre)));
    bool outlying = false;
    for (int axis = 0; axis < 3; axis++)
        outlying |= cell->periodic & 1U << axis &&
                    vec3_component(room, axis) <= plan->domain->bodies.at[plan->body].radius;
    return outlying;
}

/* Whether a body just like it, or an image of one, is there already: a floor may be built with its own
 * copies. */
static bool is_taken(Plan *plan, Shift shift) {
    const Cell *cell = &plan->domain->cell;
    Vec3 middle = vec3_add(middle_of(plan), cell_image(cell, shift, cell->state->length));
    box_tree_find(&plan->originals, &(Bounds){middle, middle}, &plan->near);
    for (size_t i = 0; i < plan->near.count; i++)
        if (covers(plan, plan->near.at[i], (Shift){{0, 0, 0}}, middle))
            return true;
    bool all = is_outlying(plan);
    for (size_t i = 0; i < (all ? plan->halo->wall_images.count : plan->outlying.count); i++) {
        const WallImage *image = &plan->halo->wall_images.at[all ? i : (size_t)plan->outlying.at[i]];
        if (covers(plan, image->body, image->shift, middle))
            return true;
    }
    return false;
}

static void add_image(Plan *plan, Shift shift) {
    if (!shift_is_zero(shift) && is_taken(plan, shift))
        return;
    unsigned seams = plan->repetitions->at[plan->domain->bodies.at[plan->body].entry].seams;
    for (unsigned alias = shift_is_zero(shift); alias <= seams; alias++) {
        if (alias & ~seams)
            continue;
        if (is_outlying(plan))
            *array_push(&plan->outlying) = (int32_t)plan->halo->wall_images.count;
        *array_push(&plan->halo->wall_images) = (WallImage){plan->body, shift, alias};
    }
}

static void add_images(Plan *plan, Shift shift, int turn) {
    if (turn == 3) {
        add_image(plan, shift);
        return;
    }
    const Cell *cell = &plan->domain->cell;
    int axis = (cell->gradient + turn) % 3;
    int32_t low = 0, high = 0;
    if (plan->repetitions->at[plan->domain->bodies.at[plan->body].entry].axes & 1U << axis) {
        low = whole_shift(
            ceil(cells_to(cell, vec3_sub(plan->occupied.low, plan->bounds.high), shift, axis) - SLACK));
        high = whole_shift(
            floor(cells_to(cell, vec3_sub(plan->occupied.high, plan->bounds.low), shift, axis) + SLACK));
    }
    for (shift.along[axis] = low; shift.along[axis] <= high; shift.along[axis]++)
        add_images(plan, shift, turn + 1);
}

static Bounds occupied_space(const Domain *domain, const Bounds *swept) {
    Bounds occupied = cell_box(&domain->cell);
    for (size_t i = domain->global_end; i < domain->owned_end; i++)
        occupied = bounds_union(occupied, swept[i]);
    return comm_bounds(domain->comm, occupied);
}

void wall_images_plan(Repetitions *repetitions, Halo *halo, const Scene *scene, const Controls *controls,
                      const Domain *domain, const Bounds *swept) {
    if (!domain->cell.periodic)
        return;
    halo->wall_images.count = 0;
    array_resize(repetitions, scene->bodies.count);
    unsigned any_axes = 0;
    for (const Body *body = domain->bodies.at; body < domain->bodies.at + domain->global_end; body++) {
        repetitions->at[body->entry] = wall_repetition(scene, controls, &domain->cell, body);
        any_axes |= repetitions->at[body->entry].axes;
    }
    if (!any_axes)
        return;
    Plan plan = {scene, controls, domain, halo, repetitions, .occupied = occupied_space(domain, swept)};
    for (int32_t i = 0; (size_t)i < domain->global_end; i++)
        if (isfinite(domain->bodies.at[i].radius))
            *array_push(&plan.originals.items) =
                (BoxedItem){scene_body_bounds(scene, &domain->bodies.at[i]), i};
    box_tree_build(&plan.originals);
    for (; (size_t)plan.body < domain->global_end; plan.body++) {
        plan.bounds = swept[plan.body];
        add_images(&plan, (Shift){{0, 0, 0}}, 0);
    }
    box_tree_free(&plan.originals);
    free_all(plan.near.at, plan.outlying.at);
}
