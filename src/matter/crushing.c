/* The criterion is that of Jaeger (1967), with Weibull's statistics as McDowell and Bolton (1998) have them.
   A grain splits into two halves within its own outline, as in McDowell and de Bono (2013). They begin in
   each other, and the removal of overlap parts them without giving them speed. */
#include "matter/crushing.h"

#include "base/angle.h"
#include "base/power.h"
#include "contact/elasticity.h"

/* The radius of half the volume. */
#define HALF_SCALE 0.7937005259840998

static const Crushing *crushing_of(const Body *body, const Step *step) {
    const Crushing *law = &controls_material(step->controls, body->entry)->crushing;
    return law->strength > 0 && !scene_entry_is_named(step->scene, body->entry) && !body_is_fixed(body) &&
                   HALF_SCALE * body->radius >= law->min_radius
               ? law
               : NULL;
}

/* An impact that is over within a step has a far higher peak than its mean over that step. Hertz's law gives
 * it. */
static double peak_of_impact(const StepView *view, size_t index) {
    const ContactTable *table = view->contacts;
    const Contact *contact = &table->contacts.at[index];
    double stiffness = table->elasticity.at[index].stiffness;
    if (stiffness == 0 || !contact->presses || table->elasticity.at[index].pressure_before > 0)
        return 0;
    const Body *bodies = view->domain->bodies.at;
    double speed = greater(-closing_rate_before(&table->closings.at[index]), 0),
           energy = speed * speed / (2 * bodies_mobility(&bodies[contact->host], &bodies[contact->guest]));
    return stiffness * power_of(2.5 * energy / stiffness, 0.6);
}

/* The pressing part of a pair's force. Its sign says nothing. */
static Vec3 force_of_pair(const StepView *view, size_t first, size_t end) {
    const ContactTable *table = view->contacts;
    Vec3 force = {0};
    for (size_t i = first; i < end; i++) {
        Vec3 normal = table->geometry.at[i].normal;
        force = vec3_add_scaled(force, greater(vec3_dot(table->impulses.at[i], normal) / view->step->span, 0),
                                normal);
    }
    for (size_t i = first; i < end; i++) {
        double peak = peak_of_impact(view, i);
        force = peak > vec3_length(force) ? vec3_scale(peak, table->geometry.at[i].normal) : force;
    }
    return vec3_dot(force, (Vec3){1, 0.7, 0.3}) < 0 ? vec3_negated(force) : force;
}

/* First the size of each body's largest force, and then its direction. Those that tie are blended. */
void find_largest_forces(LargestForces *forces, const StepView *view, Halo *halo) {
    const ContactTable *table = view->contacts;
    const Domain *domain = view->domain;
    double *sizes = memory_zeroed(domain->bodies.count, sizeof(double));
    Vec3 *pairs = memory_zeroed(table->contacts.count, sizeof(Vec3));
    for (size_t first = 0, end = 0; first < table->contacts.count; first = end) {
        const Contact *contact = &table->contacts.at[first];
        end = contact_pair_end(table, first);
        double size = vec3_length(pairs[first] = force_of_pair(view, first, end));
        sizes[contact->host] = greater(size, sizes[contact->host]);
        sizes[contact->guest] = greater(size, sizes[contact->guest]);
    }
    forest_raise(&halo->forest, sizeof(double), sizes + domain->owned_end, sizes);
    halo_update(halo, domain, sizes, sizeof(double));
    array_resize(forces, domain->bodies.count);
    for (size_t i = 0; i < forces->count; i++)
        forces->at[i] = vec3_all(-INFINITY);
    for (size_t end = 0; end < 2 * table->contacts.count; end++) {
        int32_t body = end % 2 ? table->contacts.at[end / 2].guest : table->contacts.at[end / 2].host;
        if (vec3_length(pairs[end / 2]) == sizes[body])
            forces->at[body] = vec3_max(pairs[end / 2], forces->at[body]);
    }
    forest_raise(&halo->forest, sizeof(Vec3), forces->at + domain->owned_end, forces->at);
    for (size_t i = 0; i < domain->owned_end; i++)
        forces->at[i] = sizes[i] > 0 && i >= domain->global_end
                            ? vec3_scale(sizes[i], vec3_direction(forces->at[i], vec3_axis(2)))
                            : vec3_all(0);
    free_all(sizes, pairs);
}

/* A grain keeps its id as one of its halves, and then draws anew. */
static Random random_of(const Body *grain, const Scene *scene) {
    return (Random){
        hash_words(hash_word(hash_word(0, (uint64_t)scene->seed), (uint64_t)grain->id), &grain->radius, 1),
        0};
}

/* The share exp(-(r / at_radius)^3 (stress / strength)^m) of the grains survives. */
static bool is_crushed(const Body *grain, const Crushing *law, double force, Random *random) {
    double size = grain->radius / law->at_radius, stress = force / (4 * grain->radius * grain->radius);
    return size * size * size * power_of(stress / law->strength, law->weibull_modulus) >
           -logarithm(1 - random_uniform(random));
}

/* How far each half's centre lies from the grain's. The crack runs along the force. */
static Vec3 offset_of_halves(const Body *grain, const Shape *shape, Vec3 force, unsigned flat,
                             Random *random) {
    Vec3 first, second, turn = angle_direction(random_uniform(random));
    vec3_tangents(vec3_direction(force, vec3_axis(2)), &first, &second);
    Vec3 across = flat ? vec3_direction(vec3_cross(free_axes(~flat), force), first)
                       : vec3_add_scaled(vec3_scale(turn.x, first), turn.y, second),
         local = quat_unrotate(grain->orientation, across);
    double width = INFINITY;
    for (int side = 0; side < 2; side++, local = vec3_negated(local))
        width = lesser(vec3_dot(local, vec3_sub(shape_support(shape, local), shape->origin)), width);
    return vec3_scale((1 - HALF_SCALE) * width * grain->radius / shape->enclosing, across);
}

static Body half_of(Body grain, Vec3 offset) {
    grain.position = vec3_add(grain.position, offset);
    grain.velocity.linear = velocity_at(&grain.velocity, offset);
    grain.radius *= HALF_SCALE;
    grain.mass /= 2;
    return grain;
}

typedef struct Crushed {
    size_t index;
    Vec3 offset;
} Crushed;

static void split(Domain *domain, Crushed crushed, int64_t new_id, Breaks *breaks) {
    Body *grain = &domain->bodies.at[crushed.index], second = half_of(*grain, vec3_negated(crushed.offset));
    *array_push(breaks) = (Break){grain->id, second.id = new_id, grain->position, BREAK_CRUSHING};
    *grain = half_of(*grain, crushed.offset);
    Body *halves[] = {grain, &second};
    for (int i = 0; i < 2; i++)
        cell_move(&domain->cell, halves[i],
                  cell_nearest(&domain->cell, vec3_sub(halves[i]->position, domain->cell.centre)));
    grain->tile = tile_at(grain->position, domain->tile_size);
    domain_add_body(domain, second, second.position);
}

bool crush_grains(const LargestForces *forces, Breaks *breaks, Domain *domain, int64_t *next_id,
                  const Step *step) {
    ARRAY(Crushed) own = {0};
    ARRAY(int64_t) own_ids = {0};
    for (size_t i = domain->global_end; i < domain->owned_end; i++) {
        const Body *grain = &domain->bodies.at[i];
        const Crushing *law = crushing_of(grain, step);
        Random random = random_of(grain, step->scene);
        if (!law || !is_crushed(grain, law, vec3_length(forces->at[i]), &random))
            continue;
        *array_push(&own) = (Crushed){i, offset_of_halves(grain, scene_shape(step->scene, grain->entry),
                                                          forces->at[i], step->scene->flat, &random)};
        *array_push(&own_ids) = grain->id;
    }
    size_t count = own.count;
    int64_t *ids = comm_gather_all(domain->comm, own_ids.at, &count, sizeof(int64_t));
    qsort(ids, count, sizeof(int64_t), compare_ids);
    if (count > 0) {
        cache_forget_bodies(&domain->cache, ids, count);
        cache_forget_bodies(&domain->loose_cache, ids, count);
        /* Whatever leant on a grain must be able to fall. */
        for (size_t i = 0; i < domain->owned_end; i++)
            domain->bodies.at[i].sleep = (Sleep){0};
    }
    for (size_t i = 0; i < own.count; i++)
        split(domain, own.at[i],
              *next_id + (int64_t)count_before(&own_ids.at[i], ids, count, sizeof(int64_t), compare_ids),
              breaks);
    *next_id += (int64_t)count;
    free_all(own.at, own_ids.at, ids);
    return count > 0;
}
