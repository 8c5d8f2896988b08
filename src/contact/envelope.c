#include "contact/envelope.h"

#include "contact/tile_search.h"

#define MARGIN_TRAVELS 1.5 /* of the fastest body, by which any other may be knocked off its course */

static inline double margin_of(const Search *search, size_t index, double fastest_travel, const Step *step) {
    const Body *body = &search->domain->bodies.at[index];
    double turning = MARGIN_TRAVELS * search_turning_travel(search, index, step->length);
    /* A wall of the cell has no velocity, and its jolt stands for one. */
    if (body_is_fixed(body))
        return turning + step->length * body->jolt;
    double size = lesser(body->radius, step->scene->grain_radius);
    if (body_sleeps(body))
        fastest_travel = 0;
    return (SKIN + step->controls->uses.stretch) * (isinf(body->radius) ? size : body->radius) +
           lesser(MARGIN_TRAVELS * fastest_travel, WIDEST * size) + turning +
           step->controls->uses.longest_range + recoil_of(search, (int32_t)index, step);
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

bool search_pairs(Search *search, const Step *step, Error *error) {
    enum { FASTEST, DOUBTFUL, SURVEYED };
    double fastest = 0, widest = 0;
    FOR_BUSY_BODIES (i, search->domain) {
        double travel = step->length * vec3_length(search->motions.at[i].next.linear);
        fastest = greater(travel + search_turning_travel(search, i, step->length), fastest);
        widest = greater(widest_reach(search, i, travel, step), widest);
    }
    bool doubtful =
        !reach_is_searchable(bounds_around(vec3_all(0), vec3_all(widest)), step->scene->tiles.size);
    Tally survey[SURVEYED] = {[FASTEST].largest = fastest, [DOUBTFUL].largest = doubtful};
    comm_tally(search->domain->comm, survey, SURVEYED);
    search->fastest_travel = survey[FASTEST].largest;
    FOR_BUSY_BODIES (i, search->domain) {
        search_plan(search, i, step->length, margin_of(search, i, search->fastest_travel, step));
        if (doubtful && error->status == TALUS_OK)
            check_searchable(search, i, step, error);
    }
    if (survey[DOUBTFUL].largest > 0 && !comm_agree(search->domain->comm, error))
        return false;
    search_run(search, step->length);
    return true;
}
