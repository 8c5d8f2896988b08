#include "protocol/feeds.h"

#include <stdio.h>

#include "model/sinks.h"
#include "protocol/insertion.h"
#include "protocol/mass_feeds.h"

/* A body for which there is no room yet stays in the sink, and is tried again. */
static size_t reinsert(Domain *domain, const Indices *waiting, const SinkEntry *sink, const Step *step) {
    const Scene *scene = step->scene;
    Bodies own = {0};
    for (size_t i = 0; i < waiting->count; i++)
        if (sink_at(step, &domain->bodies.at[waiting->at[i]]) == sink)
            *array_push(&own) = domain->bodies.at[waiting->at[i]];
    size_t count = own.count;
    Body *all = comm_gather_all(domain->comm, own.at, &count, sizeof(Body));
    qsort(all, count, sizeof(Body), compare_body_ids);
    size_t placed =
        insertion_find_room(domain, step, sink->reinsert, hash_text((uint64_t)scene->seed, sink->name.text),
                            all, count < MOST_AT_ONCE ? count : MOST_AT_ONCE);
    for (size_t i = 0; i < waiting->count; i++)
        if (bsearch(&domain->bodies.at[waiting->at[i]], all, placed, sizeof(Body), compare_body_ids))
            domain->bodies.at[waiting->at[i]].tile = NO_TILE;
    for (size_t i = 0; i < placed; i++) {
        all[i].velocity = (Twist){0};
        all[i].jolt = all[i].age = 0;
        feed_body(domain, all[i]);
    }
    free_all(own.at, all);
    return placed;
}

/* Lists those that wait to be put back. */
static void remove_leavers(Domain *domain, RemovalCounts *removals, Indices *waiting, const Step *step) {
    int64_t counts[2] = {0};
    bool *leaves = list_leavers(step, domain->bodies.at, domain->owned_end);
    for (size_t i = domain->global_end; i < domain->owned_end; i++) {
        if (!leaves[i])
            continue;
        Body *body = &domain->bodies.at[i];
        const SinkEntry *sink = sink_at(step, body);
        bool wanted = step->controls->types[body->entry].removed;
        if (wanted || !sink || !sink->reinsert) {
            counts[!wanted && !sink]++;
            body->tile = NO_TILE;
        } else {
            *array_push(waiting) = (int32_t)i;
        }
    }
    free(leaves);
    comm_sum_each(domain->comm, counts, COUNT_OF(counts));
    if (counts[1] > 0 && removals->escaped == 0 && domain->comm->rank == 0)
        fprintf(stderr,
                "warning: particles have left the domain, first at time %g; they are removed, and "
                "summary.json counts them as escaped\n",
                step->time);
    removals->removed += (double)(counts[0] + counts[1]);
    removals->escaped += (double)counts[1];
}

static bool pour(Domain *domain, int32_t number, double *poured, int64_t *next_id, const Step *step,
                 Error *error) {
    const Scene *scene = step->scene;
    const ParticleEntry *entry = scene_particle_entry(scene, number);
    const PourControls *controls = &step->controls->pours[entry - scene->particles.at];
    double waiting = scene_pour_due(scene, entry, controls->stop, step->number, step->time) - *poured;
    if (waiting <= 0)
        return true;
    size_t count = (size_t)lesser(waiting, MOST_AT_ONCE);
    Body *bodies = memory_zeroed(count, sizeof(Body));
    for (size_t i = 0; i < count; i++)
        bodies[i] = draw_poured(step, (size_t)number - scene->bodies.count, (int64_t)*poured + (int64_t)i);
    size_t placed = insertion_find_room(domain, step, &entry->region,
                                        hash_text((uint64_t)scene->seed, entry->name.text), bodies, count);
    for (size_t i = 0; i < placed; i++) {
        bodies[i].id = (*next_id)++;
        feed_body(domain, bodies[i]);
    }
    free(bodies);
    *poured += (double)placed;
    if (waiting - (double)placed > LEAST_BACKLOG + RANDOM_FILL * particle_capacity(entry))
        error_set(error, TALUS_FAILED, entry->name.place,
                  "at time %g '%s' is %.0f particles behind, because its region cannot take them so fast; "
                  "lower the rate, widen the region, or give them a velocity",
                  step->time, entry->name.text, waiting - (double)placed);
    return error->status == TALUS_OK;
}

static bool pour_all(Domain *domain, const Ledger *ledger, int64_t *next_id, const Step *next, Error *error) {
    const Scene *scene = next->scene;
    for (size_t index = 0; index < scene->particles.count; index++) {
        int32_t entry = (int32_t)(scene->bodies.count + index);
        if (scene->particles.at[index].rate == 0 || next->controls->types[entry].removed)
            continue;
        if (!(scene->particles.at[index].mass_rate
                  ? feed_by_mass(domain, ledger, index, next_id, next, error)
                  : pour(domain, entry, &ledger->poured[index], next_id, next, error)))
            return false;
    }
    return true;
}

bool exchange_particles(Domain *domain, const Ledger *ledger, int64_t *next_id, const Step *next,
                        Error *error) {
    const Scene *scene = next->scene;
    Indices waiting = {0};
    domain->extents.count = 0;
    if (next->controls->loses_particles)
        remove_leavers(domain, ledger->removals, &waiting, next);
    for (size_t i = 0; i < scene->sinks.count; i++)
        if (scene->sinks.at[i].reinsert && !next->controls->sink_removed[i])
            ledger->removals->reinserted += (double)reinsert(domain, &waiting, &scene->sinks.at[i], next);
    array_free(&waiting);
    return pour_all(domain, ledger, next_id, next, error);
}
