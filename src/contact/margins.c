#include "contact/margins.h"

#include "contact/envelope.h"
#include "contact/tile_search.h"

#define MARGIN_TRAVELS 1.5 /* of the fastest body, by which any other may be knocked off its course */

static inline double free_margin(double radius, double fastest_travel, const Step *step) {
    return (SKIN + step->controls->uses.stretch) * radius +
           lesser(MARGIN_TRAVELS * fastest_travel, WIDEST * lesser(radius, step->scene->grain_radius)) +
           step->controls->uses.longest_range;
}

static inline double margin_of(const Search *search, size_t index, double fastest_travel, const Step *step) {
    const Body *body = &search->domain->bodies.at[index];
    double turning = MARGIN_TRAVELS * search_turning_travel(search, index, step->length);
    /* A wall of the cell has no velocity, and its jolt stands for one. */
    if (body_is_fixed(body))
        return turning + step->length * body->jolt;
    return free_margin(isinf(body->radius) ? step->scene->grain_radius : body->radius,
                       body_sleeps(body) ? 0 : fastest_travel, step) +
           turning + recoil_of(search, (int32_t)index, step);
}

static bool check_searchable(const Search *search, size_t index, const Step *step, Error *error) {
    const Scene *scene = step->scene;
    const Motion *motion = &search->motions.at[index];
    const Body *body = &search->domain->bodies.at[index];
    double speeds = vec3_length(motion->next.linear) + vec3_length(motion->next.angular);
    if (!isfinite(speeds))
        return fail(error, scene->path,
                    "the velocity of %s is no longer finite at time %g; check the scene's units",
                    scene_label(scene, body).text, step->time);
    return tile_is_global(body->tile) || reach_is_searchable(search->swept.at[index], scene->tiles.size) ||
           fail(error, scene->path,
                "%s, at a speed of %g and a spin of %g, sweeps too many tiles in one step at time %g; "
                "shorten time.step or "
                "raise tiles.size",
                scene_label(scene, body).text, vec3_length(motion->next.linear),
                vec3_length(motion->next.angular), step->time);
}

/* Half the size of its bounds, with the widest margin that it can get. Infinite if its velocity is not
 * finite. */
static inline double widest_reach(const Search *search, size_t index, double travel, const Step *step) {
    const Body *body = &search->domain->bodies.at[index];
    const Twist *next = &search->motions.at[index].next;
    if (!isfinite(twist_dot(*next, *next)))
        return INFINITY;
    return tile_is_global(body->tile) ? 0 : travel + body->radius + margin_of(search, index, INFINITY, step);
}

/* Of this rank's bodies. */
typedef struct Extremes {
    double travel, reach;
} Extremes;

/* A particle in its first round, whose margin and bounds need nothing but its radius. */
static inline bool is_simple(const Body *body, size_t named, const Step *step) {
    return (size_t)body->entry >= named && step->rounds == 0 && !body_is_held(body);
}

static Extremes find_extremes(const Search *search, const Step *step) {
    const Body *bodies = search->domain->bodies.at;
    Extremes all = {0};
    double square = 0, radius = 0, checksum = 0; /* which is finite only if every velocity is */
    FOR_BUSY_BODIES (i, search->domain) {
        const Twist *next = &search->motions.at[i].next;
        if (is_simple(&bodies[i], step->scene->bodies.count, step)) {
            double own = vec3_dot(next->linear, next->linear);
            square = greater(own, square);
            radius = greater(bodies[i].radius, radius);
            checksum += own + vec3_dot(next->angular, next->angular);
            continue;
        }
        double travel = step->length * vec3_length(next->linear);
        all.travel = greater(travel + search_turning_travel(search, i, step->length), all.travel);
        all.reach = greater(widest_reach(search, i, travel, step), all.reach);
    }
    double travel = step->length * sqrt(square),
           reach = isfinite(checksum) ? travel + radius + free_margin(radius, INFINITY, step) : INFINITY;
    return (Extremes){greater(travel, all.travel), greater(reach, all.reach)};
}

static void plan_paths(Search *search, const Step *step) {
    array_resize(&search->swept, search->motions.count);
    const Body *bodies = search->domain->bodies.at;
    FOR_BUSY_BODIES (i, search->domain) {
        const Body *body = &bodies[i];
        if (is_simple(body, step->scene->bodies.count, step))
            search->swept.at[i] =
                plan_path(&search->motions.at[i], bounds_around(body->position, vec3_all(body->radius)),
                          step->length, free_margin(body->radius, search->fastest_travel, step));
        else
            search_plan(search, i, step->length, margin_of(search, i, search->fastest_travel, step));
    }
}

bool search_pairs(Search *search, const Step *step, Error *error) {
    enum { FASTEST, DOUBTFUL, SURVEYED };
    Extremes own = find_extremes(search, step);
    bool doubtful =
        !reach_is_searchable(bounds_around(vec3_all(0), vec3_all(own.reach)), step->scene->tiles.size);
    Tally survey[SURVEYED] = {[FASTEST].largest = own.travel, [DOUBTFUL].largest = doubtful};
    comm_tally(search->domain->comm, survey, SURVEYED);
    search->fastest_travel = survey[FASTEST].largest;
    plan_paths(search, step);
    if (doubtful)
        FOR_BUSY_BODIES (i, search->domain)
            if (error->status == TALUS_OK)
                check_searchable(search, i, step, error);
    if (survey[DOUBTFUL].largest > 0 && !comm_agree(search->domain->comm, error))
        return false;
    search_run(search, step->length);
    return true;
}
