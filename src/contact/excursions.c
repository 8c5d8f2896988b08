#include "contact/excursions.h"

#include "mechanics/rigid_motion.h"

/* A plane's radius is infinite. */
static double arc_of(const Body *body, double angle) {
    return angle > 0 ? angle * body->radius : 0;
}

/* A turn moves no point of the unit sphere by more than twice the distance between the quaternions. */
static double turned_between(Collider self, Quat one, Quat other) {
    if (self.shape->type == SHAPE_SPHERE)
        return 0;
    return arc_of(self.body, 2 * quat_length((Quat){one.w - other.w, one.x - other.x, one.y - other.y,
                                                    one.z - other.z}));
}

/* The most that a point of its outline moves from one pose to the other. */
static double distance_between(Collider self, Pose one, Pose other) {
    return vec3_length(vec3_sub(one.position, other.position)) +
           turned_between(self, one.orientation, other.orientation);
}

static Pose end_of(Collider self, double step) {
    if (self.shape->type == SHAPE_SPHERE)
        return (Pose){vec3_add_scaled(self.body->position, step, self.next->linear), QUAT_IDENTITY};
    return pose_advanced(body_pose(self.body), *self.next, step);
}

void excursions_begin(Excursions *excursions, const Search *search) {
    excursions->bodies.count = 0;
    array_resize(&excursions->by_body, search->detours.count);
    array_reserve(&excursions->bodies, search->detours.count + 1);
    array_reset_zeroed(&excursions->is_listed, search->detours.count);
}

static void list_body(Excursions *excursions, int32_t body) {
    excursions->bodies.at[excursions->bodies.count] = body;
    excursions->bodies.count += !excursions->is_listed.at[body];
    excursions->is_listed.at[body] = true;
}

void excursions_add(Excursions *excursions, Pair pair) {
    list_body(excursions, pair.host);
    list_body(excursions, pair.guest);
}

void excursions_free(Excursions *excursions) {
    free_all(excursions->by_body.at, excursions->bodies.at, excursions->is_listed.at);
}

void excursions_measure(Excursions *excursions, const Search *search, bool search_is_new, double step) {
    for (size_t k = 0; k < excursions->bodies.count; k++) {
        int32_t i = excursions->bodies.at[k];
        Collider self = search_collider(search, i);
        Excursion *own = &excursions->by_body.at[i];
        Pose end = end_of(self, step);
        own->swerve = search_is_new ? INFINITY : distance_between(self, end, own->end);
        own->end = end;
        own->detour = search->detours.at[i] +
                      arc_of(self.body, step * vec3_length(visible_spin(self, self.next->angular)));
    }
}

void excursions_compare(Excursions *excursions, const Search *search) {
    for (size_t k = 0; k < excursions->bodies.count; k++) {
        Collider self = search_collider(search, excursions->bodies.at[k]);
        Excursion *own = &excursions->by_body.at[excursions->bodies.at[k]];
        own->mismatch = distance_between(self, body_pose(self.body), own->end);
    }
}

double excursions_mismatch(const Excursions *excursions, Pair pair, Collider host, Collider guest) {
    const Pose *of_host = &excursions->by_body.at[pair.host].end,
               *of_guest = &excursions->by_body.at[pair.guest].end;
    Vec3 shift = vec3_sub(vec3_sub(host.body->position, of_host->position),
                          vec3_sub(guest.body->position, of_guest->position));
    return vec3_length(shift) + turned_between(host, host.body->orientation, of_host->orientation) +
           turned_between(guest, guest.body->orientation, of_guest->orientation);
}
