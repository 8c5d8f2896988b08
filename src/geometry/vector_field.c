#include "geometry/vector_field.h"

bool field_holds(const VectorField *field, Vec3 point) {
    Vec3 beyond = vec3_times(bounds_offset(&field->bounds, point), bounds_size(field->bounds));
    return field->values && vec3_dot(beyond, beyond) == 0;
}

Vec3 field_at(const VectorField *field, Vec3 point) {
    const int64_t *counts = field->counts;
    Vec3 offset = vec3_sub(point, field->first), sum = {0};
    GridPlace place = grid_place((Vec3){clamp(offset.x / field->spacing.x, 0, (double)counts[0] - 1),
                                        clamp(offset.y / field->spacing.y, 0, (double)counts[1] - 1),
                                        clamp(offset.z / field->spacing.z, 0, (double)counts[2] - 1)});
    for (int corner = 0; corner < 8; corner++) {
        double weight = grid_weight(&place, corner);
        int64_t index = 0;
        for (int axis = 2; axis >= 0; axis--)
            index = index * counts[axis] + place.low[axis] + (corner >> axis & 1);
        sum = weight > 0 ? vec3_add_scaled(sum, weight, field->values[index]) : sum;
    }
    return sum;
}
