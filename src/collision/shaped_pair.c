/* Lengths are in radii of the smaller body, and times in steps. */
#include "collision/shaped_pair.h"

#include "collision/point_feature.h"
#include "collision/sphere_pair.h"

#define SLOW 0.01        /* a travel so short that the normals at the start will do */
#define TOUCHING 1e-4    /* a gap so small that they will */
#define FORESIGHT 0.25   /* the travel up to which the points at the start can foresee a strike */
#define SHEET_REACH 0.1  /* the most for two meshes, whose pairs of triangles grow with its fourth power */
#define SHEET_SKIN 0.005 /* keeps apart two surfaces that have no inside to tell which way they crossed */
#define SHALLOW 4e-4     /* an overlap whose shortest way out is still the way that it came in */
#define DEEP 0.02        /* the same, for convex shapes that have come in that way */
#define CUT_REACH 0.02   /* beyond the travel, of the points that are taken at a strike */
#define ON_SIDE 0.25     /* the most that a normal on a roller's side has along its axis */
#define SHORTEST_STRIDE (1.0 / 512)

enum { BISECTIONS = 24 };

/* The pair in the order that a Meeting wants, at one set of velocities. */
typedef struct Encounter {
    Collider a, b;
    bool swapped, is_solved;
    const Twist *velocity[2];
    double step, size, flush, travel;
    Vec3 guess, drift, turn[2]; /* the last two as in a Course */
    MeetingRoom *room;
} Encounter;

static int wall_rank(Collider collider) {
    return collider.shape->type == SHAPE_PLANE ? 2 : collider.shape->type == SHAPE_TUBE;
}

static bool goes_first(Collider one, Collider other) {
    if (wall_rank(one) != wall_rank(other))
        return wall_rank(one) < wall_rank(other);
    return bears_features(one.body, other.body);
}

static inline void find_travel(Encounter *self, Vec3 apart) {
    Vec3 drift = vec3_sub(self->velocity[0]->linear, self->velocity[1]->linear),
         own_spin = visible_spin(self->a, self->velocity[0]->angular),
         spin = visible_spin(self->b, self->velocity[1]->angular);
    double turning = self->a.shape->type == SHAPE_SPHERE
                         ? 0
                         : self->a.body->radius * vec3_length(vec3_sub(own_spin, spin));
    self->drift = vec3_scale(self->step, drift);
    self->turn[0] = vec3_scale(self->step, own_spin);
    self->turn[1] = vec3_scale(self->step, spin);
    self->travel = self->step * (vec3_length(vec3_sub(drift, vec3_cross(spin, apart))) + turning +
                                 self->step * vec3_length(spin) * vec3_length(drift));
}

/* Structs are filled in place throughout, because to copy one that has just been written stalls the
 * processor. */
static void encounter_begin(Encounter *self, const ShapedPair *pair, bool latest) {
    const Collider *both[] = {&pair->host, &pair->guest};
    bool swapped = !goes_first(pair->host, pair->guest);
    Collider a = self->a = *both[swapped], b = self->b = *both[!swapped];
    self->swapped = swapped;
    self->is_solved = latest;
    self->velocity[0] = latest ? a.next : &a.body->velocity;
    self->velocity[1] = latest ? b.next : &b.body->velocity;
    self->step = pair->step;
    self->size = pair_size(a, b);
    self->flush = pair_flush(a, b);
    self->room = pair->room;
    Vec3 apart = self->guess = vec3_sub(a.body->position, b.body->position);
    self->travel = 0;
    self->drift = self->turn[0] = self->turn[1] = vec3_all(0);
    if (pair->step != 0)
        find_travel(self, apart);
}

/* Positions count from a's centre at that time. */
static inline Pose pose_at(const Encounter *self, int side, double time) {
    const Body *body = side ? self->b.body : self->a.body;
    Pose pose = {vec3_sub(body->position, self->a.body->position), body->orientation};
    if (time == 0)
        return pose;
    const Twist *velocity = self->velocity[side];
    return (Pose){
        vec3_add_scaled(pose.position, time * self->step,
                        vec3_sub(velocity->linear, self->velocity[0]->linear)),
        quat_multiply(quat_from_turn(vec3_scale(time * self->step, velocity->angular)), pose.orientation)};
}

static inline void place(Placed *placed, Collider collider, Pose pose) {
    Mat3 rotation = mat3_of_quat(pose.orientation);
    double scale = collider_scale(collider);
    placed->shape = collider.shape;
    placed->rotation.column[0] = rotation.column[0];
    placed->rotation.column[1] = rotation.column[1];
    placed->rotation.column[2] = rotation.column[2];
    placed->position =
        vec3_add_scaled(pose.position, scale, mat3_times(&rotation, vec3_negated(collider.shape->origin)));
    placed->scale = scale;
    placed->thick = false;
    placed->skin = 0;
}

static bool are_sheets(const Encounter *self) {
    return shape_has_triangles(self->a.shape) && shape_has_triangles(self->b.shape);
}

/* Once two surfaces have crossed, only an inside can tell which way to part them. The larger body's does not
   count if it is fixed, because it may be a container. */
static void thicken(const Encounter *self, Meeting *meeting) {
    meeting->a.thick = self->a.shape->pieces->surface.inward;
    meeting->b.thick =
        !meeting->a.thick && self->b.shape->pieces->surface.inward && !body_is_fixed(self->b.body);
    meeting->a.skin = meeting->a.thick || meeting->b.thick ? 0 : SHEET_SKIN * self->size;
}

static bool is_convex_pair(const Encounter *self) {
    return !self->a.shape->pieces && !self->b.shape->pieces;
}

static Vec3 centre_of_b(const Encounter *self, double time) {
    return vec3_add_scaled(vec3_sub(self->b.body->position, self->a.body->position), -time, self->drift);
}

static Course course_at(const Encounter *self, double time) {
    return (Course){.drift = self->drift,
                    .turn = {self->turn[0], self->turn[1]},
                    .centre_of_b = centre_of_b(self, time),
                    .time = time,
                    .flush = self->flush,
                    .doubt = self->is_solved ? 0 : pair_doubt(self->a, self->b, self->step),
                    .is_solved = self->is_solved,
                    .followed_beyond = is_convex_pair(self) && self->travel > SLOW * self->size
                                           ? TOUCHING * self->size
                                           : INFINITY};
}

static Separation meet_at(const Encounter *self, double time, double reach, bool wants_touches) {
    Course course;
    if (wants_touches)
        course = course_at(self, time);
    Meeting meeting;
    meeting.kept = shape_has_features(self->a.shape) && shape_has_features(self->b.shape) &&
                           self->b.body->radius <= LARGEST_FEATURED * self->size
                       ? closest_memo_place(&self->room->memo, self->a.body->id, self->b.body->id)
                       : (MemoPlace){0};
    meeting.guess = vec3_direction(self->guess, vec3_axis(2));
    place(&meeting.a, self->a, pose_at(self, 0, time));
    place(&meeting.b, self->b, pose_at(self, 1, time));
    meeting.centre = vec3_all(0);
    meeting.radius = self->a.body->radius;
    meeting.reach = reach;
    meeting.size = self->size;
    meeting.wants_touches = wants_touches;
    meeting.course = wants_touches && self->step > 0 ? &course : NULL;
    meeting.room = self->room;
    if (are_sheets(self)) {
        thicken(self, &meeting);
        meeting.radius += meeting.a.skin;
        meeting.reach = lesser(reach, SHEET_REACH * self->size);
    }
    return meeting_measure(&meeting);
}

static double thickness_of(const Encounter *self) {
    return greater(collider_scale(self->a) * self->a.shape->thickness +
                       collider_scale(self->b) * self->b.shape->thickness,
                   SHEET_SKIN * self->size);
}

/* By how much the nearest points would close in a whole step. */
static double closing_of(const Encounter *self, double time, Separation nearest) {
    Course course = {
        .drift = self->drift, .turn = {self->turn[0], self->turn[1]}, .centre_of_b = centre_of_b(self, time)};
    return -vec3_dot(nearest.normal, course_travel(&course, nearest.point, nearest.point));
}

static bool is_shallow(const Encounter *self, double time, Separation found, double least_gap) {
    double depth = least_gap - found.gap;
    return depth <= SHALLOW * self->size ||
           (is_convex_pair(self) && depth <= lesser(DEEP * self->size, thickness_of(self) / 2) &&
            depth <= time * closing_of(self, time, found));
}

/* Goes back from an overlap that is too deep, by Newton's method where that stays in the bracket. */
static double shallow_time(const Encounter *self, double clear, double struck, Separation found,
                           double least_gap) {
    double time = struck;
    for (int i = 0; i < BISECTIONS && !(time == struck && is_shallow(self, time, found, least_gap)); i++) {
        time += (found.gap - least_gap + SHALLOW * self->size / 4) / closing_of(self, time, found);
        time =
            time > clear && time < struck && found.gap < least_gap && i % 3 < 2 ? time : (clear + struck) / 2;
        found = meet_at(self, time, least_gap, false);
        *(found.gap < least_gap ? &struck : &clear) = time;
    }
    return struck;
}

/* The share of the step that ends just after the nearest points would meet. */
static double stride_to_touch(const Encounter *self, double time, Separation found, double least_gap) {
    double closing = closing_of(self, time, found);
    return closing > 0 ? (found.gap - least_gap + SHALLOW * self->size / 4) / closing : INFINITY;
}

static Separation look_ahead(const Encounter *self, double time, double least_gap) {
    return meet_at(self, time, least_gap + (1 - time) * self->travel, false);
}

typedef struct Strike {
    double time;    /* just after the gap has first fallen below the least one, or 0 */
    double end_gap; /* a lower bound */
} Strike;

/* The strides are too short for the bodies to pass through each other. One that ends clear may have skipped a
   graze, where the nearest points close. */
static Strike first_strike(const Encounter *self, Separation found, double least_gap) {
    double time = 0;
    while (found.gap - least_gap < (1 - time) * self->travel && time < 1) {
        double safe = greater((found.gap - least_gap) / self->travel, SHORTEST_STRIDE);
        double later = lesser(time + greater(safe, thickness_of(self) / 2 / self->travel), 1);
        Separation ahead = look_ahead(self, later, least_gap);
        double sooner = ahead.gap < least_gap
                            ? later
                            : time + greater(safe, stride_to_touch(self, time, found, least_gap));
        if (sooner < later) {
            later = sooner;
            ahead = look_ahead(self, later, least_gap);
        }
        if (ahead.gap < least_gap)
            return (Strike){shallow_time(self, time, later, ahead, least_gap), -INFINITY};
        time = later;
        found = ahead;
    }
    return (Strike){0, found.gap - (1 - time) * self->travel};
}

/* How much the gap of a touch opens in a step. */
static double opening_of(const Encounter *self, const Touch *touch, Vec3 arm_b) {
    return self->step * vec3_dot(touch->normal, vec3_sub(velocity_at(self->velocity[0], touch->point),
                                                         velocity_at(self->velocity[1], arm_b)));
}

static bool is_roller(Collider collider) {
    const Body *body = collider.body;
    return body_is_fixed(body) && shape_is_convex(collider.shape) && shape_is_axial(collider.shape) &&
           vec3_dot(body->velocity.angular, body->velocity.angular) > 0;
}

/* The ends of a rod that lies askew on a roller count as touches beside its crest. A free body keeps their
   arms as they are, which keeps the pair's angular momentum. */
static Vec3 arm_of_b(const Encounter *self, const Touch *touch, Pose b) {
    Vec3 arm = vec3_sub(vec3_add_scaled(touch->point, -touch->gap, touch->normal), b.position);
    if (!is_roller(self->b))
        return arm;
    Vec3 own_normal = quat_unrotate(b.orientation, touch->normal);
    return fabs(own_normal.z) < ON_SIDE ? arm_in_meridian(b.orientation, own_normal, arm) : arm;
}

/* Turns the room's touches, which were taken at `time`, into contacts. Only a true overlap may show as a
   negative gap, so `start_gap` bounds them. A contact never demands to be opened, which would add energy. A
   touch whose plane a was behind at the start is the way out on the far side of a sheet or a corner, and
   would pinch it. */
static void carry_back(const Encounter *self, double time, double start_gap, ContactPoints *points) {
    Pose a = pose_at(self, 0, time), b = pose_at(self, 1, time);
    double least = time == 0 ? -INFINITY : lesser(start_gap, 0);
    for (size_t i = 0; i < self->room->touches.count; i++) {
        const Touch *touch = &self->room->touches.at[i];
        Vec3 arm_b = arm_of_b(self, touch, b);
        double opening = time > 0 ? opening_of(self, touch, arm_b) : 0, gap = touch->gap - time * opening;
        if (gap < least - TOUCHING * self->size && (touch->gap >= 0 || opening >= 0))
            continue;
        ContactPoint point = {.normal = touch->normal,
                              .arm_a = touch->point,
                              .arm_b = arm_b,
                              .gap = greater(gap, least),
                              .feature = touch->feature};
        if (touch->feature == NO_FEATURE || time > 0)
            point.feature = feature_at(self->a, a.orientation, touch->point);
        *array_push(points) = self->swapped ? contact_point_swapped(point) : point;
    }
}

static double least_end_gap(const Encounter *self) {
    double least = INFINITY;
    for (size_t i = 0; i < self->room->touches.count; i++) {
        const Touch *touch = &self->room->touches.at[i];
        least =
            lesser(least, touch->gap + opening_of(self, touch, arm_of_b(self, touch, pose_at(self, 1, 0))));
    }
    return least;
}

/* About how far turning bends a point's path away from its tangent. */
static double sag_of(const Encounter *self) {
    return (vec3_length(self->turn[0]) + vec3_length(self->turn[1])) * self->travel;
}

Separation shaped_contacts(const ShapedPair *pair, double sinkage, double envelope, ContactPoints *points) {
    Encounter self;
    encounter_begin(&self, pair, false);
    self.flush += sinkage;
    bool flat = self.b.shape->type == SHAPE_PLANE, foreseen = flat || self.travel <= FORESIGHT * self.size;
    double reach = envelope + (foreseen ? self.travel : FORESIGHT * self.size);
    Separation start = meet_at(&self, 0, reach, true);
    /* Most pairs are out of reach, and too slow to come into it. */
    if (foreseen && start.gap > 0 && self.room->touches.count == 0)
        return start;
    self.guess = start.normal;
    double end_gap = start.gap > 0 ? least_end_gap(&self) : 0;
    bool is_fast = !flat && self.travel > SLOW * self.size && start.gap > TOUCHING * self.size &&
                   (!foreseen || end_gap < 0);
    size_t first = points->count;
    if (!is_fast)
        carry_back(&self, 0, start.gap, points);
    /* A corner's tangent may cross a plane that its arc clears. */
    if (is_fast || (end_gap < 0 && end_gap > -sag_of(&self))) {
        double time = first_strike(&self, start, 0).time;
        if (!is_fast && time > 0)
            return start;
        time = time > 0 ? time : 1;
        points->count = first;
        meet_at(&self, time, reach, true);
        carry_back(&self, time, start.gap, points);
    }
    return start;
}

static void take_guess(Encounter *self, Vec3 guess) {
    self->guess = vec3_dot(guess, guess) > 0 ? guess : self->guess;
}

static bool add_strike(const Encounter *self, Separation start, double least_gap, ContactPoints *points,
                       double *end_gap) {
    Strike strike = first_strike(self, start, least_gap);
    double time = strike.time;
    *end_gap = greater(strike.end_gap, *end_gap);
    if (time == 0)
        return false;
    meet_at(self, time, lesser((1 - time) * self->travel, FORESIGHT * self->size) + CUT_REACH * self->size,
            true);
    carry_back(self, time, start.gap, points);
    return true;
}

static bool any_point_closes(const ShapedPair *pair, const ContactPoints *points, size_t first) {
    for (const ContactPoint *point = points->at + first; point < points->at + points->count; point++)
        if (point->gap + contact_opening(pair->host, pair->guest, point, pair->step) < 0)
            return true;
    return false;
}

bool shaped_strikes(const ShapedPair *pair, double sinkage, Separation start, double least_gap,
                    ContactPoints *points, double *end_gap) {
    Encounter self;
    encounter_begin(&self, pair, true);
    self.flush += sinkage;
    take_guess(&self, start.normal);
    size_t first = points->count;
    if (!add_strike(&self, start, least_gap, points, end_gap))
        return false;
    if (any_point_closes(pair, points, first))
        return true;
    /* That overlap was with a level face, which may hide a true strike later on. */
    points->count = first;
    return add_strike(&self, start, lesser(least_gap, -self.flush), points, end_gap);
}

Separation shaped_nearness(ShapedPair pair, Vec3 guess, double reach) {
    pair.step = 0;
    Encounter self;
    encounter_begin(&self, &pair, true);
    take_guess(&self, guess);
    return meet_at(&self, 0, reach, false);
}

/* At least the length, without a root. */
static double length_bound(Vec3 a) {
    return fabs(a.x) + fabs(a.y) + fabs(a.z);
}

bool shaped_is_too_fast(const ShapedPair *pair) {
    /* Most pairs are far too slow to need their exact travel. */
    const Twist *one = pair->host.next, *other = pair->guest.next;
    Vec3 drift = vec3_sub(one->linear, other->linear),
         apart = vec3_sub(pair->host.body->position, pair->guest.body->position);
    double size = pair_size(pair->host, pair->guest),
           spins = length_bound(one->angular) + length_bound(other->angular);
    if (SHORTEST_STRIDE * pair->step *
                (length_bound(drift) * (1 + pair->step * spins) + spins * (length_bound(apart) + size)) <
            SHEET_SKIN * size ||
        spheres_clearance(pair->host, pair->guest, pair->step) > 0)
        return false;
    Encounter self;
    encounter_begin(&self, pair, true);
    return SHORTEST_STRIDE * self.travel > thickness_of(&self);
}
