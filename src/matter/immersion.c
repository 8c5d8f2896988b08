/* A lone sphere has the drag of Schiller and Naumann (1933). Among others it has that of Wen and Yu (1966),
   which includes the push of the pressure that drives the flow through them. */
#include "matter/immersion.h"

#include "base/cube_root.h"
#include "base/power.h"
#include "matter/packing.h"

#define HINDRANCE 4.65
#define NEWTON_DRAG 0.44
#define AVERAGING_RADII 6

enum { SLIP_ITERATIONS = 4 };

/* A body, as the sphere of its own volume. */
typedef struct Swimmer {
    double mass, diameter;
    double hindrance;
} Swimmer;

static double coefficient_at(const Fluid *fluid, Swimmer swimmer, double slip) {
    double reynolds = fluid->density * slip * swimmer.diameter / fluid->viscosity;
    return 3 * PI * fluid->viscosity * swimmer.diameter * swimmer.hindrance *
           greater(1 + 0.15 * power_of(reynolds, 0.687), NEWTON_DRAG * reynolds / 24);
}

/* At the slip that it will end the step with. At the last one, a long step would overshoot and then
   undershoot for ever. The geometric mean of a guess and what it leads to converges fast, whatever the power
   of the drag. */
static double coefficient_in_flight(const Fluid *fluid, Swimmer swimmer, double slip, double free_slip,
                                    double span) {
    double coefficient = coefficient_at(fluid, swimmer, slip);
    for (int i = 0; i < SLIP_ITERATIONS; i++) {
        double led_to = free_slip / (1 + span * coefficient / swimmer.mass);
        if (fabs(led_to - slip) <= 1e-4 * slip)
            break;
        slip = slip > 0 ? sqrt(slip * led_to) : led_to;
        coefficient = coefficient_at(fluid, swimmer, slip);
    }
    return coefficient;
}

static Vec3 flow_at(const Fluid *fluid, Vec3 uniform, const Cell *cell, Vec3 point) {
    Vec3 flow = field_holds(&fluid->field, point) ? field_at(&fluid->field, point) : uniform;
    return cell->periodic ? vec3_add(flow, cell_flow(cell, point, cell->state->rate)) : flow;
}

static double volume_of(const Body *body, const Scene *scene) {
    const Shape *shape = scene_shape(scene, body->entry);
    double scale = body->radius / shape->enclosing;
    return shape->solid.volume > 0 ? shape->solid.volume * scale * scale * scale : 0;
}

void immerse_bodies(Baths *baths, Pushes *pushes, const Domain *domain, const Step *step) {
    const Scene *scene = step->scene;
    const Fluid *fluid = &scene->fluid;
    double *packings = local_packings(domain, scene,
                                      fluid->averaging_length > 0 ? fluid->averaging_length
                                                                  : AVERAGING_RADII * scene->grain_radius);
    Vec3 uniform = signals_mean(fluid->velocity, step->force_time, step->span);
    pushes->is_by_fluid_alone = !pushes->expected;
    pushes_expect_drag(pushes, domain->owned_end);
    array_reset_zeroed(baths, domain->owned_end);
    for (size_t i = 0; i < domain->owned_end; i++) {
        const Body *body = &domain->bodies.at[i];
        double volume =
            body_is_fixed(body) || step->controls->types[body->entry].removed ? 0 : volume_of(body, scene);
        Vec3 buoyancy = vec3_scale(-fluid->density * volume, step->controls->gravity);
        pushes_add(pushes, i, (Wrench){.force = buoyancy});
        if (volume == 0 || fluid->viscosity == 0)
            continue;
        Swimmer swimmer = {body->mass, cube_root(6 * volume / PI), power_of(1 - packings[i], -HINDRANCE)};
        Vec3 flow = flow_at(fluid, uniform, &domain->cell, body->position),
             slip = vec3_sub(body->velocity.linear, flow),
             fall = vec3_add_scaled(step->controls->gravity, 1 / body->mass, buoyancy);
        /* One that contacts or a guide hold will keep its slip, rather than fall freely. */
        double coefficient =
            body->jolt > 0 || step->controls->types[body->entry].locked & SLIDING_AXES
                ? coefficient_at(fluid, swimmer, vec3_length(slip))
                : coefficient_in_flight(fluid, swimmer, vec3_length(slip),
                                        vec3_length(vec3_add_scaled(slip, step->span, fall)), step->span);
        baths->at[i] = (Bath){coefficient, flow, body->velocity};
        pushes_add_drag(pushes, i, coefficient, flow);
    }
    free(packings);
}

double drag_loss(const Baths *baths, const StepView *view) {
    const Domain *domain = view->domain;
    Tally loss = {0};
    for (size_t i = domain_first_counted(domain); i < baths->count; i++) {
        const Bath *bath = &baths->at[i];
        Body spinning = domain->bodies.at[i];
        Twist next = view->search->motions.at[i].next;
        Vec3 slip = vec3_sub(next.linear, bath->flow),
             mean_slip = vec3_sub(vec3_scale(0.5, vec3_add(bath->before.linear, next.linear)), bath->flow);
        Mat3 inertia = bath->coefficient > 0
                           ? body_inertia(&spinning, &view->step->controls->types[spinning.entry])
                           : (Mat3){0};
        double turning =
            vec3_dot(mat3_times(&inertia, next.angular), vec3_add(bath->before.angular, next.angular)) / 2;
        if (bath->coefficient > 0)
            tally_add(&loss, view->step->span * bath->coefficient *
                                 (vec3_dot(slip, mean_slip) + turning / spinning.mass));
    }
    comm_tally(domain->comm, &loss, 1);
    return tally_sum(&loss);
}
