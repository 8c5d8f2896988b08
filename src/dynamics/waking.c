#include "dynamics/waking.h"

#include "dynamics/movement.h"
#include "dynamics/periodic_cell.h"
#include "model/sinks.h"
#include "parallel/named_share.h"

/* The share of its load by which the forces on a sleeper may change is the solver's tolerance, while anything
   drives or loads the system. Left alone, rigid contacts still trade some percent of their forces without any
   motion, and a bed would never settle if each such trade woke it. */
#define UNFORCED_SLACK 10
#define WIDEST_TOLERANCE 0.1

/* A change beyond the tolerance wakes a sleeper for the next step, and this many times as much within the
   step. A slow body that a sleeper stops gives it a passing blow of between the two. */
#define URGENT 6

/* In grain radii: how far around a disturbed sleeper others wake. It triples with each waking of a step. */
#define FIRST_SPREAD 6
enum { SPREADING_WAKINGS = 5, SPREADING_ROUNDS = 12 }; /* after either, all wake */

static bool is_zero(Twist twist) {
    return twist_dot(twist, twist) == 0;
}

/* Over the step, and over the time that its forces stand for. */
static bool are_level(const Signal *signals, size_t count, const Step *step) {
    double from = lesser(step->force_time, step->time);
    bool level = true;
    for (size_t i = 0; signals && i < count; i++) {
        SignalRange range = signal_range(&signals[i], from, step->end - from);
        level &= range.low == range.high;
    }
    return level;
}

static bool surface_rests(const BodyControls *controls, const Step *step) {
    return !step->controls->has_moving_surfaces ||
           (is_zero(drive_velocity(controls, controls->surface, step->time, step->length)) &&
            (!controls->surface.speed ||
             signal_mean(controls->surface.speed, step->time, step->length) == 0));
}

/* Whether no drive acts on a named body, and its forces are those of the last step. */
static bool has_calm_signals(size_t entry, const Step *step) {
    const BodyControls *controls = &step->controls->bodies[entry];
    return is_zero(drive_velocity(controls, controls->drive, step->time, step->length)) &&
           surface_rests(controls, step) &&
           (!controls->drive.on.text || has_calm_signals((size_t)controls->drive.carrier, step)) &&
           are_level(controls->force, 3, step) && are_level(controls->torque, 3, step) &&
           are_level(controls->stress, 1, step);
}

static bool is_left_alone(size_t entry, const Step *step) {
    return (step->scene->joints.count == 0 || step->controls->types[entry].mechanism == NO_MECHANISM) &&
           (!step->controls->roster.has_signals || has_calm_signals(entry, step));
}

/* Collective. */
static bool is_forced(const Step *step, Communicator *comm, const Pushes *pushes) {
    if (pushes->expected || step->scene->joints.count > 0)
        return true;
    if (!step->controls->roster.has_signals)
        return false;
    NamedShare share = named_share(step->scene, comm);
    bool forced = false;
    for (int32_t entry = share.bodies.first; entry < share.bodies.end && !forced; entry++)
        forced = !has_calm_signals((size_t)entry, step);
    return named_share_max(&share, forced) > 0;
}

static double tolerance_in(const Step *step, bool forced) {
    double given = step->controls->solver.load_tolerance;
    return lesser((forced ? 1 : UNFORCED_SLACK) * (given > 0 ? given : DEFAULT_LOAD_TOLERANCE),
                  WIDEST_TOLERANCE);
}

static bool is_pushed(const Pushes *pushes, size_t body) {
    return pushes->expected &&
           (!is_zero((Twist){pushes->wrenches.at[body].force, pushes->wrenches.at[body].torque}) ||
            (pushes->has_drag && pushes->drags.at[body].coefficient > 0));
}

static bool is_counted_sleeper(const Domain *domain, size_t body) {
    return body >= domain_first_counted(domain) && body_is_sleeper(&domain->bodies.at[body]);
}

static void count_sleepers(Sleeping *sleeping, const Domain *domain) {
    int64_t sleepers = domain_idle_sleepers(domain);
    FOR_BUSY_BODIES (i, domain)
        sleepers += is_counted_sleeper(domain, i);
    sleeping->census = (Tally){0};
    tally_add(&sleeping->census, (double)sleepers);
    comm_tally_later(domain->comm, &sleeping->census, 1);
}

/* No sleeper leaves a tile, so one that has kept its indices has kept its bodies. */
static void find_idle_tiles(Domain *domain, const Tiles *slept) {
    for (size_t i = 0; i < slept->count; i++) {
        Tile *tile = tiles_find(&domain->tiles, slept->at[i].key);
        if (!tile)
            continue;
        tile->idle = slept->at[i].idle && tile->first == slept->at[i].first && tile->end == slept->at[i].end;
        tile->fixed = slept->at[i].fixed;
    }
    domain_list_busy(domain);
}

bool wake_by_controls(Sleeping *sleeping, Domain *domain, const Pushes *pushes, bool events_fired,
                      const Step *step) {
    const SolverSettings *settings = &step->controls->solver;
    bool strained = cell_may_move(&domain->cell, step), forced = is_forced(step, domain->comm, pushes);
    sleeping->allowed = settings->sleep && settings->warm_start && !strained;
    sleeping->wakings = 0;
    sleeping->tolerance = tolerance_in(step, forced);
    if (sleeping->allowed && !events_fired && !pushes->expected)
        find_idle_tiles(domain, &sleeping->slept);
    sleeping->slept.count = 0;
    FOR_BUSY_BODIES (i, domain) {
        Body *body = &domain->bodies.at[i];
        bool calm = sleeping->allowed && (!scene_entry_is_named(step->scene, body->entry) ||
                                          is_left_alone((size_t)body->entry, step));
        if (body_is_fixed(body))
            body->sleep.stillness = calm ? ASLEEP : STIRRING;
        else if (!calm || events_fired || is_pushed(pushes, i))
            body->sleep = (Sleep){0};
    }
    count_sleepers(sleeping, domain);
    return !strained && !forced;
}

void note_borders(Sleeping *sleeping, const Domain *domain, const ContactTable *table,
                  const NewContact *contacts, size_t count) {
    size_t first = table->contacts.count - count;
    if (sleeper_count(sleeping) == 0)
        return;
    for (size_t i = 0; i < count; i++) {
        const NewContact *contact = &contacts[i];
        if (body_is_sleeper(&domain->bodies.at[contact->host]))
            *array_push(&sleeping->borders) =
                (Border){first + i,        contact->host,  contact->guest, contact->point.arm_a,
                         contact->impulse, contact->torque};
        else if (body_is_sleeper(&domain->bodies.at[contact->guest]))
            *array_push(&sleeping->borders) =
                (Border){first + i,        contact->guest, contact->host, contact->point.arm_b,
                         contact->impulse, contact->torque};
    }
}

/* A change of the forces on a sleeper, as Sleep has it. */
typedef struct Nudge {
    int64_t body; /* on its owner */
    int64_t parts[6];
    int64_t alarms; /* contacts that wake it whatever their impulse */
} Nudge;

typedef ARRAY(Nudge) Nudges;

static void add_nudge(Nudge *sum, const Nudge *term) {
    for (int k = 0; k < 6; k++)
        sum->parts[k] += term->parts[k];
    sum->alarms += term->alarms;
}

/* What moves at all, and comes to touch a sleeper, must be able to set it moving. */
static bool is_alarming(const Border *border, const Body *neighbour, bool bears, const Controls *controls) {
    bool bore = vec3_dot(border->impulse, border->impulse) > 0;
    return nearness_disturbs(neighbour, controls) || (bears && !bore && neighbour->sleep.stillness <= SLOW);
}

static Nudge nudge_of(const Border *border, const Body *sleeper, const ContactTable *table, double span) {
    double sign = table->contacts.at[border->contact].host == border->sleeper ? 1 : -1,
           load = coarse_value(sleeper->sleep.load) * span;
    Vec3 force = vec3_sub(table->impulses.at[border->contact], border->impulse),
         torque = vec3_add(vec3_cross(border->arm, force),
                           vec3_sub(contact_torque(table, border->contact), border->torque));
    Nudge nudge = {0};
    for (int k = 0; k < 6; k++) {
        double change = k < 3 ? vec3_component(force, k) : vec3_component(torque, k - 3) / sleeper->radius;
        if (fabs(change) < load)
            nudge.parts[k] = (int64_t)rint(sign * LOAD_PARTS * change / load);
        else
            nudge.alarms += change != 0;
    }
    return nudge;
}

static int compare_nudges(const void *a, const void *b) {
    return COMPARE(((const Nudge *)a)->body, ((const Nudge *)b)->body);
}

static void append_sums(Nudges *sums, Delivery terms) {
    Nudge *nudges = terms.records;
    qsort(nudges, terms.count, sizeof(Nudge), compare_nudges);
    for (size_t i = 0; i < terms.count; i++) {
        if (i > 0 && nudges[i].body == nudges[i - 1].body)
            add_nudge(&sums->at[sums->count - 1], &nudges[i]);
        else
            *array_push(sums) = nudges[i];
    }
    free(nudges);
}

/* The sums for the global sleepers, which every rank has. */
static void sum_global_nudges(Nudges *sums, const Domain *domain, const Nudges *terms) {
    for (size_t i = 0; i < domain->global_end; i++)
        if (body_is_sleeper(&domain->bodies.at[i]))
            *array_push(sums) = (Nudge){.body = (int64_t)i};
    for (size_t i = 0; i < terms->count; i++)
        add_nudge(
            &sums->at[count_before(&terms->at[i], sums->at, sums->count, sizeof(Nudge), compare_nudges)],
            &terms->at[i]);
    if (sums->count > 0)
        comm_sum_each(domain->comm, &sums->at->body, sums->count * sizeof(Nudge) / sizeof(int64_t));
    for (size_t i = 0; i < sums->count; i++)
        sums->at[i].body /= domain->comm->size;
}

/* One for each sleeper that this rank has. `next` is null until the bodies have moved. */
static Nudges gather_nudges(const Sleeping *sleeping, Search *search, const ContactTable *table,
                            const Step *step, const Step *next) {
    const Domain *domain = search->domain;
    Exchange exchange = EXCHANGE_OF(Nudge);
    Nudges of_globals = {0}, sums = {0};
    array_reserve(&sums, 1);
    for (size_t i = 0; i < sleeping->borders.count; i++) {
        const Border *border = &sleeping->borders.at[i];
        const Body *sleeper = &domain->bodies.at[border->sleeper],
                   *neighbour = &domain->bodies.at[border->neighbour];
        bool bears = table->contacts.at[border->contact].bears;
        Address owner = (size_t)border->sleeper < domain->owned_end
                            ? (Address){domain->comm->rank, border->sleeper}
                            : search->halo.origins[(size_t)border->sleeper - domain->owned_end];
        Nudge nudge = nudge_of(border, sleeper, table, step->span);
        nudge.body = owner.index;
        nudge.alarms += next ? bears && (load_disturbs(neighbour) ||
                                         (next->controls->loses_particles && body_leaves(next, neighbour)))
                             : is_alarming(border, neighbour, bears, step->controls);
        if (tile_is_global(sleeper->tile))
            *array_push(&of_globals) = nudge;
        else
            exchange_post(&exchange, owner.rank, &nudge);
    }
    sum_global_nudges(&sums, domain, &of_globals);
    append_sums(&sums, exchange_among(domain->comm, &exchange, &search->halo.neighbours.peers));
    array_free(&of_globals);
    return sums;
}

static bool disturbs(const Nudge *nudge, const Body *bodies, double tolerance) {
    double squares[2] = {0}, most = tolerance * LOAD_PARTS;
    for (int k = 0; k < 6; k++) {
        double parts = (double)(bodies[nudge->body].sleep.unbalanced[k] + nudge->parts[k]);
        squares[k / 3] += parts * parts;
    }
    return nudge->alarms > 0 || greater(squares[0], squares[1]) > most * most;
}

/* A load that has spread over many sleepers is small on each. So if their changes add up to more than errors
   within the tolerance would by chance, each is held to a share of it. */
static double urgent_share(const Nudges *nudges, const Domain *domain, double tolerance) {
    enum { NET, SQUARES = 3, BODIES, SUMS };
    Tally sums[SUMS] = {0};
    for (const Nudge *nudge = nudges->at; nudge < nudges->at + nudges->count; nudge++) {
        if (!is_counted_sleeper(domain, (size_t)nudge->body))
            continue;
        const Sleep *sleep = &domain->bodies.at[nudge->body].sleep;
        double load = coarse_value(sleep->load);
        for (int k = 0; k < 3; k++)
            tally_add(&sums[NET + k], load / LOAD_PARTS * (double)(sleep->unbalanced[k] + nudge->parts[k]));
        tally_add(&sums[SQUARES], load * load);
        tally_add(&sums[BODIES], 1);
    }
    comm_tally(domain->comm, sums, SUMS);
    return vec3_length(tally_vector_sum(sums + NET)) > tolerance * sqrt(tally_sum(&sums[SQUARES]))
               ? tolerance / sqrt(tally_sum(&sums[BODIES]))
               : URGENT * tolerance;
}

static void take_nudges(const Nudges *nudges, Body *bodies, double tolerance) {
    for (size_t i = 0; i < nudges->count; i++) {
        const Nudge *nudge = &nudges->at[i];
        Body *body = &bodies[nudge->body];
        if (disturbs(nudge, bodies, tolerance)) {
            wake_drowsy(body);
            body->sleep.stillness = SLOW;
            continue;
        }
        for (int k = 0; k < 6; k++)
            body->sleep.unbalanced[k] += (int32_t)nudge->parts[k];
    }
}

typedef ARRAY(Bounds) Boxes;

/* A box around the disturbed sleepers of each tile, from all ranks. */
static Boxes find_disturbances(const Nudges *nudges, const Domain *domain, double tolerance, double spread) {
    Boxes own = {0};
    TileKey tile = NO_TILE;
    for (size_t i = 0; i < nudges->count; i++) {
        const Body *body = &domain->bodies.at[nudges->at[i].body];
        if (!is_counted_sleeper(domain, (size_t)nudges->at[i].body) ||
            !disturbs(&nudges->at[i], domain->bodies.at, tolerance))
            continue;
        if (own.count == 0 || !tile_equal(body->tile, tile))
            *array_push(&own) = bounds_empty();
        tile = body->tile;
        own.at[own.count - 1] = bounds_union(own.at[own.count - 1],
                                             bounds_around(body->position, vec3_all(body->radius + spread)));
    }
    Boxes all = {.count = own.count};
    all.at = comm_gather_all(domain->comm, own.at, &all.count, sizeof(Bounds));
    array_free(&own);
    return all;
}

static void wake_within(Search *search, Machinery *machinery, Tile *run, const Bounds *box,
                        const Step *step) {
    for (int32_t i = run->first; i < run->end; i++) {
        Body *body = &search->domain->bodies.at[i];
        if (!body_is_sleeper(body) || !bounds_overlap(box, &search->swept.at[i]))
            continue;
        run->idle = false;
        wake_drowsy(body);
        move_one_freely(search->domain, &search->motions, machinery, (size_t)i, step);
    }
}

static void wake_in_boxes(Search *search, Machinery *machinery, const Boxes *boxes, const Step *step) {
    Domain *domain = search->domain;
    for (const Bounds *box = boxes->at; box < boxes->at + boxes->count; box++) {
        wake_within(search, machinery, &(Tile){.end = (int32_t)domain->global_end}, box, step);
        for (size_t t = 0; t < domain->tiles.count; t++) {
            const Reach *reach = &search->halo.neighbours.reaches.at[t];
            if (reach->sleepers && bounds_overlap(box, &reach->bounds))
                wake_within(search, machinery, &domain->tiles.at[t], box, step);
        }
    }
    domain_list_busy(domain);
}

static double spread_of(const Sleeping *sleeping, const Step *step) {
    double spread = FIRST_SPREAD * step->scene->grain_radius;
    for (int i = 0; i < sleeping->wakings; i++)
        spread *= 3;
    return sleeping->wakings < SPREADING_WAKINGS && step->rounds < SPREADING_ROUNDS ? spread : INFINITY;
}

bool wake_by_impulses(Sleeping *sleeping, Search *search, Machinery *machinery, const ContactTable *table,
                      const Step *step) {
    Domain *domain = search->domain;
    if (sleeper_count(sleeping) == 0 || table->total == 0)
        return false;
    Nudges nudges = gather_nudges(sleeping, search, table, step, NULL);
    Boxes boxes = find_disturbances(&nudges, domain, urgent_share(&nudges, domain, sleeping->tolerance),
                                    spread_of(sleeping, step));
    bool woke = boxes.count > 0;
    if (woke) {
        sleeping->wakings++;
        wake_in_boxes(search, machinery, &boxes, step);
        count_sleepers(sleeping, domain);
    } else {
        take_nudges(&nudges, domain->bodies.at, INFINITY);
    }
    for (size_t i = 0; i < sleeping->borders.count; i++) {
        Border *border = &sleeping->borders.at[i];
        border->impulse = table->impulses.at[border->contact];
        border->torque = contact_torque(table, border->contact);
    }
    free_all(nudges.at, boxes.at);
    return woke;
}

static int32_t count_fixed(const Domain *domain, const Tile *tile) {
    int32_t fixed = 0;
    for (int32_t i = tile->first; i < tile->end; i++)
        fixed += body_is_fixed(&domain->bodies.at[i]);
    return fixed;
}

/* A tile with a named body is never idle, because each step must look at what acts on that. */
static void list_slept_tiles(Tiles *slept, const Search *search, const Nudges *nudges) {
    const Domain *domain = search->domain;
    for (size_t t = 0; t < domain->tiles.count; t++) {
        Tile tile = domain->tiles.at[t];
        tile.idle = search->halo.neighbours.reaches.at[t].awake == 0 &&
                    !scene_entry_is_named(search->scene, domain->bodies.at[tile.first].entry);
        if (!tile.idle)
            continue;
        if (!domain->tiles.at[t].idle)
            tile.fixed = count_fixed(domain, &tile);
        *array_push(slept) = tile;
    }
    for (size_t i = 0; i < nudges->count; i++) {
        const Body *body = &domain->bodies.at[nudges->at[i].body];
        Tile *tile = body_sleeps(body) ? NULL : tiles_find(slept, body->tile);
        if (tile)
            tile->idle = false;
    }
}

void settle_bodies(Sleeping *sleeping, Search *search, const ContactTable *table, const Step *step,
                   const Step *next) {
    if (!sleeping->allowed)
        return;
    Nudges nudges = {0};
    if (sleeper_count(sleeping) > 0 && table->total > 0)
        nudges = gather_nudges(sleeping, search, table, step, next);
    judge_stillness(&sleeping->bearings, search->domain, sleeping->tolerance, step);
    take_nudges(&nudges, search->domain->bodies.at, sleeping->tolerance);
    list_slept_tiles(&sleeping->slept, search, &nudges);
    array_free(&nudges);
}
