/* A particle counts where its centre is, with its own half of each contact: so the stress is that of Love and
   Weber, walls included, and is positive in compression. */
#include "measure/bins.h"

/* Every rank holds two kilobytes for each, and they all go through one reduction. */
#define MOST_BINS 65536

/* The sums over a bin. Tensors have six each. */
enum {
    COUNT,
    VOLUME,
    MASS,
    TOUCHES,
    HELD,
    HELD_TOUCHES,
    POINTS,
    SLIDING,
    BONDS,
    MOMENTUM,
    PECULIAR = MOMENTUM + 3,
    SQUARES = PECULIAR + 3,
    MOMENT = SQUARES + 6,
    FABRIC = MOMENT + 6,
    SUMS = FABRIC + 6
};

typedef struct Sampler {
    const StepView *view;
    const Bins *bins;
    Region region;
    Tally *sums;
} Sampler;

static double product_of(const int64_t counts[3]) {
    return greater((double)counts[0], 1) * greater((double)counts[1], 1) * greater((double)counts[2], 1);
}

bool bins_check(const SceneIo *io, const Node *node, const void *settings) {
    const Bins *bins = settings;
    if (!bins->region && !io->scene->domain.given)
        return refuse(io->error, node->place, "'%s' needs a 'region', because the scene has no domain",
                      bins->entry.name.text);
    return product_of(bins->counts) <= MOST_BINS ||
           refuse(io->error, node->place, "a measure has at most %d bins; use fewer", MOST_BINS);
}

static bool read_cells(const SceneIo *io, const Node *node, void *value) {
    int64_t *cells = value;
    if (node->kind != NODE_LIST || node->count != 3)
        return refuse_value(io, node, "a list of 3 counts");
    return counting_type.read(io, node->first, cells) &&
           counting_type.read(io, node->first->next, cells + 1) &&
           counting_type.read(io, node->last, cells + 2);
}

static Node *show_cells(const SceneIo *io, const void *value) {
    const int64_t *cells = value;
    return node_of_numbers(io->arena, (double[]){(double)cells[0], (double)cells[1], (double)cells[2]}, 3);
}

const ValueType cells_type = {read_cells, show_cells, {TUPLE_OF(3, &counting_type)}};

bool bins_check_upright_box(const SceneIo *io, const Node *node, const Bins *bins) {
    return !bins->region || (bins->region->type == REGION_BOX && !bins->region->orientation) ||
           refuse(io->error, node->place, "'%s' needs a box for its region, and one that is not turned",
                  bins->entry.name.text);
}

size_t bins_count(const void *settings) {
    return (size_t)product_of(((const Bins *)settings)->counts);
}

Region bins_region(const Bins *bins, const Cell *cell) {
    Bounds box = cell_box(cell);
    Vec3 size = bounds_size(box);
    if (!bins->region && cell->is_round)
        return (Region){
            .type = REGION_CYLINDER, .position = cell->centre, .radius = size.x / 2, .height = size.z};
    return bins->region ? *bins->region : (Region){.type = REGION_BOX, .min = box.low, .max = box.high};
}

Bounds bins_bounds(const Bins *bins) {
    return bins->region ? region_loose_bounds(bins->region) : bounds_everywhere();
}

int64_t bins_find(const Bins *bins, const Region *region, const Scene *scene, const Body *body) {
    if (scene_entry_is_named(scene, body->entry) ||
        (bins->region && !region_holds(bins->region, body->position)))
        return -1;
    Bounds box = region_own_bounds(region);
    Vec3 size = bounds_size(box),
         share = vec3_times(vec3_sub(region_localise(region, body->position), box.low),
                            (Vec3){1 / size.x, 1 / size.y, 1 / size.z});
    share.x = bins->along == ALONG_RADIUS ? region_radius_at(region, body->position) / region->radius
                                          : vec3_component(share, bins->along);
    int64_t bin = 0;
    for (int axis = 2; axis >= 0; axis--) {
        double slices = (double)bins->counts[axis];
        if (slices > 0)
            bin = bin * bins->counts[axis] +
                  (int64_t)clamp(vec3_component(share, axis) * slices, 0, slices - 1);
    }
    return bin;
}

/* Null for a body that is not counted. */
static Tally *sums_of(const Sampler *sampler, const Body *body) {
    int64_t bin = bins_find(sampler->bins, &sampler->region, sampler->view->step->scene, body);
    return bin >= 0 ? sampler->sums + bin * SUMS : NULL;
}

void symmetric_product(Vec3 a, Vec3 b, double tensor[6]) {
    double entries[] = {a.x * b.x,
                        a.y * b.y,
                        a.z * b.z,
                        (a.x * b.y + a.y * b.x) / 2,
                        (a.x * b.z + a.z * b.x) / 2,
                        (a.y * b.z + a.z * b.y) / 2};
    memcpy(tensor, entries, sizeof entries);
}

static void add_tensor(Tally *sums, Vec3 a, Vec3 b) {
    double tensor[6];
    symmetric_product(a, b, tensor);
    for (int i = 0; i < 6; i++)
        tally_add(&sums[i], tensor[i]);
}

static void add_particle(const StepView *view, size_t index, Tally *sums) {
    const Body *body = &view->domain->bodies.at[index];
    const Cell *cell = &view->domain->cell;
    Vec3 peculiar = vec3_sub(body->velocity.linear, cell_flow(cell, body->position, cell->state->rate));
    Coordination coordination = view->coordination[index];
    double terms[] = {[COUNT] = 1,
                      [VOLUME] = particle_fill(scene_particle_entry(view->step->scene, body->entry)) *
                                 sphere_volume(body->radius),
                      [MASS] = body->mass,
                      [TOUCHES] = coordination.all,
                      [HELD] = coordination.held > 0,
                      [HELD_TOUCHES] = coordination.held};
    for (size_t i = 0; i < COUNT_OF(terms); i++)
        tally_add(&sums[i], terms[i]);
    for (int axis = 0; axis < 3; axis++) {
        tally_add(&sums[MOMENTUM + axis], body->mass * vec3_component(body->velocity.linear, axis));
        tally_add(&sums[PECULIAR + axis], body->mass * vec3_component(peculiar, axis));
    }
    add_tensor(sums + SQUARES, vec3_scale(body->mass, peculiar), peculiar);
}

static Tally *sums_of_end(const Sampler *sampler, const Contact *contact, size_t side) {
    return sums_of(sampler, &sampler->view->domain->bodies.at[side ? contact->guest : contact->host]);
}

static void add_contact_end(const Sampler *sampler, size_t index, size_t side) {
    const ContactTable *table = sampler->view->contacts;
    const Contact *contact = &table->contacts.at[index];
    Tally *sums = contact->bears ? sums_of_end(sampler, contact, side) : NULL;
    if (!sums)
        return;
    const ContactGeometry *geometry = &table->geometry.at[index];
    add_tensor(sums + MOMENT, geometry->arm[side],
               vec3_scale((side ? 1 : -1) / sampler->view->step->span, table->impulses.at[index]));
    if (!contact->presses)
        return;
    add_tensor(sums + FABRIC, geometry->normal, geometry->normal);
    tally_add(&sums[POINTS], 1);
    tally_add(&sums[SLIDING], contact->slides);
}

static void add_bond_end(const Sampler *sampler, size_t index, size_t side) {
    const ContactTable *table = sampler->view->contacts;
    const PairHistory *bond = &table->histories.at[index];
    Tally *sums = sums_of_end(sampler, &table->contacts.at[bond->contact], side);
    if (sums && feature_is_bond(bond->feature) && bond->lifetime != HISTORY_ENDED)
        tally_add(&sums[BONDS], 0.5);
}

static void add_contacts(const Sampler *sampler) {
    FOR_LOCATED (i, sampler->view, CONTACTS_AT, bins_bounds(sampler->bins))
        for (size_t side = 0; side < 2; side++)
            add_contact_end(sampler, i, side);
    FOR_LOCATED (i, sampler->view, HISTORIES_AT, bins_bounds(sampler->bins))
        for (size_t side = 0; side < 2; side++)
            add_bond_end(sampler, i, side);
}

static double bin_volume(const Sampler *sampler, size_t bin) {
    double count = product_of(sampler->bins->counts), low = (double)bin / count,
           high = (double)(bin + 1) / count, volume = region_volume(&sampler->region);
    if (sampler->bins->along != ALONG_RADIUS)
        return volume / count;
    return volume * (sampler->region.type == REGION_SPHERE ? high * high * high - low * low * low
                                                           : high * high - low * low);
}

static double ratio(double part, double whole) {
    return whole > 0 ? part / whole : 0;
}

static void derive(const Tally *tallies, double volume, double *values) {
    double sums[SUMS], drift[6];
    for (int i = 0; i < SUMS; i++)
        sums[i] = tally_sum(&tallies[i]);
    double firsts[] = {[Q_PARTICLES] = sums[COUNT],
                       [Q_PACKING] = sums[VOLUME] / volume,
                       [Q_COORDINATION] = ratio(sums[TOUCHES], sums[COUNT]),
                       [Q_BACKBONE] = ratio(sums[HELD_TOUCHES], sums[HELD]),
                       [Q_RATTLERS] = ratio(sums[COUNT] - sums[HELD], sums[COUNT]),
                       [Q_SLIDING] = ratio(sums[SLIDING], sums[POINTS]),
                       [Q_BONDS] = sums[BONDS]};
    memcpy(values, firsts, sizeof firsts);
    Vec3 peculiar = {sums[PECULIAR], sums[PECULIAR + 1], sums[PECULIAR + 2]};
    symmetric_product(peculiar, vec3_scale(ratio(1, sums[MASS]), peculiar), drift);
    for (int i = 0; i < 6; i++) {
        values[Q_STRESS + i] = sums[MOMENT + i] / volume;
        values[Q_KINETIC + i] = (sums[SQUARES + i] - drift[i]) / volume;
        values[Q_FABRIC + i] = ratio(sums[FABRIC + i], sums[POINTS]);
    }
    values[Q_TEMPERATURE] = values[Q_PRESSURE] = 0;
    for (int axis = 0; axis < 3; axis++) {
        values[Q_VELOCITY + axis] = ratio(sums[MOMENTUM + axis], sums[MASS]);
        values[Q_TEMPERATURE] += ratio(volume * values[Q_KINETIC + axis], 3 * sums[MASS]);
        values[Q_PRESSURE] += (values[Q_STRESS + axis] + values[Q_KINETIC + axis]) / 3;
    }
}

void bins_sample(const void *settings, const StepView *view, double *values) {
    const Domain *domain = view->domain;
    size_t count = bins_count(settings);
    Sampler sampler = {view, settings, bins_region(settings, &domain->cell),
                       memory_zeroed(count * SUMS, sizeof(Tally))};
    FOR_LOCATED (i, view, PARTICLES_AT, bins_bounds(settings)) {
        Tally *sums = sums_of(&sampler, &domain->bodies.at[i]);
        if (sums)
            add_particle(view, i, sums);
    }
    add_contacts(&sampler);
    comm_tally(domain->comm, sampler.sums, count * SUMS);
    for (size_t bin = 0; bin < count; bin++)
        derive(sampler.sums + bin * SUMS, bin_volume(&sampler, bin), values + bin * QUANTITIES);
    free(sampler.sums);
}
