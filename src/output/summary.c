#include "output/summary.h"

#include <inttypes.h>

#include "base/text.h"
#include "formats/csv_log.h"
#include "formats/durable.h"
#include "solver/method.h"
#include "talus/version.h"

static void put_count(FILE *out, const char *key, int64_t value) {
    fprintf(out, " \"%s\": %" PRId64 ",\n", key, value);
}

static void put_number(FILE *out, const char *key, double value) {
    fprintf(out, " \"%s\": %s,\n", key, text_of_number(value).text);
}

static void put_word(FILE *out, const char *key, const char *word) {
    fprintf(out, " \"%s\": \"%s\",\n", key, word);
}

static void put_by_rank(FILE *out, const Communicator *comm, const char *key, int64_t value) {
    size_t count = comm->rank == 0 ? (size_t)comm->size : 0;
    int64_t *values = memory_zeroed(count, sizeof(int64_t));
    MPI_Gather(&value, 1, MPI_INT64_T, values, 1, MPI_INT64_T, 0, comm->mpi);
    fprintf(out, " \"%s\": [", key);
    for (size_t rank = 0; rank < count; rank++)
        fprintf(out, "%s%" PRId64, rank ? ", " : "", values[rank]);
    fputs("],\n", out);
    free(values);
}

static void put_traffic(FILE *out, Communicator *comm, const char *key, Traffic traffic) {
    int64_t sums[] = {traffic.messages, traffic.bytes};
    comm_sum_each(comm, sums, COUNT_OF(sums));
    fprintf(out,
            " \"%s\": {\"messages\": %" PRId64 ", \"bytes\": %" PRId64 ", \"reductions\": %" PRId64
            ", \"reduced_bytes\": %" PRId64 "},\n",
            key, sums[0], sums[1], traffic.reductions, traffic.reduced_bytes);
}

/* Rank 0's, with the traffic and the memory of all. */
static void put_device(FILE *out, Communicator *comm, const Device *device) {
    put_word(out, "device", device ? device->facts.name : "cpu");
    if (!device)
        return;
    DeviceTraffic own = device->traffic;
    uint64_t commons = crew_is_led_here(&device->crew) ? device->crew.commons.size : 0;
    int64_t sums[] = {
        own.launches,    own.transfers, own.bytes_sent, own.bytes_received, (int64_t)device->heap_size,
        (int64_t)commons};
    comm_sum_each(comm, sums, COUNT_OF(sums));
    fprintf(out,
            " \"device_traffic\": {\"launches\": %" PRId64 ", \"transfers\": %" PRId64
            ", \"bytes_sent\": %" PRId64 ", \"bytes_received\": %" PRId64 "},\n",
            sums[0], sums[1], sums[2], sums[3]);
    fprintf(out, " \"device_memory_bytes\": {\"on_device\": %" PRId64 ", \"shared\": %" PRId64 "},\n",
            sums[4], sums[5]);
}

/* These are the same on any ranks, and across restarts. */
static void put_totals(FILE *out, Simulation *simulation) {
    const Progress *progress = &simulation->progress;
    int64_t particles = simulation_particles(simulation);
    const RemovalCounts *removals = simulation->ledger.removals;
    put_count(out, "steps", progress->step);
    fprintf(out, " \"time\": " TIME_FORMAT ",\n", simulation_time(simulation));
    put_count(out, "particles", particles);
    put_count(out, "inserted", particles + (int64_t)removals->removed);
    put_count(out, "removed", (int64_t)removals->removed);
    put_count(out, "escaped", (int64_t)removals->escaped);
    put_count(out, "reinserted", (int64_t)removals->reinserted);
    put_count(out, "contacts", progress->contacts);
    fprintf(out, " \"state_hash\": \"%016" PRIx64 "\",\n", simulation_hash(simulation));
    put_count(out, "unconverged_steps", progress->unconverged_steps);
    put_count(out, "outrun_steps", progress->outrun_steps);
    put_count(out, "energy_gain_steps", (int64_t)simulation->ledger.monitor->energy_gain_steps);
    put_count(out, "deep_overlap_steps", (int64_t)simulation->ledger.monitor->deep_overlap_steps);
    put_number(out, "max_overlap", progress->max_overlap);
    put_number(out, "sweeps", progress->sweeps);
    put_number(out, "overlap_sweeps", progress->overlap_sweeps);
    put_number(out, "contact_updates", progress->contact_updates);
}

static void put_job(FILE *out, Simulation *simulation, int64_t first_step) {
    Communicator *comm = simulation->comm;
    const Domain *domain = &simulation->domain;
    int64_t steps = simulation->progress.step - first_step;
    put_word(out, "solver", simulation->solving.solver.method->name);
    put_word(out, "kernel", simulation->system.kernels->name);
    put_device(out, comm, backend_device(simulation->solving.backend));
    put_count(out, "first_step", first_step);
    put_count(out, "ranks", comm->size);
    put_count(out, "iterations", simulation->solving.iterations);
    if (simulation->solving.corrections > 0)
        put_number(out, "corrections_accepted",
                   (double)simulation->solving.corrections_accepted /
                       (double)simulation->solving.corrections);
    put_count(out, "rebalances", simulation->rebalances);
    put_by_rank(out, comm, "rank_contacts", (int64_t)simulation->contacts.contacts.count);
    put_by_rank(out, comm, "rank_bodies", (int64_t)(domain->owned_end - domain->global_end));
    put_by_rank(out, comm, "rank_tiles",
                (int64_t)domain->tiles.count - (comm->rank == 0 && domain->global_end > 0));
    put_by_rank(out, comm, "rank_ghosts", steps > 0 ? simulation->ghost_steps / steps : 0);
    put_by_rank(out, comm, "peak_memory_bytes", memory_peak_bytes());
    put_traffic(out, comm, "traffic", comm->traffic);
    put_traffic(out, comm, "iteration_traffic", simulation->solving.traffic);
    put_traffic(out, comm, "separation_traffic", simulation->solving.separation_traffic);
}

static void put_seconds(FILE *out, Timers *timers) {
    timers_enter(timers, timers->stage);
    const double *seconds = timers->seconds;
    fputs(" \"stage_seconds\": {", out);
    for (int stage = 0; stage < STAGES; stage++)
        fprintf(out, "%s\"%s\": %.6f", stage ? ", " : "", stage_names[stage], seconds[stage]);
    fprintf(
        out,
        "},\n \"seconds\": {\"total\": %.6f, \"setup\": %.6f, \"collide\": %.6f, \"solve\": %.6f, "
        "\"output\": %.6f}\n",
        timers->entered - timers->start, seconds[STAGE_SETUP], seconds[STAGE_SEARCH] + seconds[STAGE_NARROW],
        seconds[STAGE_ASSEMBLE] + seconds[STAGE_ITERATE] + seconds[STAGE_SEPARATE], seconds[STAGE_OUTPUT]);
}

bool summary_write(Simulation *simulation, const RunDirectory *directory, RunState state, int64_t first_step,
                   Error *error) {
    char *text = NULL;
    size_t length = 0;
    FILE *out = open_memstream(&text, &length);
    fputs("{\n", out);
    put_word(out, "status", run_state_names[state]);
    put_word(out, "version", TALUS_VERSION);
    put_totals(out, simulation);
    put_job(out, simulation, first_step);
    put_seconds(out, &simulation->timers);
    fputs("}\n", out);
    fclose(out);
    if (simulation->comm->rank == 0)
        durable_write_text(directory->folder, directory->path[FILE_SUMMARY], text, error);
    free(text);
    return comm_agree(simulation->comm, error);
}
