#include "measure/locator.h"

enum { RUN_LENGTH = 64 };

static size_t first_of(const StepView *view, Located kind) {
    return kind <= PARTICLE_PATHS ? view->domain->global_end : 0;
}

static size_t end_of(const StepView *view, Located kind) {
    return kind <= PARTICLE_PATHS ? view->domain->owned_end
           : kind == CONTACTS_AT  ? view->contacts->contacts.count
                                  : view->contacts->histories.count;
}

static size_t end_of_run(size_t first, size_t end) {
    return first + RUN_LENGTH < end ? first + RUN_LENGTH : end;
}

/* No measure counts a named body, and the centre of a wall can be far from its contacts. */
static Bounds with_particle(Bounds bounds, const StepView *view, size_t index) {
    const Body *body = &view->domain->bodies.at[index];
    return scene_entry_is_named(view->step->scene, body->entry) ? bounds
                                                                : bounds_with(bounds, body->position);
}

static Bounds with_item(Bounds bounds, const StepView *view, Located kind, size_t item) {
    if (kind == PARTICLES_AT)
        return with_particle(bounds, view, item);
    if (kind == PARTICLE_PATHS)
        return bounds_with(bounds_with(bounds, view->movement->origins.at[item]),
                           view->domain->bodies.at[item].position);
    const ContactTable *table = view->contacts;
    const Contact *contact =
        &table->contacts.at[kind == CONTACTS_AT ? item : table->histories.at[item].contact];
    return with_particle(with_particle(bounds, view, (size_t)contact->host), view, (size_t)contact->guest);
}

static void build(BoxTree *tree, const StepView *view, Located kind) {
    for (size_t first = first_of(view, kind), end = end_of(view, kind); first < end; first += RUN_LENGTH) {
        Bounds bounds = bounds_empty();
        for (size_t item = first; item < end_of_run(first, end); item++)
            bounds = with_item(bounds, view, kind, item);
        if (bounds.low.x <= bounds.high.x)
            *array_push(&tree->items) = (BoxedItem){bounds, (int32_t)first};
    }
    box_tree_build(tree);
}

const Indices *locate(const StepView *view, Located kind, Bounds bounds) {
    Locator *self = view->locator;
    if (!self->is_built[kind])
        build(&self->trees[kind], view, kind);
    self->is_built[kind] = true;
    box_tree_find(&self->trees[kind], &bounds, &self->runs);
    self->found.count = 0;
    array_reserve(&self->found, RUN_LENGTH * self->runs.count);
    for (size_t run = 0; run < self->runs.count; run++) {
        size_t first = (size_t)self->runs.at[run], end = end_of_run(first, end_of(view, kind));
        for (size_t item = first; item < end; item++)
            self->found.at[self->found.count++] = (int32_t)item;
    }
    return &self->found;
}

void locator_free(Locator *locator) {
    for (Located kind = 0; kind < LOCATED_KINDS; kind++)
        box_tree_free(&locator->trees[kind]);
    free_all(locator->runs.at, locator->found.at);
}
