/* The particles of a region, in layers or shells. */
#include "measure/bins.h"

static const char *const along_names[] = {"x", "y", "z", "radius", NULL};

static bool read_along(const SceneIo *io, const Node *node, void *value) {
    return read_choice(io, node, along_names, value);
}

static Node *show_along(const SceneIo *io, const void *value) {
    return node_of_name(io->arena, along_names[*(const int *)value]);
}

static const ValueType along_type = {read_along, show_along, {WORD_OF(along_names)}};

static const Field keys[] = {
    BINS_FIELDS,
    FIELD(Bins, along, along_type, REQUIRED,
          "An axis of a box, z or the radius of a cylinder, or the radius of a sphere."),
    {"bins", &counting_type, offsetof(Bins, counts), REQUIRED, "How many layers or shells."},
    END_OF_FIELDS};

static bool check(const SceneIo *io, const Node *node, const void *settings) {
    const Bins *profile = settings;
    RegionType region = profile->region ? profile->region->type : REGION_BOX;
    bool fits = region == REGION_BOX
                    ? profile->along != ALONG_RADIUS
                    : profile->along == ALONG_RADIUS || (region == REGION_CYLINDER && profile->along == 2);
    return bins_check(io, node, settings) &&
           (fits ||
            refuse(io->error, node->place,
                   "a profile runs along an axis of a box, along z or the radius of a cylinder, or along "
                   "the radius of a sphere"));
}

static void sample(const void *settings, const StepView *view, double *values) {
    const Bins *profile = settings;
    Region region = bins_region(profile, &view->domain->cell);
    Bounds box = region_own_bounds(&region);
    bool radial = profile->along == ALONG_RADIUS;
    double low = radial ? 0 : vec3_component(box.low, profile->along),
           high = radial ? region.radius : vec3_component(box.high, profile->along);
    bins_sample(profile, view, values);
    /* From the last row back, each moves up to make room for its position. */
    for (int64_t bin = profile->counts[0] - 1; bin >= 0; bin--) {
        double *row = values + bin * (1 + QUANTITIES);
        memmove(row + 1, values + bin * QUANTITIES, QUANTITIES * sizeof(double));
        row[0] = low + (high - low) * ((double)bin + 0.5) / (double)profile->counts[0];
    }
}

const MeasureType profile_measure = {
    .keys = keys,
    .settings_size = sizeof(Bins),
    .check = check,
    .interval = 10,
    .log = "profiles.csv",
    .columns = KEYS("position", QUANTITY_NAMES),
    .rows = bins_count,
    .needs_contacts = true,
    .sample = sample,
};
