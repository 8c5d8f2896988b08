/* The particles of a region, as a whole, with the quantities of a soil laboratory. The axial direction is z,
   and stresses and strains are positive in compression. */
#include "base/angle.h"
#include "measure/bins.h"
#include <float.h>

enum {
    R_P = QUANTITIES,
    R_Q,
    R_DEVIATOR,
    R_VOID_RATIO,
    R_AXIAL_STRAIN,
    R_VOLUMETRIC_STRAIN,
    R_INERTIAL_NUMBER,
    R_UNBALANCED_FORCE
};

typedef struct RegionSettings {
    Bins bins;
    Word follow, lid;
} RegionSettings;

static bool check_body(const SceneIo *io, const RegionSettings *settings, Word name) {
    if (!measure_check_body(io, name))
        return false;
    return !name.text || settings->bins.region ||
           refuse(io->error, name.place, "only a 'region' can move with '%s'; give one", name.text);
}

static bool check(const SceneIo *io, const Node *node, const void *given) {
    const RegionSettings *settings = given;
    return bins_check(io, node, given) && check_body(io, settings, settings->follow) &&
           check_body(io, settings, settings->lid) &&
           (!settings->lid.text ||
            (settings->bins.region->type != REGION_SPHERE && !settings->bins.region->orientation) ||
            refuse(io->error, settings->lid.place,
                   "a sphere has no lid; use a box or a cylinder that is not turned"));
}

/* A region's present extent, and how it strains. */
typedef struct Specimen {
    Region region;
    Vec3 stretch; /* each edge over the unstrained one */
    double strain_rates[CELL_FREEDOMS];
} Specimen;

static void carry(Region *region, Vec3 offset) {
    region->min = vec3_add(region->min, offset);
    region->max = vec3_add(region->max, offset);
    region->position = vec3_add(region->position, offset);
}

static void close_with_lid(Specimen *specimen, const Scene *scene, const Body *lid) {
    Region *region = &specimen->region;
    Bounds was = region_bounds(region);
    double top = scene_shape(scene, lid->entry)->type == SHAPE_PLANE ? lid->position.z
                                                                     : scene_body_bounds(scene, lid).low.z;
    region->height = greater(top - was.low.z, DBL_EPSILON * bounds_size(was).z);
    region->max.z = was.low.z + region->height;
    region->position.z = was.low.z + region->height / 2;
    specimen->stretch.z = region->height / bounds_size(was).z;
    specimen->strain_rates[2] = lid->velocity.linear.z / region->height;
    specimen->strain_rates[CELL_SHEAR] =
        hypot(lid->velocity.linear.x, lid->velocity.linear.y) / region->height;
}

static Specimen specimen_of(const RegionSettings *settings, const StepView *view) {
    const Scene *scene = view->step->scene;
    const Cell *cell = &view->domain->cell;
    Specimen specimen = {.region = bins_region(&settings->bins, cell), .stretch = vec3_all(1)};
    if (cell_deforms(cell)) {
        Vec3 was = scene->domain.unstrained ? *scene->domain.unstrained
                                            : vec3_sub(scene->domain.max, scene->domain.min),
             is = cell_size(cell);
        specimen.stretch = (Vec3){is.x / was.x, is.y / was.y, is.z / was.z};
        for (int k = 0; k < CELL_FREEDOMS; k++)
            specimen.strain_rates[k] =
                cell->state->rate[k] / cell->state->length[k == CELL_SHEAR ? cell->gradient : k];
    }
    if (settings->follow.text)
        carry(&specimen.region,
              domain_share_body(view->domain, measure_body(scene, settings->follow)).position);
    if (settings->lid.text) {
        Body lid = domain_share_body(view->domain, measure_body(scene, settings->lid));
        close_with_lid(&specimen, scene, &lid);
    }
    return specimen;
}

/* The squared norm of a tensor's deviator, from its diagonal and the squares of its three other entries. */
static double deviator_squares(const double diagonal[3], double other_squares) {
    double mean = (diagonal[0] + diagonal[1] + diagonal[2]) / 3, squares = 2 * other_squares;
    for (int k = 0; k < 3; k++)
        squares += (diagonal[k] - mean) * (diagonal[k] - mean);
    return squares;
}

enum { MASS, NET_FORCE, CONTACT_FORCE, CONTACT_ENDS, SUMS };

static bool counts(const Bins *bins, const Scene *scene, const Body *body) {
    return !scene_entry_is_named(scene, body->entry) &&
           (!bins->region || region_holds(bins->region, body->position));
}

static void sum_forces(const Bins *bins, const StepView *view, double sums[SUMS]) {
    const Step *step = view->step;
    const Domain *domain = view->domain;
    const ContactTable *table = view->contacts;
    Tally tallies[SUMS] = {0};
    FOR_LOCATED (i, view, PARTICLES_AT, bins_bounds(bins)) {
        const Body *body = &domain->bodies.at[i];
        if (!counts(bins, step->scene, body))
            continue;
        Vec3 acceleration =
            vec3_add_scaled(step->controls->gravity, 1 / step->span, view->movement->jolts.at[i]);
        tally_add(&tallies[MASS], body->mass);
        tally_add(&tallies[NET_FORCE], body_is_sleeper(body) ? 0 : body->mass * vec3_length(acceleration));
    }
    FOR_LOCATED (i, view, CONTACTS_AT, bins_bounds(bins)) {
        const Contact *contact = &table->contacts.at[i];
        for (int side = 0; side < 2 && contact->bears; side++) {
            if (!counts(bins, step->scene, &domain->bodies.at[side ? contact->guest : contact->host]))
                continue;
            tally_add(&tallies[CONTACT_FORCE], vec3_length(table->impulses.at[i]) / step->span);
            tally_add(&tallies[CONTACT_ENDS], 1);
        }
    }
    comm_tally(domain->comm, tallies, SUMS);
    for (int i = 0; i < SUMS; i++)
        sums[i] = tally_sum(&tallies[i]);
}

static void derive_stress_invariants(double *values) {
    const double *stress = values + Q_STRESS;
    values[R_P] = (stress[0] + stress[1] + stress[2]) / 3;
    values[R_Q] = sqrt(1.5 * deviator_squares(stress, stress[3] * stress[3] + stress[4] * stress[4] +
                                                          stress[5] * stress[5]));
    values[R_DEVIATOR] = stress[2] - (stress[0] + stress[1]) / 2;
}

/* Ratios with nothing to divide by are 0. */
static void derive_dynamics(const Specimen *specimen, const double sums[SUMS], double *values) {
    double count = values[Q_PARTICLES], solid = values[Q_PACKING] * region_volume(&specimen->region),
           shear = specimen->strain_rates[CELL_SHEAR] / 2,
           rate = sqrt(2 * deviator_squares(specimen->strain_rates, shear * shear));
    values[R_INERTIAL_NUMBER] =
        values[R_P] > 0 ? rate * cbrt(6 * solid / (PI * count)) * sqrt(sums[MASS] / solid / values[R_P]) : 0;
    values[R_UNBALANCED_FORCE] =
        sums[CONTACT_FORCE] > 0 ? sums[NET_FORCE] / count / (sums[CONTACT_FORCE] / sums[CONTACT_ENDS]) : 0;
}

static void sample(const void *given, const StepView *view, double *values) {
    const RegionSettings *settings = given;
    Specimen specimen = specimen_of(settings, view);
    Bins bins = settings->bins;
    bins.region = bins.region ? &specimen.region : NULL;
    double sums[SUMS];
    bins_sample(&bins, view, values);
    sum_forces(&bins, view, sums);
    derive_stress_invariants(values);
    derive_dynamics(&specimen, sums, values);
    values[R_VOID_RATIO] = values[Q_PACKING] > 0 ? 1 / values[Q_PACKING] - 1 : 0;
    values[R_AXIAL_STRAIN] = 0 - log(specimen.stretch.z);
    values[R_VOLUMETRIC_STRAIN] = 0 - log(specimen.stretch.x * specimen.stretch.y * specimen.stretch.z);
}

const MeasureType region_measure = {
    .keys =
        (const Field[]){
            BINS_FIELDS,
            FIELD(RegionSettings, follow, name_type, OPTIONAL,
                  "A body that carries it: `region` is then relative to that body's position."),
            FIELD(RegionSettings, lid, name_type, OPTIONAL, "A body whose underside is the top of `region`."),
            END_OF_FIELDS},
    .settings_size = sizeof(RegionSettings),
    .check = check,
    .interval = 10,
    .log = "regions.csv",
    .columns = KEYS(QUANTITY_NAMES, "p", "q", "deviator", "void_ratio", "axial_strain", "volumetric_strain",
                    "inertial_number", "unbalanced_force"),
    .needs_contacts = true,
    .sample = sample,
};
