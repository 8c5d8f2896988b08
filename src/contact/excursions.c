#include "contact/excursions.h"

#include "mechanics/rigid_motion.h"

/* A plane's radius is infinite. */
static double arc_of(const Body *body, double angle) {
    return angle > 0 ? angle * body->radius : 0;
}

static Excursion excursion_of(Collider self, double detour, double step) {
    const Body *body = self.body;
    if (self.shape->type == SHAPE_SPHERE)
        return (Excursion){{vec3_add_scaled(body->position, step, self.next->linear), QUAT_IDENTITY}, detour};
    return (Excursion){pose_advanced(body_pose(body), *self.next, step),
                       detour + arc_of(body, step * vec3_length(visible_spin(self, self.next->angular)))};
}

void excursions_measure(Excursions *excursions, const Search *search, double step) {
    array_resize(excursions, search->detours.count);
    for (size_t i = 0; i < excursions->count; i++)
        excursions->at[i] = excursion_of(search_collider(search, (int32_t)i), search->detours.at[i], step);
}

/* A turn moves no point of the unit sphere by more than twice the distance between the quaternions. */
static double turned_from(Quat end, Collider self) {
    if (self.shape->type == SHAPE_SPHERE)
        return 0;
    Quat now = self.body->orientation;
    return arc_of(self.body,
                  2 * quat_length((Quat){now.w - end.w, now.x - end.x, now.y - end.y, now.z - end.z}));
}

double excursions_mismatch(const Excursions *excursions, Pair pair, Collider host, Collider guest) {
    const Pose *of_host = &excursions->at[pair.host].end, *of_guest = &excursions->at[pair.guest].end;
    Vec3 shift = vec3_sub(vec3_sub(host.body->position, of_host->position),
                          vec3_sub(guest.body->position, of_guest->position));
    return vec3_length(shift) + turned_from(of_host->orientation, host) +
           turned_from(of_guest->orientation, guest);
}
