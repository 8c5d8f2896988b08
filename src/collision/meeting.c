#include "collision/meeting.h"

/* Along the guess. An axis from the memo would often do better, but the bound is part of the result. */
static double polytopes_bound(const Meeting *meeting) {
    return -polytope_extent(&meeting->a, vec3_negated(meeting->guess)) -
           polytope_extent(&meeting->b, meeting->guess);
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
    double bound = meeting->kept.ways ? polytopes_bound(meeting) : -INFINITY;
    if (meeting->kept.ways && bound >= meeting->reach)
        return (Separation){meeting->guess, bound, meeting->centre};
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
    free_all(room->touches.at, room->queue.at, room->covers.at, room->bypasses.at, room->partners.at,
             room->memo.at);
    for (int side = 0; side < 2; side++)
        free_all(room->near_beads[side].beads.at, room->near_beads[side].numbers.at);
}
