#include "dynamics/stillness.h"

#include "dynamics/separation.h"
#include "model/sinks.h"

/* A slow body moves less than this in a step, in grain radii, */
#define SLOW_DRIFT 1e-4
/* and this share of its load would stop it in one. */
#define SLOW_MOMENTUM 1e-2

/* Errors add up along a chain of contacts. A speed of more than this many is a real motion, however slow. */
#define NOISES 100
#define ROUNDING 1e-6 /* of the slow speed */

/* A speed that grows by more between two looks does not count, so a body that begins to topple stays awake.
 */
#define GROWTH 1.02

enum { STEPS_BETWEEN_LOOKS = 4 };

static double drift_limit(const Body *body, const Step *step) {
    return SLOW_DRIFT * lesser(body->radius, step->scene->grain_radius) / step->length;
}

static double slow_speed(const Body *body, double load, const Step *step) {
    return lesser(drift_limit(body, step), SLOW_MOMENTUM * load * step->span / body->mass);
}

static double rim_speed(const Body *body) {
    return isinf(body->radius) ? 0 : body->radius * vec3_length(body->velocity.angular);
}

/* Nothing brakes a sphere's spin about the line of its contacts, and that moves no surface. */
static bool may_spin(const Body *body, const Step *step) {
    return step->controls->types[body->entry].round;
}

static double speed_of(const Body *body, const Step *step) {
    return vec3_length(body->velocity.linear) + (may_spin(body, step) ? 0 : rim_speed(body));
}

static bool any_is_slow(const Search *search, const Step *step) {
    const Domain *domain = search->domain;
    bool slow = false;
    FOR_BUSY_BODIES (i, domain)
        slow = slow ||
               (!body_is_held(&domain->bodies.at[i]) &&
                vec3_length(search->motions.at[i].next.linear) <= drift_limit(&domain->bodies.at[i], step));
    return comm_any(domain->comm, slow);
}

static void note_contact(Bearing *bearings, const ContactSystem *system, size_t index, double error,
                         double tile_error) {
    const Contact *contact = &system->table->contacts.at[index];
    const Body *bodies = system->domain->bodies.at;
    double impulse = contact->bears ? vec3_length(system->table->impulses.at[index]) : 0;
    bool overlaps = contact->gap < -NOTICED_OVERLAP * contact->size;
    for (int side = 0; side < 2; side++) {
        Bearing *own = &bearings[side ? contact->guest : contact->host];
        const Body *other = &bodies[side ? contact->host : contact->guest];
        own->error = greater(error, own->error);
        if (overlaps || (contact->bears ? load_disturbs(other) : nearness_disturbs(other, system->controls)))
            own->disturbed = 1;
        if (!contact->bears)
            continue;
        own->impulse = greater(impulse, own->impulse);
        own->noise = greater(body_is_fixed(other) ? error : tile_error, own->noise);
    }
}

void take_bearings(Bearings *bearings, ContactSystem *system, Search *search, const Step *step) {
    const Domain *domain = system->domain;
    const ContactTable *table = system->table;
    bearings->taken = (step->number + 1) % STEPS_BETWEEN_LOOKS == 0 && any_is_slow(search, step);
    if (!bearings->taken)
        return;
    array_reset_zeroed(&bearings->of, domain->bodies.count);
    double *errors = contact_system_errors(system);
    for (size_t t = 0; t < domain->tiles.count; t++) {
        double tile_error = 0;
        for (size_t i = table->tile_start.at[t]; i < table->tile_start.at[t + 1]; i++)
            tile_error = greater(errors[i], tile_error);
        for (size_t i = table->tile_start.at[t]; i < table->tile_start.at[t + 1]; i++)
            note_contact(bearings->of.at, system, i, errors[i], tile_error);
    }
    free(errors);
    forest_raise(&search->halo.forest, sizeof(Bearing), bearings->of.at + domain->owned_end, bearings->of.at);
    comm_max_each(domain->comm, &bearings->of.at->impulse,
                  domain->global_end * sizeof(Bearing) / sizeof(double));
}

static void look_at(Body *body, Bearing bearing, double tolerance, const Step *step) {
    Sleep *sleep = &body->sleep, last = *sleep;
    double load = bearing.impulse / step->span, slow = slow_speed(body, load, step),
           speed = speed_of(body, step), spin = may_spin(body, step) ? rim_speed(body) : 0;
    sleep->speed = coarse_of(speed);
    sleep->spin = coarse_of(spin);
    double spin_change = fabs(coarse_value(sleep->spin) - coarse_value(last.spin)) / STEPS_BETWEEN_LOOKS,
           motion = speed + spin_change, least = ROUNDING * slow;
    if (speed > slow) {
        sleep->stillness = STIRRING;
    } else if (last.stillness == STIRRING || greater(motion, bearing.error) > slow ||
               motion > NOISES * bearing.noise + least ||
               fabs(load - coarse_value(last.load)) > tolerance * load) {
        sleep->stillness = SLOW;
        sleep->load = coarse_of(load);
    } else if (sleep->stillness < DROWSY && speed <= GROWTH * coarse_value(last.speed) + least) {
        sleep->stillness++;
    }
}

/* A waking takes another round for all that is awake. So sleep pays only where it spares most of the work. */
static bool sleep_pays(const Domain *domain) {
    int64_t surplus = domain_idle_sleepers(domain);
    FOR_BUSY_BODIES (i, domain)
        if (i >= domain_first_counted(domain) && !body_is_fixed(&domain->bodies.at[i]))
            surplus += domain->bodies.at[i].sleep.stillness >= DROWSY ? 1 : -1;
    return comm_sum(domain->comm, surplus) >= 0;
}

static void fall_asleep(Body *body, const Step *step) {
    bool spins = rim_speed(body) > slow_speed(body, coarse_value(body->sleep.load), step);
    body->velocity = (Twist){.angular = spins ? body->velocity.angular : vec3_all(0)};
    body->sleep = (Sleep){.stillness = ASLEEP, .load = body->sleep.load, .unbalanced = {0}};
}

void judge_stillness(const Bearings *bearings, Domain *domain, double tolerance, const Step *step) {
    FOR_BUSY_BODIES (i, domain) {
        Body *body = &domain->bodies.at[i];
        if (body_is_held(body))
            continue;
        if (bearings->taken)
            look_at(body, bearings->of.at[i], tolerance, step);
        else if (body->sleep.stillness != STIRRING &&
                 speed_of(body, step) > slow_speed(body, coarse_value(body->sleep.load), step))
            body->sleep.stillness = STIRRING;
    }
    if (!bearings->taken || !sleep_pays(domain))
        return;
    FOR_BUSY_BODIES (i, domain) {
        Body *body = &domain->bodies.at[i];
        if (body->sleep.stillness == DROWSY && bearings->of.at[i].disturbed == 0 &&
            !(step->controls->loses_particles && body_leaves(step, body)))
            fall_asleep(body, step);
    }
}

void wake_drowsy(Body *body) {
    body->sleep = (Sleep){.stillness = DROWSY, .load = body->sleep.load, .unbalanced = {0}};
    body->sleep.spin = coarse_of(rim_speed(body));
}
