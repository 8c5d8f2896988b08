#include "contact/spring_history.h"

static Vec3 mean_turn(const Body *host, const Body *guest, const Step *step) {
    return vec3_scale(step->previous_length / 2, vec3_add(host->velocity.angular, guest->velocity.angular));
}

void spring_recall(NewContact *contact, Heritage heritage, const Body *host, const Body *guest,
                   const Step *step) {
    if (vec3_dot(heritage.spring, heritage.spring) == 0) {
        contact->load = step->rounds > 0 ? 0 : vec3_dot(heritage.impulse, contact->point.normal) / step->span;
        contact->shear = vec3_all(0);
        return;
    }
    Vec3 normal = contact->point.normal, shear = vec3_across(heritage.spring, normal);
    if (step->rounds > 0) {
        contact->load = vec3_dot(heritage.spring, normal);
        contact->shear = shear;
        return;
    }
    contact->load = vec3_dot(heritage.impulse, normal) / step->span;
    shear = vec3_add_scaled(shear, vec3_dot(mean_turn(host, guest, step), normal), vec3_cross(normal, shear));
    double square = vec3_dot(shear, shear);
    contact->shear =
        square > 0 ? vec3_scale(sqrt(vec3_dot(heritage.spring, heritage.spring) / square), shear) : shear;
}

void spring_follow_overlap(NewContact *contact, const Body *host, const Body *guest, double mobility,
                           const Step *step) {
    double overlap = -contact->point.gap - contact->sunk;
    if (step->rounds > 0 || contact->shear_give == 0 || contact->load == 0 || overlap <= 0)
        return;
    Vec3 normal = contact->point.normal;
    /* As Hertz's contact shrinks, the same force would hold more energy in it (Thornton et al. 2011). Only a
       contact that the step follows knows its rate well enough for this. */
    double swing = step->length * step->length * mobility / contact->give,
           opened = swing < 1 ? step->previous_length * new_contact_rate(contact, host, guest) : 0;
    if (contact->slack > 0 && opened > 0)
        contact->shear = vec3_scale(sqrt(overlap / (overlap + (1 - swing) * opened)), contact->shear);
    /* The rows measure slip between the two surfaces, which lie apart by the overlap. Without this, a pair
       that turns as one body would seem to slip. */
    contact->shear = vec3_add_scaled(contact->shear, -overlap / contact->shear_give,
                                     vec3_cross(mean_turn(host, guest, step), normal));
}
