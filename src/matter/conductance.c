#include "matter/conductance.h"

#include "base/cube_root.h"
#include "collision/curvature.h"
#include "contact/elasticity.h"
#include "measure/rubbing.h"

bool temperature_is_given(const Body *body, const Step *step) {
    return scene_entry_is_named(step->scene, body->entry)
               ? body_is_fixed(body) || body_is_tool(&step->controls->bodies[body->entry])
               : body_is_fixed(body);
}

double heat_capacity_of(const Body *body, const Step *step) {
    return temperature_is_given(body, step)
               ? 0
               : body->mass * controls_material(step->controls, body->entry)->heat_capacity;
}

/* A wall or a tool that is given no temperature insulates. */
static bool takes_heat(const Body *body, const Step *step) {
    if (!temperature_is_given(body, step))
        return heat_capacity_of(body, step) > 0;
    return scene_entry_is_named(step->scene, body->entry)
               ? step->controls->bodies[body->entry].temperature != NULL
               : scene_particle_entry(step->scene, body->entry)->temperature != NULL;
}

/* All the points of a pair count as one contact. */
static double contact_radius(const ContactTable *table, size_t first, size_t end, const Laws *laws,
                             const StepView *view) {
    const Contact *contact = &table->contacts.at[first];
    if (contact->welded)
        return sqrt(weld_of(table, first)->place.section.area / PI);
    double pressure = 0, pull_off = 0, most = 0, span = view->step->span;
    const ContactGeometry *hardest = NULL;
    for (size_t i = first; i < end; i++) {
        double own = table->contacts.at[i].presses ? contact_pressure(table, i, span) : 0;
        hardest = own > most ? &table->geometry.at[i] : hardest;
        most = greater(own, most);
        pressure += own;
        pull_off += table->elasticity.at[i].pull_off;
    }
    if (!hardest)
        return 0;
    double radius = effective_radius(
               search_collider(view->search, contact->host), search_collider(view->search, contact->guest),
               &(ContactPoint){hardest->normal, hardest->arm[0], .arm_b = hardest->arm[1]}),
           root = hertz_load_root(pressure, pull_off);
    return laws->conduction_modulus > 0 ? cube_root(0.75 * root * root * radius / laws->conduction_modulus)
                                        : sqrt(radius * laws->compliance * pressure);
}

/* By sliding, rolling and spinning. */
static double friction_work(const ContactTable *table, size_t index, const StepView *view) {
    if (!table->contacts.at[index].presses || table->contacts.at[index].welded)
        return 0;
    return greater(-vec3_dot(table->impulses.at[index], slip_at(view, index)), 0) +
           greater(-vec3_dot(contact_torque(table, index), mean_motion_at(view, index).angular), 0);
}

/* The better conductor draws more of it. */
static void share_friction(HeatPath *path, double work, const StepView *view) {
    double weights[2], takers[2];
    for (int side = 0; side < 2; side++) {
        const Body *body = &view->domain->bodies.at[path->bodies[side]];
        takers[side] = takes_heat(body, view->step);
        weights[side] =
            takers[side] * controls_laws(view->step->controls, body->entry, body->entry)->conductivity;
    }
    const double *shares = weights[0] * weights[1] > 0 ? weights : takers;
    for (int side = 0; side < 2; side++)
        path->friction[side] = shares[side] > 0 ? work * shares[side] / (shares[0] + shares[1]) : 0;
}

void list_heat_paths(HeatPaths *paths, const ContactTable *table, bool moves, const StepView *view) {
    for (size_t first = 0, end = 0; first < table->contacts.count; first = end) {
        const Contact *contact = &table->contacts.at[first];
        const Body *host = &view->domain->bodies.at[contact->host],
                   *guest = &view->domain->bodies.at[contact->guest];
        const Laws *laws = controls_laws(view->step->controls, host->entry, guest->entry);
        HeatPath path = {.bodies = {contact->host, contact->guest}};
        end = contact_pair_end(table, first);
        if (laws->conductivity > 0 && takes_heat(host, view->step) && takes_heat(guest, view->step))
            path.conductance = 2 * laws->conductivity * contact_radius(table, first, end, laws, view);
        double work = 0;
        for (size_t i = first; i < end && moves; i++)
            work += friction_work(table, i, view);
        if (work > 0)
            share_friction(&path, work, view);
        if (path.conductance + work > 0)
            *array_push(paths) = path;
    }
}
