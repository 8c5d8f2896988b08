/* Lengths are in radii of the smaller body, and times in steps. */
#include "collision/shaped_pair.h"

#include "collision/sphere_pair.h"

#define SLOW 0.01       /* a travel so short that the normals at the start will do */
#define TOUCHING 1e-4   /* a gap so small that they will */
#define FORESIGHT 0.25  /* the travel up to which the points at the start can foresee a strike */
#define SHEET_REACH 0.1 /* the most for two meshes, whose pairs of triangles grow with its fourth power */
#define SHEET_SKIN \
    0.005            /* keeps apart two surfaces that have no inside to tell which way they have crossed */
#define SHALLOW 0.02 /* an overlap whose shortest way out is still the way that it came in */
#define SHORTEST_STRIDE (1.0 / 512)

enum { BISECTIONS = 24, PLACE_BITS = 10, PLACE_MIDDLE = 1 << (PLACE_BITS - 1), PLACED = 1 << 3 * PLACE_BITS };

/* The pair in the order that a Meeting wants, at one set of velocities. */
typedef struct Encounter {
    Collider a, b;
    bool swapped;
    Twist velocity[2];
    double step, size, travel;
    Vec3 guess;
    MeetingRoom *room;
} Encounter;

static int wall_rank(Collider collider) {
    return collider.shape->type == SHAPE_PLANE ? 2 : collider.shape->type == SHAPE_TUBE;
}

static bool goes_first(Collider one, Collider other) {
    if (wall_rank(one) != wall_rank(other))
        return wall_rank(one) < wall_rank(other);
    return one.body->radius != other.body->radius ? one.body->radius < other.body->radius
                                                  : one.body->id < other.body->id;
}

static Encounter encounter_of(ShapedPair pair, bool latest) {
    bool swapped = !goes_first(pair.host, pair.guest);
    Collider a = swapped ? pair.guest : pair.host, b = swapped ? pair.host : pair.guest;
    Vec3 apart = vec3_sub(a.body->position, b.body->position);
    Encounter self = {a,         b,
                      swapped,   {latest ? *a.next : a.body->velocity, latest ? *b.next : b.body->velocity},
                      pair.step, pair_size(a, b),
                      0,         vec3_direction(apart, vec3_axis(2)),
                      pair.room};
    if (pair.step == 0)
        return self;
    Vec3 drift = vec3_sub(self.velocity[0].linear, self.velocity[1].linear),
         spin = visible_spin(b, self.velocity[1].angular);
    double turning =
        a.shape->type == SHAPE_SPHERE
            ? 0
            : a.body->radius * vec3_length(vec3_sub(visible_spin(a, self.velocity[0].angular), spin));
    self.travel = pair.step * (vec3_length(vec3_sub(drift, vec3_cross(spin, apart))) + turning +
                               pair.step * vec3_length(spin) * vec3_length(drift));
    return self;
}

/* Positions count from a's centre at that time. */
static Pose pose_at(const Encounter *self, int side, double time) {
    const Body *body = side ? self->b.body : self->a.body;
    Pose pose = {vec3_sub(body->position, self->a.body->position), body->orientation};
    if (time == 0)
        return pose;
    const Twist *velocity = &self->velocity[side];
    return (Pose){
        vec3_add_scaled(pose.position, time * self->step,
                        vec3_sub(velocity->linear, self->velocity[0].linear)),
        quat_multiply(quat_from_turn(vec3_scale(time * self->step, velocity->angular)), pose.orientation)};
}

static Placed place(Collider collider, Pose pose) {
    Placed placed = {.shape = collider.shape,
                     .rotation = mat3_of_quat(pose.orientation),
                     .position = pose.position,
                     .scale = collider_scale(collider)};
    placed.position = placed_point(&placed, vec3_negated(collider.shape->origin));
    return placed;
}

static bool has_triangles(Collider collider) {
    return collider.shape->pieces && collider.shape->pieces->surface.triangles.count > 0;
}

static bool are_sheets(const Encounter *self) {
    return has_triangles(self->a) && has_triangles(self->b);
}

/* Once two surfaces have crossed, only an inside can tell which way to part them. The larger body's does not
   count if it is fixed, because it may be a container. */
static void thicken(const Encounter *self, Meeting *meeting) {
    meeting->a.thick = self->a.shape->pieces->surface.inward;
    meeting->b.thick =
        !meeting->a.thick && self->b.shape->pieces->surface.inward && !body_is_fixed(self->b.body);
    meeting->a.skin = meeting->a.thick || meeting->b.thick ? 0 : SHEET_SKIN * self->size;
}

static Nearness meet_at(const Encounter *self, double time, double reach, bool wants_touches) {
    Meeting meeting = {place(self->a, pose_at(self, 0, time)),
                       place(self->b, pose_at(self, 1, time)),
                       {0, 0, 0},
                       self->a.body->radius,
                       reach,
                       self->size,
                       self->guess,
                       wants_touches,
                       self->room};
    if (are_sheets(self)) {
        thicken(self, &meeting);
        meeting.radius += meeting.a.skin;
        meeting.reach = lesser(reach, SHEET_REACH * self->size);
    }
    Separation least = meeting_measure(&meeting);
    return (Nearness){least.normal, least.gap};
}

static double thickness_of(const Encounter *self) {
    return greater(collider_scale(self->a) * self->a.shape->thickness +
                       collider_scale(self->b) * self->b.shape->thickness,
                   SHEET_SKIN * self->size);
}

static double shallow_time(const Encounter *self, double clear, double struck, double gap, double least_gap) {
    double shallow = lesser(SHALLOW * self->size, thickness_of(self) / 2);
    for (int i = 0; i < BISECTIONS && gap < least_gap - shallow; i++) {
        double middle = (clear + struck) / 2, found = meet_at(self, middle, least_gap, false).gap;
        *(found < least_gap ? &struck : &clear) = middle;
        gap = found < least_gap ? found : gap;
    }
    return struck;
}

/* A time just after the gap has first fallen below `least_gap`, or 0. The strides are too short for the
   bodies to pass through each other. */
static double strike_time(const Encounter *self, double gap, double least_gap) {
    double stride = greater(thickness_of(self) / 2 / self->travel, SHORTEST_STRIDE);
    for (double time = 0; gap - least_gap < (1 - time) * self->travel && time < 1;) {
        double later = lesser(time + greater((gap - least_gap) / self->travel, stride), 1);
        gap = meet_at(self, later, least_gap + (1 - later) * self->travel, false).gap;
        if (gap < least_gap)
            return shallow_time(self, time, later, gap, least_gap);
        time = later;
    }
    return 0;
}

static int32_t feature_at(Vec3 place) {
    int32_t feature = PLACED;
    for (int axis = 0; axis < 3; axis++)
        feature +=
            (PLACE_MIDDLE + (int32_t)rint((PLACE_MIDDLE - 2) * clamp(vec3_component(place, axis), -1, 1)))
            << PLACE_BITS * axis;
    return feature;
}

double feature_distance(int32_t first, int32_t second) {
    if (first < PLACED || second < PLACED)
        return first == second ? 0 : INFINITY;
    double squares = 0;
    for (int axis = 0; axis < 3; axis++, first >>= PLACE_BITS, second >>= PLACE_BITS) {
        double apart = (double)(first % (1 << PLACE_BITS) - second % (1 << PLACE_BITS)) / PLACE_MIDDLE;
        squares += apart * apart;
    }
    return squares;
}

/* How much the gap of a touch opens in a step. */
static double opening_of(const Encounter *self, const Touch *touch, Vec3 arm_b) {
    return self->step * vec3_dot(touch->normal, vec3_sub(velocity_at(&self->velocity[0], touch->point),
                                                         velocity_at(&self->velocity[1], arm_b)));
}

static Vec3 arm_of_b(const Touch *touch, Pose b) {
    return vec3_sub(vec3_add_scaled(touch->point, -touch->gap, touch->normal), b.position);
}

/* Turns the room's touches, which were taken at `time`, into contacts. Only a true overlap may show as a
   negative gap, so `start_gap` bounds them, and the rest is their lead. */
static void carry_back(const Encounter *self, double time, double start_gap, ContactPoints *points) {
    Pose a = pose_at(self, 0, time), b = pose_at(self, 1, time);
    Quat frame = self->a.shape->type == SHAPE_SPHERE ? QUAT_IDENTITY : a.orientation;
    double least = time == 0 ? -INFINITY : lesser(start_gap, 0);
    for (size_t i = 0; i < self->room->touches.count; i++) {
        const Touch *touch = &self->room->touches.at[i];
        Vec3 arm_b = arm_of_b(touch, b);
        double gap = touch->gap - time * opening_of(self, touch, arm_b);
        if (gap < least - TOUCHING * self->size && touch->gap >= 0)
            continue;
        ContactPoint point = {.normal = touch->normal,
                              .arm_a = touch->point,
                              .arm_b = arm_b,
                              .gap = greater(gap, least),
                              .lead = greater(least - gap, 0),
                              .feature = touch->feature};
        if (touch->feature == NO_FEATURE || time > 0)
            point.feature =
                feature_at(vec3_scale(1 / self->a.body->radius, quat_unrotate(frame, touch->point)));
        *array_push(points) = self->swapped ? contact_point_swapped(point) : point;
    }
}

static bool any_touch_closes(const Encounter *self) {
    for (size_t i = 0; i < self->room->touches.count; i++) {
        const Touch *touch = &self->room->touches.at[i];
        if (touch->gap + opening_of(self, touch, arm_of_b(touch, pose_at(self, 1, 0))) < 0)
            return true;
    }
    return false;
}

Nearness shaped_contacts(ShapedPair pair, double envelope, ContactPoints *points) {
    Encounter self = encounter_of(pair, false);
    bool flat = self.b.shape->type == SHAPE_PLANE, foreseen = flat || self.travel <= FORESIGHT * self.size;
    double reach = envelope + (foreseen ? self.travel : FORESIGHT * self.size), time = 0;
    Nearness start = meet_at(&self, 0, reach, true);
    self.guess = start.normal;
    /* The plane between two bodies that are still apart would also stop one that is going to pass by. */
    if (!flat && self.travel > SLOW * self.size && start.gap > TOUCHING * self.size &&
        (!foreseen || any_touch_closes(&self))) {
        time = strike_time(&self, start.gap, 0);
        time = time > 0 ? time : 1;
        meet_at(&self, time, reach, true);
    }
    carry_back(&self, time, start.gap, points);
    return start;
}

static void take_guess(Encounter *self, Vec3 guess) {
    self->guess = vec3_dot(guess, guess) > 0 ? guess : self->guess;
}

bool shaped_strikes(ShapedPair pair, Nearness start, double least_gap, ContactPoints *points) {
    Encounter self = encounter_of(pair, true);
    take_guess(&self, start.normal);
    double time = strike_time(&self, start.gap, least_gap);
    if (time == 0)
        return false;
    meet_at(&self, time, lesser((1 - time) * self.travel, FORESIGHT * self.size) + SHALLOW * self.size, true);
    carry_back(&self, time, start.gap, points);
    return true;
}

Nearness shaped_nearness(ShapedPair pair, Vec3 guess, double reach) {
    pair.step = 0;
    Encounter self = encounter_of(pair, true);
    take_guess(&self, guess);
    return meet_at(&self, 0, reach, false);
}

double shaped_travel(ShapedPair pair) {
    return encounter_of(pair, true).travel;
}

bool shaped_is_too_fast(ShapedPair pair) {
    if (spheres_clearance(pair.host, pair.guest, pair.step) > 0)
        return false;
    Encounter self = encounter_of(pair, true);
    return SHORTEST_STRIDE * self.travel > thickness_of(&self);
}
