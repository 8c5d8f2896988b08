#include "io/lammps_box.h"

static const char *const axis_names[] = {"x", "y", "z", NULL};

static int axis_at(const Node *list, size_t index) {
    const Node *item = node_item(list, index);
    return item && item->text ? text_find(axis_names, item->text) : -1;
}

static bool cell_may_change(const Node *scene) {
    const Node *domain = node_child(scene, "domain");
    bool changes = node_child(domain, "strain_rate") || node_child(domain, "stress");
    for (const Node *event = node_item(node_child(scene, "events"), 0); event; event = event->next) {
        const Node *set = node_child(event, "set");
        for (const Node *value = set ? set->first : NULL; value; value = value->next)
            changes |= text_after(value->key, "domain") != NULL;
    }
    return changes;
}

/* Returns why the cell cannot be given, or null. */
static const char *take_cell(LammpsBox *box, StoredParticles *state, const Node *scene) {
    const Node *domain = node_child(scene, "domain"), *shear_axes = node_child(domain, "shear_axes");
    bool changes = cell_may_change(scene);
    if (changes && state->is_frame)
        return "a frame does not record a cell that changes";
    CellState cell = changes ? checkpoint_read_cell(&state->checkpoint) : (CellState){0};
    for (int axis = 0; axis < 3; axis++) {
        if (!(box->periodic & 1U << axis))
            continue;
        double low = node_number(node_item(node_child(domain, "min"), (size_t)axis)),
               high = node_number(node_item(node_child(domain, "max"), (size_t)axis));
        box->low[axis] = changes ? (low + high - cell.length[axis]) / 2 : low;
        box->high[axis] = changes ? (low + high + cell.length[axis]) / 2 : high;
    }
    if (cell.length[CELL_SHEAR] == 0)
        return NULL;
    int flow = axis_at(shear_axes, 0), gradient = axis_at(shear_axes, 1);
    if (flow < 0 || flow >= gradient)
        return "LAMMPS has no tilt for these shear_axes";
    box->tilt[flow + gradient - 1] = remainder(cell.length[CELL_SHEAR], cell.length[flow]);
    return NULL;
}

LammpsBox lammps_box(StoredParticles *state, const Node *scene, Bounds particles) {
    const LammpsBox open = {.low = {particles.low.x, particles.low.y, particles.low.z},
                            .high = {particles.high.x, particles.high.y, particles.high.z}};
    LammpsBox box = open;
    const Node *periodic = node_child(node_child(scene, "domain"), "periodic");
    for (int i = 0, axis = 0; (axis = axis_at(periodic, (size_t)i)) >= 0; i++)
        box.periodic |= 1U << axis;
    const char *obstacle = box.periodic ? take_cell(&box, state, scene) : NULL;
    if (obstacle)
        fprintf(stderr, "%s: warning: %s, so the box is not periodic, and only holds the particles\n",
                state->checkpoint.store.path, obstacle);
    return obstacle ? open : box;
}
