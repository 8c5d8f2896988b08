#include "collision/orbs.h"

#include "base/wide.h"

typedef float OrbNumbers __attribute__((vector_size(sizeof(Orb)), aligned(sizeof(float)), may_alias));

/* The first orb as the second sees it, with the sums of their radii and of their margins. */
static inline void relate(Orb *relative, const Orb *first, const Orb *second) {
    const OrbNumbers signs = {-1, -1, -1, 1, -1, -1, -1, 1};
    *(OrbNumbers *)relative = *(const OrbNumbers *)first + signs * *(const OrbNumbers *)second;
}

static inline float dot(const float *a, const float *b) {
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

/* As spheres_clearance. */
static inline float clearance_of(const Orb *relative) {
    const float *apart = relative->at + ORB_CENTRE, *travel = relative->at + ORB_TRAVEL;
    float nearest = -dot(apart, travel) / dot(travel, travel);
    nearest = nearest > 0 ? nearest : 0;
    nearest = nearest < 1 ? nearest : 1;
    float x = apart[0] + nearest * travel[0], y = apart[1] + nearest * travel[1],
          z = apart[2] + nearest * travel[2];
    return sqrtf(x * x + y * y + z * z) - relative->at[ORB_RADIUS];
}

WIDE size_t orbs_keep_near(const Orb *orbs, const Couple *couples, size_t count, NearOrbs *near) {
    _Alignas(64) Orb relative[STRIP_LENGTH];
    _Alignas(64) OrbPass passes[STRIP_LENGTH];
    _Alignas(64) WholeStrip is_near;
    memset(relative, 0, sizeof relative);
    NearOrbs *kept = near;
    for (size_t first = 0; first < count; first += STRIP_LENGTH) {
        const Couple *batch = couples + first;
        size_t length = strip_count(first, count);
        for (size_t i = 0; i < length; i++)
            relate(&relative[i], &orbs[batch[i].item], &orbs[batch[i].other]);
        FOR_STRIP (i, length) {
            passes[i].clearance = clearance_of(&relative[i]);
            passes[i].travel = sqrtf(dot(relative[i].at + ORB_TRAVEL, relative[i].at + ORB_TRAVEL));
            is_near[i] = !(passes[i].clearance >= relative[i].at[ORB_MARGIN]);
        }
        /* Without a branch, since it cannot be foreseen which are kept. */
        for (size_t i = 0; i < length; i++) {
            *kept = (NearOrbs){batch[i], passes[i]};
            kept += is_near[i];
        }
    }
    return (size_t)(kept - near);
}

OrbSlab orb_slab_of(const OrbFrame *frame, Vec3 normal, double low, double high, Vec3 travel) {
    double base = vec3_dot(normal, frame->origin), rise = vec3_dot(normal, vec3_sub(travel, frame->travel)),
           slack = ORB_SLACK * fabs(rise);
    return (OrbSlab){{(float)normal.x, (float)normal.y, (float)normal.z},
                     (float)(frame->per_unit * (low - base - slack)),
                     (float)(frame->per_unit * (high - base + slack)),
                     (float)(frame->per_unit * rise)};
}

typedef struct OrbStrips {
    _Alignas(64) float at[ORB_NUMBERS][STRIP_LENGTH];
    WholeStrip is_near;
} OrbStrips;

static inline float along(const OrbStrips *orbs, int first, size_t i, const float normal[3]) {
    return normal[0] * orbs->at[first][i] + normal[1] * orbs->at[first + 1][i] +
           normal[2] * orbs->at[first + 2][i];
}

static inline void meet_slab(OrbStrips *orbs, size_t i, const OrbSlab *slab) {
    float start = along(orbs, ORB_CENTRE, i, slab->normal),
          end = start + (along(orbs, ORB_TRAVEL, i, slab->normal) - slab->rise),
          reach = orbs->at[ORB_RADIUS][i] + orbs->at[ORB_MARGIN][i];
    float low = (start < end ? start : end) - reach, high = (start < end ? end : start) + reach;
    orbs->is_near[i] |= !(low > slab->high) & !(high < slab->low);
}

WIDE size_t orbs_keep_in_slabs(const Orb *orbs, size_t count, const OrbSlab *slabs, size_t slab_count,
                               int32_t *kept) {
    if (slab_count == 0)
        return 0;
    OrbStrips strips = {0};
    size_t found = 0;
    for (size_t first = 0; first < count; first += STRIP_LENGTH) {
        size_t length = strip_count(first, count);
        for (size_t i = 0; i < length; i++)
            for (int number = 0; number < ORB_NUMBERS; number++)
                strips.at[number][i] = orbs[first + i].at[number];
        memset(strips.is_near, 0, sizeof strips.is_near);
        for (size_t k = 0; k < slab_count; k++) {
            OrbSlab slab = slabs[k];
            FOR_STRIP (i, length)
                meet_slab(&strips, i, &slab);
        }
        for (size_t i = 0; i < length; i++) {
            kept[found] = (int32_t)(first + i);
            found += (size_t)strips.is_near[i];
        }
    }
    return found;
}
