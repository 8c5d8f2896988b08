/* The bonded particles of Potyondy and Cundall (2004). A bond is a weld, which is rigid or a beam between the
   two centres. Each body carries its own copy of the bond's frame, and how the two copies differ is the
   bond's deformation. So no error of a solve is kept for good. */
#include "collision/curvature.h"
#include "contact/laws/law.h"

enum { TENSILE, SHEAR, FRICTION, RADIUS, MODULUS, POISSON_RATIO };

/* Its history. The body with the lower id comes first. The section's area is above 0, which shows whether the
   signs have changed; or it is 0, for a bond that has broken in this step. */
enum {
    ANCHOR_FEATURE = CEMENT_FEATURE + 1,
    FRAME_FEATURE = ANCHOR_FEATURE + 2,
    SPIN_FEATURE = FRAME_FEATURE + 2
};

/* The load that it came into the step with, for the later rounds. */
enum { FORCE_FEATURE = SPIN_FEATURE + 1, MOMENT_FEATURE };

/* In radii: how far a rigid bond may be out of shape, and the most for an elastic one. */
#define RIGID_STRETCH 0.05
#define MOST_STRETCH 1.0

/* An error is deformation that the load does not explain. One that is below this share of the true
   deformation is load that the solves have yet to find, and a step makes up this share of it. A larger one is
   left to the shift: a slender body's bending takes the solves many steps to follow, and speeds that undid it
   would swing ever wider. */
#define SMALL_ERROR 0.3

/* Of its load, the share that the solver's tolerance applies to. An elastic bond asks for errors that are
   small beside its deformation, as far as that can be afforded. */
#define RIGID_WEIGHT 0.1
#define LEAST_WEIGHT 1e-3
#define WEIGHT_IN_DEFORMATIONS 50

/* In steps. A bond that the step can follow is hardly damped. */
#define LEAST_LAG 0.05

/* Of the pair's squared size: a smaller face is an edge or a corner. */
#define LEAST_FACE 1e-4

/* Timoshenko's, for a round bar. */
#define SHEAR_COEFFICIENT 0.9

static const LawKey keys[] = {
    {"tensile_strength", mix_least, .meaning = "The stress of pulling and bending that breaks a bond."},
    {"shear_strength", mix_least, .meaning = "The stress of shearing and twisting that does."},
    {"friction", mix_least, "`0`", .meaning = "Adds this share of a compressive stress to `shear_strength`."},
    {"radius", mix_least, "`1`", "Of a bond, as a share of the smaller body's. Faces have their own area.",
     RANGE_POSITIVE, .unless_given = 1},
    {"youngs_modulus", mix_in_series, "rigid", .meaning = "Makes a bond a beam between the two centres."},
    {"poisson_ratio", mix_mean, "`0.25`", "Of that beam.", .range = RANGE_POISSON, .unless_given = 0.25}};

static bool declare(const double *own, Laws *laws) {
    if (own[TENSILE] + own[SHEAR] == 0)
        return false;
    double strain = own[MODULUS] > 0 ? own[TENSILE] / own[MODULUS] : 0;
    laws->welds = laws->bonds = true;
    laws->stretch = greater(lesser(RIGID_STRETCH + 2.5 * strain, MOST_STRETCH), laws->stretch);
    return true;
}

static double reach(const double *own, const Laws *laws, double size) {
    (void)own;
    return law_range(laws->bond_range, size);
}

/* In each body's own frame. The normal points to the first. */
typedef struct Bond {
    CrossSection section;
    Vec3 anchor[2], frame[2];
    Vec3 spin; /* of both, in the last step and in the world frame */
} Bond;

static bool host_is_first(const PairPoints *pair) {
    return pair->host.body->id < id_without_alias(pair->guest.body->id);
}

static const Body *body_of(const PairPoints *pair, int side) {
    return (side == 0) == host_is_first(pair) ? pair->host.body : pair->guest.body;
}

static void remember(const PairPoints *pair, const Bond *bond) {
    const CrossSection *section = &bond->section;
    pair_remember(
        pair, CEMENT_FEATURE,
        (Vec3){section->area, section->half[0], section->has_corners ? -section->half[1] : section->half[1]},
        HISTORY_ALONE);
    pair_remember(pair, SPIN_FEATURE, bond->spin, HISTORY_ALONE);
    for (int side = 0; side < 2; side++) {
        pair_remember(pair, ANCHOR_FEATURE + side, bond->anchor[side], HISTORY_ALONE);
        pair_remember(pair, FRAME_FEATURE + side, bond->frame[side], HISTORY_ALONE);
    }
}

static bool recall(const PairPoints *pair, Vec3 marker, Bond *bond) {
    double sign = copysign(1, marker.x);
    bond->section = (CrossSection){fabs(marker.x), {fabs(marker.y), fabs(marker.z)}, sign * marker.z < 0};
    const Vec3 *spin = cached_history(pair->cached, SPIN_FEATURE);
    bond->spin = spin ? vec3_scale(sign, *spin) : vec3_all(0);
    for (int side = 0; side < 2; side++) {
        const Vec3 *anchor = cached_history(pair->cached, ANCHOR_FEATURE + side),
                   *frame = cached_history(pair->cached, FRAME_FEATURE + side);
        if (!anchor || !frame)
            return false;
        bond->anchor[side] = vec3_scale(sign, *anchor);
        bond->frame[side] = vec3_scale(sign, *frame);
    }
    return true;
}

static Vec3 middle_of(const PairPoints *pair, const ContactPoint *point) {
    return vec3_add_scaled(vec3_add(pair->host.body->position, point->arm_a), -point->gap / 2, point->normal);
}

/* Its area is 0 unless two flat faces meet at the nearest point. */
static PlacedSection face_at(const PairPoints *pair, const NewContact *nearest, Vec3 normal, double range) {
    if (pair->count < 3 || pair->host.shape->type == SHAPE_SPHERE ||
        pair->guest.shape->type == SHAPE_SPHERE ||
        effective_radius(pair->host, pair->guest, &nearest->point) != pair->size)
        return (PlacedSection){0};
    ARRAY(Vec3) points = {0};
    *array_push(&points) = middle_of(pair, &nearest->point);
    for (const NewContact *contact = pair->at; contact < pair->at + pair->count; contact++)
        if (contact != nearest && contact->point.gap <= range && share_patch(contact, nearest))
            *array_push(&points) = middle_of(pair, &contact->point);
    PlacedSection face = section_of_points(points.at, points.count, normal);
    array_free(&points);
    return face;
}

static bool make(const PairPoints *pair, Bond *bond) {
    if (pair->count == 0 || !pair->step->controls->bonding)
        return false;
    const NewContact *nearest = nearest_contact(pair);
    double range = law_range(pair->laws->bond_range, pair->size);
    if (nearest->point.gap > range)
        return false;
    Vec3 normal = vec3_scale(host_is_first(pair) ? 1 : -1, nearest->point.normal);
    PlacedSection place = face_at(pair, nearest, normal, range);
    if (place.section.area < LEAST_FACE * pair->size * pair->size)
        place = section_of_disc(middle_of(pair, &nearest->point), normal, pair->own[RADIUS] * pair->size);
    *bond = (Bond){.section = place.section};
    for (int side = 0; side < 2; side++) {
        Pose pose = body_pose(body_of(pair, side));
        bond->anchor[side] = pose_localise(pose, place.pose.position);
        bond->frame[side] =
            quat_packed(quat_multiply(quat_inverse(pose.orientation), place.pose.orientation));
    }
    return true;
}

/* How far the host has moved and turned on the guest, in the world frame; and the frame halfway between. */
static Twist deformation_of(const PairPoints *pair, const Bond *bond, Pose *middle) {
    int own = host_is_first(pair) ? 0 : 1;
    Pose host = pose_within(body_pose(pair->host.body),
                            (Pose){bond->anchor[own], quat_unpacked(bond->frame[own])}),
         guest = pose_within(body_pose(pair->guest.body),
                             (Pose){bond->anchor[1 - own], quat_unpacked(bond->frame[1 - own])});
    Vec3 apart = cell_nearest_offset(pair->cell, vec3_sub(host.position, guest.position));
    Quat turn = quat_multiply(host.orientation, quat_inverse(guest.orientation));
    Vec3 angle = vec3_scale(copysign(2, turn.w), (Vec3){turn.x, turn.y, turn.z});
    Quat halfway = quat_multiply(quat_from_turn(vec3_scale(0.5, angle)), guest.orientation);
    *middle = (Pose){vec3_add_scaled(host.position, -0.5, apart),
                     own == 0 ? halfway : quat_multiply(halfway, (Quat){0, 1, 0, 0})};
    return (Twist){apart, angle};
}

/* A wall has no centre to speak of, so the beam ends at its face. */
static double beam_length(const PairPoints *pair, const ContactPoint *point) {
    double lengths[] = {fabs(vec3_dot(point->arm_a, point->normal)),
                        fabs(vec3_dot(point->arm_b, point->normal))};
    const Collider sides[] = {pair->host, pair->guest};
    for (int side = 0; side < 2; side++)
        if (body_is_fixed(sides[side].body))
            lengths[side] = sides[side].shape->type == SHAPE_SPHERE ? lesser(lengths[0], lengths[1]) : 0;
    return greater(lengths[0] + lengths[1], DEFAULT_RANGE * pair->size);
}

/* Under a load at its middle, where the six freedoms of a beam do not couple. */
static Twist beam_give(const double *own, const CrossSection *section, double length) {
    if (own[MODULUS] == 0)
        return (Twist){0};
    double axial = length / own[MODULUS], shearing = 2 * (1 + own[POISSON_RATIO]) * axial,
           xx = section_moment(section, 0), yy = section_moment(section, 1),
           sliding = shearing / (SHEAR_COEFFICIENT * section->area), swaying = axial * length * length / 12;
    return (Twist){{sliding + swaying / xx, sliding + swaying / yy, axial / section->area},
                   {axial / yy, axial / xx, shearing * (xx + yy) / (4 * xx * yy)}};
}

/* On the host, as the last step ended. A new bond has none, whatever its bodies' contacts bore. */
static Twist last_load(const PairPoints *pair, const Bond *bond, bool is_new) {
    const Vec3 *force = cached_history(pair->cached, FORCE_FEATURE),
               *moment = cached_history(pair->cached, MOMENT_FEATURE),
               *torque = cached_history(pair->cached, TORQUE_FEATURE);
    Twist load = {0};
    if (force && moment) {
        load = (Twist){*force, *moment};
    } else if (!is_new && pair->cached.points < pair->cached.end) {
        Quat turn = quat_from_turn(vec3_scale(pair->step->previous_length, bond->spin));
        load = twist_scale(1 / pair->step->span, (Twist){quat_rotate(turn, pair->cached.points->impulse),
                                                         torque ? quat_rotate(turn, *torque) : vec3_all(0)});
    }
    pair_remember(pair, FORCE_FEATURE, load.linear, HISTORY_WITH_LOAD);
    pair_remember(pair, MOMENT_FEATURE, load.angular, HISTORY_WITH_LOAD);
    return load;
}

/* Three rows, in the section's frame. Those that share a compliance have that of the stiffest. The others'
   offsets are less in proportion, so at rest each has its own stiffness. */
static Vec3 strain_of_rows(Vec3 deformation, Vec3 load, Vec3 shared, Vec3 give, double repaid) {
    Vec3 shares = give.x > 0 ? (Vec3){shared.x / give.x, shared.y / give.y, shared.z / give.z} : vec3_all(1);
    return vec3_add_scaled(vec3_scale(repaid, vec3_times(shares, deformation)), repaid - 1,
                           vec3_times(shared, load));
}

static double square_of(Twist deformation, double size) {
    return vec3_dot(deformation.linear, deformation.linear) +
           size * size * vec3_dot(deformation.angular, deformation.angular);
}

/* Two bodies that turn as one move along chords, and the rows see only the tangents. */
static Vec3 chord_rate(const ContactPoint *point, Vec3 spin, double step) {
    Vec3 branch = vec3_sub(point->arm_a, point->arm_b),
         turned = quat_rotate(quat_from_turn(vec3_scale(step, spin)), branch);
    return vec3_sub(vec3_scale(1 / step, vec3_sub(turned, branch)), vec3_cross(spin, branch));
}

/* The load is that of a spring with the deformation that it will have `lag` from now. Where the step follows
   the spring, its poses tell that deformation. In a stiff one they have the solver's errors, and its load
   tells better. */
static void write_rows(const PairPoints *pair, Twist deformation, Twist load, Weld *weld) {
    const Step *step = pair->step;
    Twist give = weld->give;
    double swing = step->length * step->length * pair->mobility,
           followed = give.linear.z / (swing + give.linear.z),
           lag = step->length * clamp(2 * (1 - followed), LEAST_LAG, 1) + followed * pair->laws->damping_time,
           shear = lesser(give.linear.x, give.linear.y), turning = -vec3_largest(vec3_negated(give.angular));
    Quat frame = weld->place.pose.orientation;
    deformation = weld_in_section(weld, deformation);
    load = weld_in_section(weld, load);
    Twist yielded = {vec3_times(give.linear, load.linear), vec3_times(give.angular, load.angular)},
          error = twist_add(deformation, yielded);
    double small = SMALL_ERROR * SMALL_ERROR * square_of(yielded, pair->size),
           repaid = greater(small > 0 ? SMALL_ERROR * small / (small + square_of(error, pair->size)) : 0,
                            followed);
    weld->error = twist_scale(greater(1 - 2 * repaid, 0),
                              (Twist){quat_rotate(frame, error.linear), quat_rotate(frame, error.angular)});
    weld->weight = followed > 0 ? clamp(WEIGHT_IN_DEFORMATIONS * followed, LEAST_WEIGHT, 1) : RIGID_WEIGHT;
    Vec3 linear = strain_of_rows(deformation.linear, load.linear, (Vec3){shear, shear, give.linear.z},
                                 give.linear, repaid),
         angular = strain_of_rows(deformation.angular, load.angular, vec3_all(turning), give.angular, repaid);
    weld->offset = twist_scale(1 / lag, (Twist){quat_rotate(frame, linear), quat_rotate(frame, angular)});
    weld->normal_compliance = give.linear.z / (lag * step->span);
    weld->shear_compliance = shear / (lag * step->span);
    weld->turning_compliance = turning / (lag * step->span);
}

/* The search gives each body that moves this much more margin. */
static double stretch_allowed(const PairPoints *pair) {
    const Body *host = pair->host.body, *guest = pair->guest.body;
    double moving = (body_is_fixed(host) ? 0 : host->radius) + (body_is_fixed(guest) ? 0 : guest->radius);
    return pair->laws->stretch * (isinf(moving) ? pair->size : moving);
}

static bool join(const PairPoints *pair, Weld *weld, ContactPoint *point) {
    const Vec3 *marker = cached_history(pair->cached, CEMENT_FEATURE);
    Bond bond;
    if (!(marker ? recall(pair, *marker, &bond) : make(pair, &bond)))
        return false;
    *weld = (Weld){.place.section = bond.section,
                   .strength = {pair->own[TENSILE], pair->own[SHEAR], pair->own[FRICTION]}};
    remember(pair, &bond);
    Twist deformation = deformation_of(pair, &bond, &weld->place.pose);
    Vec3 middle = weld->place.pose.position;
    *point = (ContactPoint){quat_rotate(weld->place.pose.orientation, vec3_axis(2)),
                            vec3_sub(middle, pair->host.body->position),
                            vec3_sub(middle, pair->guest.body->position), .held = true};
    weld->give = beam_give(pair->own, &bond.section, beam_length(pair, point));
    weld->reach_used = vec3_dot(deformation.linear, point->normal) / stretch_allowed(pair);
    write_rows(pair, deformation, last_load(pair, &bond, !marker), weld);
    weld->offset.linear = vec3_add(weld->offset.linear, chord_rate(point, bond.spin, pair->step->length));
    return true;
}

/* A bond that has broken is not made again by a later round of the same step. */
static void apply(const PairPoints *pair) {
    if (cached_history(pair->cached, CEMENT_FEATURE))
        pair_remember(pair, CEMENT_FEATURE, vec3_all(0), HISTORY_WITH_LOAD);
}

static void age(const SolvedPair *pair, PairHistory *history) {
    const Contact *contact = &pair->table->contacts.at[pair->first];
    if (!contact->welded || history->feature > SPIN_FEATURE)
        history->lifetime = HISTORY_ENDED;
    if (history->feature == SPIN_FEATURE)
        history->numbers = vec3_scale(0.5, vec3_add(pair->motions[contact->host].next.angular,
                                                    pair->motions[contact->guest].next.angular));
}

const ContactLaw cement_law = {keys,
                               COUNT_OF(keys),
                               declare,
                               reach,
                               apply,
                               age,
                               join,
                               .group = "cement",
                               "Bonds that bear tension, shear, bending and twisting, until they break."};
