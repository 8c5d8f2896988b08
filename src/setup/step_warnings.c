/* Estimates, from the scene alone, how far grains will pass each other in a step. It errs on the slow side,
   so that a warning is worth heeding. */
#include "setup/warnings.h"
#include "stepping/limits.h"

#define PACKING_FRACTION 0.6

/* In radii. Overlaps begin to grow at one; at this many, grains jump past each other. */
#define LONGEST_TRAVEL 2

/* What an entry of `particles` is at the start. Heights are against gravity. */
typedef struct Heap {
    double bottom, top, speed, radius;
    double slack; /* how far its top sinks as it packs */
} Heap;

typedef struct Fastest {
    double speed, radius; /* the radius is that of the grains that it meets */
    Word name;
    const char *cause;
} Fastest;

static Vec3 upward(const Scene *scene) {
    return vec3_direction(vec3_negated(scene->initial.gravity), vec3_axis(2));
}

static double half_height(const Scene *scene, Bounds box) {
    return vec3_dot(bounds_size(box), vec3_abs(upward(scene))) / 2;
}

static Heap placed_heap(const Scene *scene, const ParticleEntry *entry) {
    Bounds box = region_bounds(&entry->region);
    double middle = vec3_dot(bounds_centre(box), upward(scene)), half = half_height(scene, box);
    double filled = (double)entry->count / particle_capacity(entry) / PACKING_FRACTION;
    return (Heap){middle - half, middle + half,
                  vec3_length(scene->initial.pours[entry - scene->particles.at].velocity),
                  entry->shape.enclosing * sizes_moment(&entry->scale, 1), 2 * half * greater(1 - filled, 0)};
}

/* Particles that are read may be a bed at rest, so they have no slack. */
static Heap read_heap(const Scene *scene, const Domain *domain, int32_t entry) {
    enum { DEPTH, TOP, SPEED, EXTREMES };
    double extremes[EXTREMES] = {-INFINITY, -INFINITY, 0};
    Tally radii = {0};
    int64_t count = 0;
    for (size_t i = domain->global_end; i < domain->owned_end; i++) {
        const Body *body = &domain->bodies.at[i];
        if (body->entry != entry)
            continue;
        double height = vec3_dot(body->position, upward(scene));
        extremes[DEPTH] = greater(body->radius - height, extremes[DEPTH]);
        extremes[TOP] = greater(body->radius + height, extremes[TOP]);
        extremes[SPEED] = greater(vec3_length(body->velocity.linear), extremes[SPEED]);
        tally_add(&radii, body->radius);
        count++;
    }
    comm_max_each(domain->comm, extremes, EXTREMES);
    comm_tally(domain->comm, &radii, 1);
    count = comm_sum(domain->comm, count);
    return (Heap){-extremes[DEPTH], extremes[TOP], extremes[SPEED],
                  count > 0 ? tally_sum(&radii) / (double)count : INFINITY, 0};
}

/* The height at which a named body would stop what falls from `height`. One that reaches above that may be a
   container, whose floor is its bottom. */
static double landing_on(const Scene *scene, size_t entry, double height) {
    Body body = scene_named_body(scene, entry);
    const Shape *shape = scene_shape(scene, body.entry);
    if (shape->type == SHAPE_PLANE) {
        Vec3 normal = quat_rotate(body.orientation, vec3_direction(shape->normal, vec3_axis(2)));
        return vec3_dot(normal, upward(scene)) > 0.5 ? vec3_dot(body.position, upward(scene)) : -INFINITY;
    }
    Bounds box = scene_body_bounds(scene, &body);
    double middle = vec3_dot(bounds_centre(box), upward(scene)), half = half_height(scene, box);
    return middle + half <= height ? middle + half : middle - half <= height ? middle - half : -INFINITY;
}

/* 0 if there is nothing below it, because grains that fall together do not pass each other. */
static double drop_of(const Scene *scene, const Heap *heaps, size_t index) {
    const Heap *heap = &heaps[index];
    double landing = -INFINITY;
    for (size_t i = 0; i < scene->bodies.count; i++)
        landing = greater(landing_on(scene, i, heap->bottom + heap->radius), landing);
    for (size_t i = 0; i < scene->particles.count; i++)
        if (heaps[i].bottom < heap->bottom && isfinite(landing))
            landing = greater(heaps[i].top - heaps[i].slack, landing);
    return isfinite(landing) ? greater(heap->bottom - landing, 0) + heap->slack : 0;
}

static void consider(Fastest *fastest, Fastest other) {
    if (other.speed / other.radius > fastest->speed / fastest->radius)
        *fastest = other;
}

static void consider_particles(const Scene *scene, const Domain *domain, Fastest *fastest) {
    Heap *heaps = memory_zeroed(scene->particles.count, sizeof(Heap));
    for (size_t i = 0; i < scene->particles.count; i++)
        heaps[i] = scene->particles.at[i].source == PARTICLES_PLACED
                       ? placed_heap(scene, &scene->particles.at[i])
                       : read_heap(scene, domain, (int32_t)(scene->bodies.count + i));
    double gravity = vec3_length(scene->initial.gravity);
    for (size_t i = 0; i < scene->particles.count; i++) {
        double gained = lesser(sqrt(2 * gravity * drop_of(scene, heaps, i)), gravity * scene->time.end);
        consider(fastest,
                 (Fastest){hypot(heaps[i].speed, gained), heaps[i].radius, scene->particles.at[i].name,
                           gained > heaps[i].speed ? "lands" : "starts"});
    }
    free(heaps);
}

static double signal_peak(const Signal *signal) {
    return signals_peak(signal, 1, 0, INFINITY);
}

static double largest_peak(const Signal *signals) {
    return signals
               ? greater(signal_peak(signals), greater(signal_peak(signals + 1), signal_peak(signals + 2)))
               : 0;
}

static void consider_machines(const Scene *scene, Fastest *fastest) {
    for (size_t i = 0; i < scene->bodies.count; i++) {
        const BodyEntry *body = &scene->bodies.at[i];
        Vec3 size = bounds_size(body->shape.bounds);
        double lever = body->shape.type == SHAPE_PLANE ? 0 : -vec3_largest(vec3_negated(size)) / 2;
        consider(fastest,
                 (Fastest){vec3_length(body->velocity.linear), scene->grain_radius, body->name, "starts"});
        consider(fastest, (Fastest){greater(largest_peak(scene->initial.bodies[i].drive.linear),
                                            lever * largest_peak(scene->initial.bodies[i].drive.angular)),
                                    scene->grain_radius, body->name, "is driven"});
    }
    for (size_t i = 0; i < scene->joints.count; i++) {
        const JointEntry *joint = &scene->joints.at[i];
        double lever = coordinate_is_angle(joint_main_coordinate(joint->type)) ? joint->size : 1;
        const Signal *speed = scene->initial.joints[i].main.motor.speed;
        if (speed)
            consider(fastest, (Fastest){lever * signal_peak(speed), scene->grain_radius, joint->name,
                                        "drives its bodies"});
    }
}

void warn_of_long_step(const Scene *scene, const Domain *domain) {
    if (scene->particles.count == 0 || scene_has_auto_step(scene))
        return;
    double wet = limit_by_bridges(scene, &scene->initial);
    if (scene->time.step > 2 * wet && domain->comm->rank == 0)
        fprintf(stderr,
                "warning: liquid bridges move these grains far in a step, so a bed of them will creep and "
                "grow too strong; shorten time.step to %.1g or less\n",
                wet);
    Fastest fastest = {.radius = 1};
    consider_particles(scene, domain, &fastest);
    consider_machines(scene, &fastest);
    double travel = scene->time.step * fastest.speed / fastest.radius;
    if (travel > LONGEST_TRAVEL && domain->comm->rank == 0)
        fprintf(
            stderr,
            "warning: '%s' %s at a speed of about %.2g, which is %.2g grain radii in a step, so grains will "
            "overlap; shorten time.step to %.1g or less\n",
            fastest.name.text, fastest.cause, fastest.speed, travel, scene->time.step / travel);
}
