#include "collision/meeting.h"

static Separation separation_of(const Meeting *meeting, const Convex *a, const Convex *b) {
    if (!convex_has_features(a) || !convex_has_features(b))
        return convex_separation(a, b, meeting->guess, meeting->reach, meeting->size);
    double bound = convex_gap_along(a, b, meeting->guess);
    if (bound >= meeting->reach)
        return (Separation){meeting->guess, bound, a->centre};
    Closest *kept = closest_memo_find(&meeting->room->memo, meeting->ids[0], meeting->ids[1]);
    return closest_separation(a, b, meeting->guess, meeting->size, kept);
}

static Separation meet_convex(const Meeting *meeting) {
    Convex a, b;
    convex_of_piece(&a, &meeting->a, 0);
    convex_of_piece(&b, &meeting->b, 0);
    Separation separation = separation_of(meeting, &a, &b);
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
