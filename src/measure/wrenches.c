#include "measure/wrenches.h"

/* The sums begin again after each row of the log. */
static void sum_wrenches(Ledger *ledger, const NamedLoad *loads, const WrenchTallies *all, const Step *step) {
    EntryRange own = all->share.bodies;
    if (step->number % step->scene->output.log_every == 0) {
        memset(ledger->wrench_sums + own.first, 0, range_length(own) * sizeof(WrenchSum));
        ledger->monitor->summed_steps = 0;
    }
    double weight = scene_has_auto_step(step->scene) ? step->span : 1;
    ledger->monitor->summed_steps += weight;
    for (size_t i = 0; i < all->entries.count; i++) {
        WrenchSum *sum = &ledger->wrench_sums[all->entries.at[i]];
        Wrench wrench = loads[all->entries.at[i]].wrench;
        *sum = (WrenchSum){vec3_add_scaled(sum->force, weight, wrench.force),
                           vec3_add_scaled(sum->torque, weight, wrench.torque),
                           greater(vec3_length(wrench.force), sum->peak_force)};
    }
}

double surface_work_at(const StepView *view, const NamedTouch *touch) {
    const Body *body = &view->domain->bodies.at[touch->body];
    Vec3 impulse = vec3_across(view->contacts->impulses.at[touch->contact], touch->normal),
         velocity =
             surface_velocity(view->machinery, body, touch->arm, vec3_scale(-touch->sign, touch->normal));
    return -touch->sign *
           (vec3_dot(impulse, velocity) +
            vec3_dot(contact_torque(view->contacts, touch->contact), surface_spin(view->machinery, body)));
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
    return -twist_dot((Twist){impulse.force, impulse.torque}, driven) + surface_work_at(view, touch) -
           vec3_dot(impulse.force, guest_wall_velocity(step->scene, step->controls, cell, body, touch->arm,
                                                       cell->state->rate));
}

enum { FORCE, TORQUE = 3, NORMAL_FORCE = 6, POWER, SUMS };

/* What a rank's contacts put on a body in another's share. */
typedef struct PartLoad {
    int32_t entry;
    Tally sums[SUMS];
} PartLoad;

typedef struct PartLoads {
    ARRAY(PartLoad) list;
    int32_t *of_body; /* by index: 1 more than the place in that, or 0 */
} PartLoads;

static Tally *own_sums(const WrenchTallies *all, int32_t entry) {
    return all->sums +
           SUMS * count_before(&entry, all->entries.at, all->entries.count, sizeof entry, compare_numbers);
}

static Tally *new_part(PartLoads *parts, int32_t entry) {
    PartLoad *part = array_push(&parts->list);
    memset(part, 0, sizeof *part);
    part->entry = entry;
    return part->sums;
}

static Tally *sums_of_touch(const WrenchTallies *all, PartLoads *parts, const NamedTouch *touch) {
    if (range_has(all->share.bodies, touch->entry))
        return own_sums(all, touch->entry);
    if (parts->of_body[touch->body] == 0) {
        new_part(parts, touch->entry);
        parts->of_body[touch->body] = (int32_t)parts->list.count;
    }
    return parts->list.at[parts->of_body[touch->body] - 1].sums;
}

static void tally_load(Tally sums[SUMS], NamedLoad load) {
    tally_add_vector(sums + FORCE, load.wrench.force);
    tally_add_vector(sums + TORQUE, load.wrench.torque);
    tally_add(sums + NORMAL_FORCE, load.normal_force);
    tally_add(sums + POWER, load.power);
}

static void tally_contacts(const WrenchTallies *all, PartLoads *parts, const StepView *view) {
    double span = view->step->span;
    const ContactTable *table = view->contacts;
    for (size_t i = 0; i < table->named_touches.count; i++) {
        if (i + LOOK_AHEAD < table->named_touches.count) {
            prefetch_line(&table->contacts.at[table->named_touches.at[i + LOOK_AHEAD].contact]);
            prefetch_record(&table->impulses.at[table->named_touches.at[i + LOOK_AHEAD].contact],
                            sizeof(Vec3));
        }
        const NamedTouch *touch = &table->named_touches.at[i];
        if (table->contacts.at[touch->contact].bears)
            tally_load(sums_of_touch(all, parts, touch),
                       (NamedLoad){wrench_of_touch(table, touch, span),
                                   normal_force_of_touch(table, touch, span),
                                   drive_work_at(view, touch) / span});
    }
    for (size_t i = 0; i < view->dormant->totals.loads.count; i++) {
        const DormantLoad *load = &view->dormant->totals.loads.at[i];
        if (body_is_watched(&view->step->controls->bodies[load->entry]))
            tally_load(range_has(all->share.bodies, load->entry) ? own_sums(all, load->entry)
                                                                 : new_part(parts, load->entry),
                       (NamedLoad){load->wrench, load->normal_force, 0});
    }
}

static void deliver_parts(const WrenchTallies *all, const PartLoads *parts) {
    Exchange exchange = EXCHANGE_OF(PartLoad);
    for (size_t i = 0; i < parts->list.count; i++)
        exchange_post(&exchange, named_share_rank(&all->share, parts->list.at[i].entry), &parts->list.at[i]);
    Delivery delivery = exchange_deliver(all->share.comm, &exchange);
    const PartLoad *arrived = delivery.records;
    for (size_t i = 0; i < delivery.count; i++) {
        Tally *sums = own_sums(all, arrived[i].entry);
        for (int k = 0; k < SUMS; k++)
            tally_merge(&sums[k], &arrived[i].sums[k]);
    }
    free(delivery.records);
}

WrenchTallies tally_wrenches(const StepView *view) {
    const Controls *controls = view->step->controls;
    WrenchTallies all = {.share = named_share(view->step->scene, view->domain->comm)};
    if (!controls->roster.logs_bodies)
        return all;
    for (int32_t entry = all.share.bodies.first; entry < all.share.bodies.end; entry++)
        if (body_is_watched(&controls->bodies[entry]))
            *array_push(&all.entries) = entry;
    all.sums = memory_zeroed(SUMS * all.entries.count, sizeof(Tally));
    PartLoads parts = {
        .of_body = memory_zeroed(all.share.is_split ? view->domain->bodies.count : 0, sizeof(int32_t))};
    tally_contacts(&all, &parts, view);
    if (all.share.is_split)
        deliver_parts(&all, &parts);
    else
        comm_tally_later(view->domain->comm, all.sums, SUMS * all.entries.count);
    free_all(parts.list.at, parts.of_body);
    return all;
}

void record_wrenches(NamedLoad *loads, Ledger *ledger, WrenchTallies all, const Step *step) {
    if (!step->controls->roster.logs_bodies)
        return;
    memset(loads + all.share.bodies.first, 0, range_length(all.share.bodies) * sizeof *loads);
    for (size_t i = 0; i < all.entries.count; i++) {
        const Tally *sums = all.sums + SUMS * i;
        loads[all.entries.at[i]] =
            (NamedLoad){{tally_vector_sum(sums + FORCE), tally_vector_sum(sums + TORQUE)},
                        tally_sum(sums + NORMAL_FORCE),
                        tally_sum(sums + POWER)};
    }
    sum_wrenches(ledger, loads, &all, step);
    free_all(all.entries.at, all.sums);
}
