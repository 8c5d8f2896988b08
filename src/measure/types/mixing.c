/* The index of Lacey (1954), for one entry's share of the solid in the cells of a box. Cells count by their
 * solid. */
#include "measure/bins.h"

typedef struct Mixing {
    Bins bins;
    Word of;
} Mixing;

static const Field keys[] = {
    BINS_FIELDS, CELLS_FIELD("How many samples along x, y and z. Each should hold ten particles or more."),
    FIELD(Mixing, of, name_type, REQUIRED, "The entry of `particles` that is mixed into the others."),
    END_OF_FIELDS};

static bool check(const SceneIo *io, const Node *node, const void *settings) {
    return check_particles_named(io, ((const Mixing *)settings)->of) && bins_check(io, node, settings);
}

enum { SOLID, OWN, SQUARES, SUMS };

static Tally *sum_cells(const Mixing *mixing, const StepView *view) {
    const Scene *scene = view->step->scene;
    const Domain *domain = view->domain;
    Region region = bins_region(&mixing->bins, &domain->cell);
    EntryRange own = scene_particles_called(scene, mixing->of.text);
    Tally *sums = memory_zeroed(bins_count(mixing) * SUMS, sizeof(Tally));
    FOR_LOCATED (i, view, PARTICLES_AT, bins_bounds(&mixing->bins)) {
        const Body *body = &domain->bodies.at[i];
        int64_t cell = bins_find(&mixing->bins, &region, scene, body);
        if (cell < 0 || body_is_fixed(body))
            continue;
        double volume = particle_fill(scene_particle_entry(scene, body->entry)) * sphere_volume(body->radius);
        tally_add_each(sums + cell * SUMS,
                       (double[]){volume, range_has(own, body->entry) * volume, volume * volume}, SUMS);
    }
    comm_tally(domain->comm, sums, bins_count(mixing) * SUMS);
    return sums;
}

/* A random mixture's variance is that of a segregated one, over the number of particles in a sample. */
static void sample(const void *settings, const StepView *view, double *values) {
    Tally *sums = sum_cells(settings, view);
    double solid = 0, own = 0, squares = 0, chance = 0;
    for (const Tally *cell = sums; cell < sums + bins_count(settings) * SUMS; cell += SUMS) {
        double volume = tally_sum(&cell[SOLID]), part = tally_sum(&cell[OWN]);
        solid += volume;
        own += part;
        squares += volume > 0 ? part * part / volume : 0;
        chance += volume > 0 ? tally_sum(&cell[SQUARES]) / volume : 0;
    }
    free(sums);
    double share = solid > 0 ? own / solid : 0,
           variance = solid > 0 ? greater(squares / solid - share * share, 0) : 0,
           segregated = share * (1 - share), span = segregated > 0 ? segregated * (1 - chance / solid) : 0;
    memcpy(values, (double[]){share, variance, span > 0 ? (segregated - variance) / span : 0},
           3 * sizeof(double));
}

const MeasureType mixing_measure = {
    .keys = keys,
    .settings_size = sizeof(Mixing),
    .check = check,
    .interval = 10,
    .log = "mixing.csv",
    .columns = KEYS("share", "variance", "index"),
    .sample = sample,
};
