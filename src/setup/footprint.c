#include "setup/footprint.h"

#include <inttypes.h>
#include <sys/resource.h>
#include <unistd.h>

#include "collision/cluster.h"
#include "tiled/lean.h"

/* Fitted to measured runs; docs/speed.md has them. */
#define RANK_BYTES 48e6
#define LOOSE_BODY_BYTES 450.0
#define LEAN_BODY_BYTES 800.0 /* in a bed */
#define BEDDED_BODY_BYTES 1250.0
#define SHAPED_BODY_BYTES 5000.0 /* more, for a particle that is no sphere */
#define BEAD_BYTES 100.0         /* and for each sphere of a small clump */

/* More for a body in a bed: under restitution or compliance; for springs with a history; and so on. */
#define CLOSING_BYTES 500.0
#define SPRING_BYTES 250.0
#define RESISTANCE_BYTES 700.0
#define PULL_BYTES 250.0
#define MEASURE_BYTES 250.0

/* A small share keeps its idle arrays and a copy of the last step, up to so much on a rank. */
#define SMALL_SHARE_GROWTH 1.0
#define MOST_SMALL_SHARE_BYTES 75e6

/* With a device, for a sphere in a bed; and how many times that another shape takes. */
typedef struct SolveBytes {
    double lean, exact, shaped_times;
} SolveBytes;

#define SHARED_BYTES ((SolveBytes){260, 490, 3})
#define DEVICE_BYTES ((SolveBytes){610, 1640, 2.2})
#define DRIVER_BYTES 100e6 /* PoCL's; a vendor's driver may take more */

/* Balance needs about this many tiles on each rank. */
#define TILES_FOR_RANK 10
#define PACKING_FRACTION 0.6

/* A rank counts its bodies and lanes in 32 bits. */
#define MOST_BODIES_FOR_RANK 1e8
#define MOST_POURED 1e18 /* keeps a count within 64 bits */

/* The share of a placed entry that is still falling at the end, if a floor lies just below its region. */
static double loose_share(const Scene *scene, const ParticleEntry *entry) {
    double gravity = vec3_length(scene->initial.gravity),
           fall = gravity * scene->time.end * scene->time.end / 2;
    double height = vec3_dot(bounds_size(region_bounds(&entry->region)),
                             vec3_abs(vec3_direction(scene->initial.gravity, vec3_axis(2))));
    double solid = (double)entry->count * entry->shape.solid.volume * sizes_moment(&entry->scale, 3);
    double slack = height * (1 - solid / region_volume(&entry->region) / PACKING_FRACTION);
    return fall < slack ? 1 - fall / slack : 0;
}

static double poured_by_end(const Scene *scene, const ParticleEntry *entry) {
    return clamp(scene_pour_total(scene, entry), 0, MOST_POURED);
}

int64_t footprint_poured(const Scene *scene) {
    double poured = 0;
    for (size_t i = 0; i < scene->particles.count; i++)
        poured += poured_by_end(scene, &scene->particles.at[i]);
    return (int64_t)lesser(poured, MOST_POURED);
}

bool footprint_pours_stay(const Scene *scene) {
    for (size_t i = 0; i < scene->sinks.count; i++)
        if (!scene->sinks.at[i].reinsert)
            return false;
    return scene->events.count == 0 && (!scene->domain.given || scene->domain.periodic == SLIDING_AXES);
}

/* The bodies at the end of a run. */
typedef struct Population {
    double all, loose, shaped;
    double shaped_bytes; /* more than as many spheres */
    bool is_lean;
} Population;

/* More than a sphere. */
static double shaped_bytes(const Shape *shape) {
    size_t beads = shape_is_cluster(shape) ? clump_bead_count(shape) : 0;
    return shape->type == SHAPE_SPHERE ? 0 : SHAPED_BODY_BYTES + BEAD_BYTES * (double)beads;
}

static void add_shapes(Population *bed, const Shape *shape, double count) {
    bed->shaped += shape->type == SHAPE_SPHERE ? 0 : count;
    bed->shaped_bytes += count * shaped_bytes(shape);
}

/* Of the entries that are read, given or have poured, whose own counts are not known before the bodies are
   loaded. The cheapest stands for all, so that no run is refused for what it might need. Null if there is
   none. */
static const Shape *cheapest_uncounted(const Scene *scene) {
    const Shape *cheapest = NULL;
    for (size_t i = 0; i < scene->particles.count; i++) {
        const ParticleEntry *entry = &scene->particles.at[i];
        if ((entry->source != PARTICLES_PLACED || poured_by_end(scene, entry) > 0) &&
            (!cheapest || shaped_bytes(&entry->shape) < shaped_bytes(cheapest)))
            cheapest = &entry->shape;
    }
    return cheapest;
}

static Population population_of(const Scene *scene, int64_t bodies, bool with_pours) {
    Population bed = {.all = (double)bodies};
    double uncounted = (double)bodies;
    for (size_t i = 0; i < scene->particles.count; i++) {
        const ParticleEntry *entry = &scene->particles.at[i];
        double placed = lesser((double)entry->count, uncounted),
               poured = with_pours ? poured_by_end(scene, entry) : 0;
        uncounted -= placed;
        bed.all += poured;
        bed.loose += placed > 0 ? placed * loose_share(scene, entry) : 0;
        add_shapes(&bed, &entry->shape, placed + poured);
    }
    const Shape *others = cheapest_uncounted(scene);
    if (others)
        add_shapes(&bed, others, uncounted);
    bed.is_lean = lean_suits(scene, &scene->initial, (int64_t)lesser(bed.all, MOST_POURED));
    return bed;
}

static double bedded_bytes(const Scene *scene, bool is_lean) {
    const Uses *uses = &scene->initial.uses;
    return (is_lean ? LEAN_BODY_BYTES : BEDDED_BODY_BYTES) +
           CLOSING_BYTES * (uses->restitution || uses->compliance) + SPRING_BYTES * uses->spring_history +
           RESISTANCE_BYTES * uses->resistance + PULL_BYTES * uses->pull +
           MEASURE_BYTES * (scene->measures.count > 0);
}

static double bytes_of_ranks(const Scene *scene, Population bed, int ranks) {
    double own = bed.loose * LOOSE_BODY_BYTES + (bed.all - bed.loose) * bedded_bytes(scene, bed.is_lean);
    return RANK_BYTES * ranks + bed.shaped_bytes + own +
           lesser(SMALL_SHARE_GROWTH * own, MOST_SMALL_SHARE_BYTES * ranks);
}

/* Nearly all of these bytes belong to contacts, which a body that is still falling lacks. */
static double bytes_of_solves(const Scene *scene, Population bed, SolveBytes each) {
    double rows = scene->initial.uses.resistance ? 2 : 1, bedded = bed.all > 0 ? 1 - bed.loose / bed.all : 0;
    return (bed.is_lean ? each.lean : each.exact) * rows * bedded *
           (bed.all + (each.shaped_times - 1) * bed.shaped);
}

Footprint footprint_of(const Scene *scene, int64_t bodies, bool with_pours, int ranks) {
    Population bed = population_of(scene, bodies, with_pours);
    double own = bytes_of_ranks(scene, bed, ranks);
    if (!scene->solves_on_device)
        return (Footprint){.on_nodes = own};
    double shared = bytes_of_solves(scene, bed, SHARED_BYTES);
    return (Footprint){own + shared + DRIVER_BYTES, shared, bytes_of_solves(scene, bed, DEVICE_BYTES)};
}

int64_t footprint_useful_ranks(const Scene *scene, int64_t bodies) {
    double tile = scene->tiles.size;
    double bodies_in_tile =
        greater(PACKING_FRACTION * tile * tile * tile / sphere_volume(scene->grain_radius), 1);
    return (int64_t)greater(round((double)bodies / bodies_in_tile / TILES_FOR_RANK), 1);
}

/* 0 if it is not set. */
static double number_from_environment(const char *name) {
    const char *text = getenv(name);
    return text ? greater(strtod(text, NULL), 0) : 0;
}

/* What SLURM's --mem, --mem-per-cpu or --mem-per-gpu comes to on this node; infinite outside such a job.
   Under mpirun the count of CPUs may be that of its daemon's step, so the ranks bound it from below. */
static double granted_bytes(int ranks) {
    double cpus = greater(number_from_environment("SLURM_CPUS_ON_NODE"),
                          ranks * greater(number_from_environment("SLURM_CPUS_PER_TASK"), 1));
    double megabytes[] = {
        number_from_environment("SLURM_MEM_PER_NODE"), number_from_environment("SLURM_MEM_PER_CPU") * cpus,
        number_from_environment("SLURM_MEM_PER_GPU") * number_from_environment("SLURM_GPUS_ON_NODE")};
    double bytes = INFINITY;
    for (size_t i = 0; i < COUNT_OF(megabytes); i++)
        bytes = megabytes[i] > 0 ? lesser(bytes, 0x1p20 * megabytes[i]) : bytes;
    return bytes;
}

bool footprint_is_in_job(Communicator *comm) {
    return comm_any(comm, getenv("SLURM_JOB_ID") || isfinite(granted_bytes(1)));
}

/* The lesser of the machine's memory, and of what ulimit allows the ranks on this node. */
static double node_bytes(int ranks) {
    double bytes = (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE);
    struct rlimit limit;
    if (getrlimit(RLIMIT_AS, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY)
        bytes = lesser(bytes, (double)limit.rlim_cur * ranks);
    return bytes;
}

bool footprint_check(const Scene *scene, Communicator *comm, int64_t bodies, bool with_pours, Error *error) {
    MPI_Comm node = MPI_COMM_NULL;
    int neighbours = 0;
    MPI_Comm_split_type(comm->mpi, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
    MPI_Comm_size(node, &neighbours);
    MPI_Comm_free(&node);
    double needed = footprint_of(scene, bodies, with_pours, comm->size).on_nodes * neighbours / comm->size,
           present = node_bytes(neighbours), granted = granted_bytes(neighbours);
    int64_t poured = with_pours ? footprint_poured(scene) : 0;
    bodies += poured;
    Place place = scene->particles.count > 0 ? scene->particles.at[0].name.place : (Place){scene->path, 0};
    if (needed > lesser(present, granted))
        (void)refuse(error, place,
                     "%" PRId64 " bodies%s need about %.3g GB of memory on a node %s %.3g GB; use more %s or "
                     "fewer bodies",
                     bodies, poured > 0 ? ", with those poured by time.end," : "", needed / 1e9,
                     granted < present ? "where SLURM grants" : "that has", lesser(present, granted) / 1e9,
                     granted < present ? "memory, more nodes" : "nodes");
    if ((double)bodies > MOST_BODIES_FOR_RANK * comm->size)
        (void)refuse(error, place, "a rank holds at most %g bodies; use more ranks", MOST_BODIES_FOR_RANK);
    return comm_agree(comm, error);
}
