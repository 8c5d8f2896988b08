/* Single precision must never lose a pair, whatever the unit of length, and wherever the bed lies and moves.
 */
#include "check.h"
#include "collision/orbs.h"
#include "draw.h"

enum { BALLS = 90, COUPLES = BALLS * (BALLS - 1) / 2, THIRDS = 200 };

/* Of the bed's width. */
#define TIGHT 2e-5

typedef struct Bed {
    OrbFrame frame;
    double width;
    Vec3 position[BALLS], travel[BALLS];
    double radius[BALLS], margin[BALLS];
    Orb orbs[BALLS];
} Bed;

/* `far` is in widths, for both its place and its travel. Every third ball travels with the first. */
static void fill_bed(Bed *bed, Random *random, double width, double far) {
    Vec3 place = draw_vector(random, far * width), drift = draw_vector(random, far * width);
    bed->width = width;
    for (int i = 0; i < BALLS; i++) {
        bed->position[i] = vec3_add(place, draw_vector(random, width / 2));
        bed->travel[i] =
            i % 3 == 0 ? drift
                       : vec3_add(drift, draw_vector(random, width * pow(1e-6, random_uniform(random))));
        bed->radius[i] = 0.2 * width * pow(0.01, random_uniform(random));
        bed->margin[i] = 0.5 * bed->radius[i] * random_uniform(random);
    }
    bed->frame = (OrbFrame){bed->position[0], bed->travel[0], 1 / width};
    for (int i = 0; i < BALLS; i++)
        bed->orbs[i] = orb_of(&bed->frame, bed->position[i], bed->travel[i], bed->radius[i], bed->margin[i]);
}

/* By a search, since the distance is convex in time. */
static double least_gap(const Bed *bed, Couple couple) {
    Vec3 apart = vec3_sub(bed->position[couple.item], bed->position[couple.other]),
         travel = vec3_sub(bed->travel[couple.item], bed->travel[couple.other]);
    double early = 0, late = 1;
    for (int i = 0; i < THIRDS; i++) {
        double first = early + (late - early) / 3, second = late - (late - early) / 3;
        if (vec3_length(vec3_add_scaled(apart, first, travel)) <
            vec3_length(vec3_add_scaled(apart, second, travel)))
            late = second;
        else
            early = first;
    }
    return vec3_length(vec3_add_scaled(apart, early, travel)) - bed->radius[couple.item] -
           bed->radius[couple.other];
}

static void near_orbs_are_all_kept_with_a_tight_lower_bound(const Bed *bed) {
    static Couple couples[COUPLES];
    static NearOrbs near[COUPLES];
    size_t count = 0;
    for (int32_t item = 0; item < BALLS; item++)
        for (int32_t other = 0; other < item; other++)
            couples[count++] = (Couple){item, other};
    size_t kept = orbs_keep_near(bed->orbs, couples, count, near), next = 0;
    for (const Couple *couple = couples; couple < couples + count; couple++) {
        double gap = least_gap(bed, *couple),
               margins = bed->margin[couple->item] + bed->margin[couple->other];
        if (next == kept || memcmp(&near[next].couple, couple, sizeof *couple) != 0) {
            CHECK(gap >= margins);
            continue;
        }
        OrbPass pass = near[next++].pass;
        CHECK(gap < margins + TIGHT * bed->width);
        CHECK(pass.clearance <= gap / bed->width);
        CHECK_NEAR(pass.clearance, gap / bed->width, TIGHT);
        CHECK_NEAR(pass.travel,
                   vec3_length(vec3_sub(bed->travel[couple->item], bed->travel[couple->other])) / bed->width,
                   TIGHT);
    }
    CHECK(next == kept && kept > 0 && kept < count);
}

/* It lies through the second ball, and travels with it. A plane is one of infinite thickness. */
static void orbs_in_a_slab_are_all_kept(const Bed *bed, Vec3 normal, double thickness) {
    double top = vec3_dot(normal, bed->position[1]);
    OrbSlab slab = orb_slab_of(&bed->frame, normal, top - thickness, top, bed->travel[1]);
    int32_t kept[BALLS];
    size_t count = orbs_keep_in_slabs(bed->orbs, BALLS, &slab, 1, kept), next = 0;
    for (int32_t i = 0; i < BALLS; i++) {
        double start = vec3_dot(normal, vec3_sub(bed->position[i], bed->position[1])),
               end = start + vec3_dot(normal, vec3_sub(bed->travel[i], bed->travel[1])),
               gap = greater(lesser(start, end), -thickness - greater(start, end)) - bed->radius[i] -
                     bed->margin[i];
        bool is_kept = next < count && kept[next] == i;
        CHECK(is_kept ? gap < TIGHT * bed->width : gap > 0);
        next += is_kept;
    }
    CHECK(next == count && count > 0);
}

int main(void) {
    static const double widths[] = {1e-30, 0.02, 1e30}, distances[] = {0, 1e6};
    Random random = {1, 0};
    static Bed bed;
    for (size_t w = 0; w < COUNT_OF(widths); w++) {
        for (size_t d = 0; d < COUNT_OF(distances); d++) {
            fill_bed(&bed, &random, widths[w], distances[d]);
            near_orbs_are_all_kept_with_a_tight_lower_bound(&bed);
            Vec3 normal = vec3_direction(draw_vector(&random, 1), vec3_axis(2));
            orbs_in_a_slab_are_all_kept(&bed, normal, 0.01 * widths[w]);
            orbs_in_a_slab_are_all_kept(&bed, normal, INFINITY);
        }
    }
    return check_status();
}
