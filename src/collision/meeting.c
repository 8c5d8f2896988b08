#include "collision/meeting.h"

/* Of the face of a box that a point lies farthest before. */
static Vec3 box_normal_toward(const Placed *box, Vec3 point) {
    Vec3 local = placed_localise(box, point),
         outside = vec3_add_scaled(vec3_abs(local), -0.5, box->shape->size);
    int axis = outside.x == vec3_largest(outside) ? 0 : outside.y == vec3_largest(outside) ? 1 : 2;
    return vec3_scale(copysign(1, vec3_component(local, axis)), box->rotation.column[axis]);
}

static inline bool is_out_of_reach_along(const Meeting *meeting, Vec3 normal, Separation *bound) {
    *bound = (Separation){
        normal, -polytope_extent(&meeting->a, vec3_negated(normal)) - polytope_extent(&meeting->b, normal),
        meeting->centre};
    return bound->gap >= meeting->reach;
}

/* The normals that this tries must not come from the memo, because the bound is part of the result. */
static bool polytopes_are_out_of_reach(const Meeting *meeting, Separation *bound) {
    return is_out_of_reach_along(meeting, meeting->guess, bound) ||
           (meeting->b.shape->type == SHAPE_BOX &&
            is_out_of_reach_along(meeting, box_normal_toward(&meeting->b, meeting->centre), bound));
}

static Separation meet_convex(const Meeting *meeting) {
    Convex a, b;
    convex_of_piece(&a, &meeting->a, 0);
    convex_of_piece(&b, &meeting->b, 0);
    Separation separation =
        meeting->kept.ways
            ? closest_separation(&a, &b, meeting->guess, meeting->size, closest_memo_entry(meeting->kept))
            : convex_separation(&a, &b, meeting->guess, meeting->reach, meeting->size);
    if (meeting->wants_touches && separation.gap < meeting->reach) {
        Harvest harvest = meeting_harvest(meeting);
        separation = patch_sharpen(&a, &b, separation, meeting->size);
        Passage passage = passage_of(meeting->course, &a, &b, separation, meeting->size);
        passage_add_touches(&harvest, &a, &b, &passage);
    }
    return separation;
}

Separation meeting_measure(const Meeting *meeting) {
    Touches *touches = &meeting->room->touches;
    Separation least;
    touches->count = 0;
    if (meeting->kept.ways && polytopes_are_out_of_reach(meeting, &least))
        return least;
    if (!meet_wall(meeting, &least))
        least = meeting->a.shape->pieces || meeting->b.shape->pieces ? meet_pieces(meeting)
                                                                     : meet_convex(meeting);
    if (meeting->wants_touches && touches->count > 1)
        touches_reduce(touches, meeting->size);
    /* Vertices are numbered within their piece. */
    for (size_t i = 0;
         i < touches->count && (meeting->a.shape->pieces || meeting->b.shape->type != SHAPE_PLANE); i++)
        touches->at[i].feature = NO_FEATURE;
    return least;
}

void meeting_room_free(MeetingRoom *room) {
    free_all(room->touches.at, room->queue.at, room->covers.at, room->bypasses.at, room->hits.at,
             room->memo.at);
}
