#include "contact/weld.h"

Twist weld_in_section(const Weld *weld, Twist load) {
    return (Twist){quat_unrotate(weld->place.pose.orientation, load.linear),
                   quat_unrotate(weld->place.pose.orientation, load.angular)};
}

static double share_of(double stress, double strength) {
    return stress > 0 ? stress / strength : 0;
}

Usage weld_usage(const Weld *weld, Twist load) {
    const CrossSection *section = &weld->place.section;
    load = weld_in_section(weld, load);
    double pressure = greater(load.linear.z / section->area, 0),
           tension = share_of(section_tension(section, load.linear, load.angular), weld->strength.tensile),
           shear = share_of(section_shear(section, load.linear, load.angular),
                            weld->strength.shear + weld->strength.friction * pressure);
    tension = weld->reach_used > 1 ? greater(weld->reach_used, tension) : tension;
    return tension >= shear ? (Usage){tension, BREAK_TENSION} : (Usage){shear, BREAK_SHEAR};
}

double weld_energy(const Weld *weld, Twist load) {
    load = weld_in_section(weld, load);
    return twist_dot(load, (Twist){vec3_times(weld->give.linear, load.linear),
                                   vec3_times(weld->give.angular, load.angular)}) /
           2;
}
