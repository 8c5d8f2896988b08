#include "measure/wrenches.h"

/* The sums begin again after each row of the log. */
static void sum_wrenches(Ledger *ledger, const NamedLoad *loads, const Step *step) {
    size_t named = step->scene->bodies.count;
    if (step->number % step->scene->output.log_every == 0) {
        memset(ledger->wrench_sums, 0, named * sizeof(WrenchSum));
        ledger->monitor->summed_steps = 0;
    }
    double weight = scene_has_auto_step(step->scene) ? step->span : 1;
    ledger->monitor->summed_steps += weight;
    for (size_t entry = 0; entry < named; entry++) {
        WrenchSum *sum = &ledger->wrench_sums[entry];
        Wrench wrench = loads[entry].wrench;
        *sum = (WrenchSum){vec3_add_scaled(sum->force, weight, wrench.force),
                           vec3_add_scaled(sum->torque, weight, wrench.torque),
                           greater(vec3_length(wrench.force), sum->peak_force)};
    }
}

/* At the velocities that the step ends with. */
static double drive_work_at(const StepView *view, const NamedTouch *touch) {
    const Step *step = view->step;
    const BodyEntry *entry = &step->scene->bodies.at[touch->entry];
    if (!body_is_driven(&step->controls->bodies[touch->entry]))
        return 0;
    const Body *body = &view->domain->bodies.at[touch->body];
    const Cell *cell = &view->domain->cell;
    unsigned forced = entry->fixed ? 0 : ~entry->locked;
    Twist driven = {vec3_times(free_axes(forced), body->velocity.linear),
                    vec3_times(free_axes(forced >> 3), body->velocity.angular)};
    Wrench impulse = wrench_of_touch(view->contacts, touch, 1);
    return -twist_dot((Twist){impulse.force, impulse.torque}, driven) -
           vec3_dot(vec3_across(impulse.force, touch->normal),
                    surface_velocity(view->machinery, &view->domain->bodies.at[touch->body], touch->arm,
                                     vec3_scale(-touch->sign, touch->normal))) -
           vec3_dot(impulse.force, guest_wall_velocity(step->scene, step->controls, cell, body, touch->arm,
                                                       cell->state->rate));
}

enum { FORCE, TORQUE = 3, NORMAL_FORCE = 6, POWER, SUMS };

static int compare_entries(const void *a, const void *b) {
    return COMPARE(*(const int32_t *)a, *(const int32_t *)b);
}

static void tally_load(WrenchTallies *all, int32_t entry, NamedLoad load) {
    Tally *sums = all->sums + SUMS * count_before(&entry, all->entries.at, all->entries.count, sizeof entry,
                                                  compare_entries);
    tally_add_vector(sums + FORCE, load.wrench.force);
    tally_add_vector(sums + TORQUE, load.wrench.torque);
    tally_add(sums + NORMAL_FORCE, load.normal_force);
    tally_add(sums + POWER, load.power);
}

static void list_watched(Indices *entries, const Step *step) {
    bool logs_any = false;
    for (int32_t entry = 0; (size_t)entry < step->scene->bodies.count; entry++) {
        logs_any |= step->controls->bodies[entry].log;
        if (body_is_watched(&step->controls->bodies[entry]))
            *array_push(entries) = entry;
    }
    entries->count = logs_any ? entries->count : 0;
}

WrenchTallies tally_wrenches(const StepView *view) {
    WrenchTallies all = {0};
    list_watched(&all.entries, view->step);
    if (all.entries.count == 0)
        return all;
    double span = view->step->span;
    all.sums = memory_zeroed(SUMS * all.entries.count, sizeof(Tally));
    const ContactTable *table = view->contacts;
    for (size_t i = 0; i < table->named_touches.count; i++) {
        const NamedTouch *touch = &table->named_touches.at[i];
        if (table->contacts.at[touch->contact].bears)
            tally_load(&all, touch->entry,
                       (NamedLoad){wrench_of_touch(table, touch, span),
                                   normal_force_of_touch(table, touch, span),
                                   drive_work_at(view, touch) / span});
    }
    for (size_t i = 0; i < view->dormant->totals.loads.count; i++) {
        const DormantLoad *load = &view->dormant->totals.loads.at[i];
        if (body_is_watched(&view->step->controls->bodies[load->entry]))
            tally_load(&all, load->entry, (NamedLoad){load->wrench, load->normal_force, 0});
    }
    comm_tally_later(view->domain->comm, all.sums, SUMS * all.entries.count);
    return all;
}

void record_wrenches(NamedLoad *loads, Ledger *ledger, WrenchTallies all, const Step *step) {
    if (all.entries.count > 0)
        memset(loads, 0, step->scene->bodies.count * sizeof *loads);
    for (size_t i = 0; i < all.entries.count; i++) {
        const Tally *sums = all.sums + SUMS * i;
        loads[all.entries.at[i]] =
            (NamedLoad){{tally_vector_sum(sums + FORCE), tally_vector_sum(sums + TORQUE)},
                        tally_sum(sums + NORMAL_FORCE),
                        tally_sum(sums + POWER)};
    }
    if (all.entries.count > 0)
        sum_wrenches(ledger, loads, step);
    free_all(all.entries.at, all.sums);
}
