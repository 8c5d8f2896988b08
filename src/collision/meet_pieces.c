/* Two shapes, of which one at least is made of pieces. Pairs of pieces are taken nearest first. A pair that
   an earlier normal already holds apart is *covered*: it brings no normal of its own, and only widens that
   patch. So the inner edges and vertices of a mesh are never felt, and no list of neighbours is needed.
   Lengths are in sizes. */
#include "collision/meeting.h"

#define COVER_SLACK 5e-4 /* by which a covered pair may be nearer than the pair that covers it */
#define FACE_BIAS 1e-5   /* by which a triangle's own normal may be worse than the best, and still be taken */
#define TIE_BREAK 1e-6   /* the weight of a sideways distance, among pairs with the same bound */
#define SHALLOW_CREASE 0.82 /* the cosine of 35 degrees */
#define CROSSING 1e-3       /* how near surfaces must be, for the solid behind one of them to matter */

enum { FINE_MESH = 64, RECENT_BYPASSES = 4 };

/* A node, or else a piece. */
typedef struct Chunk {
    const Placed *placed;
    const TreeNode *node;
    Convex piece;
} Chunk;

static void chunk_load(Chunk *chunk, const Placed *placed, int32_t part) {
    chunk->placed = placed;
    const Pieces *pieces = placed->shape->pieces;
    chunk->node = pieces && part >= 0 ? &pieces->nodes[part] : NULL;
    if (!chunk->node)
        convex_of_piece(&chunk->piece, placed, ~part);
}

static double chunk_extent(const Chunk *chunk, Vec3 direction) {
    return chunk->node ? placed_node_extent(chunk->placed, chunk->node, direction)
                       : convex_extent(&chunk->piece, direction);
}

static inline bool is_bead(const Chunk *chunk) {
    return !chunk->node && chunk->piece.count == 1;
}

/* Two fine clumps set each of many pairs of spheres against each of many covers. */
static inline double gap_along(const Chunk both[2], Vec3 normal) {
    const Convex *a = &both[0].piece, *b = &both[1].piece;
    if (is_bead(&both[0]) && is_bead(&both[1]))
        return (vec3_dot(normal, a->points[0]) - a->round) - (vec3_dot(normal, b->points[0]) + b->round);
    return -chunk_extent(&both[0], vec3_negated(normal)) - chunk_extent(&both[1], normal);
}

static Vec3 chunk_centre(const Chunk *chunk) {
    return chunk->node ? placed_point(chunk->placed, bounds_centre(chunk->node->box)) : chunk->piece.centre;
}

/* The way to `point`, from about the nearest point of the chunk. */
static Vec3 chunk_offset(const Chunk *chunk, Vec3 point) {
    if (!chunk->node)
        return vec3_sub(point, chunk->piece.centre);
    const Placed *placed = chunk->placed;
    return vec3_scale(
        placed->scale,
        mat3_times(&placed->rotation, bounds_offset(&chunk->node->box, placed_localise(placed, point))));
}

static void try_bound(const Chunk both[2], Vec3 normal, Separation *bound) {
    double gap = gap_along(both, normal);
    if (gap > bound->gap)
        *bound = (Separation){normal, gap, bound->point};
}

/* The gap along any direction is a lower bound. This tries the likely ones. */
static Candidate bound_pair(const Meeting *meeting, const Chunk both[2]) {
    Vec3 centre = chunk_centre(&both[0]), apart = vec3_sub(centre, chunk_centre(&both[1]));
    Vec3 away = vec3_direction(chunk_offset(&both[1], centre), vec3_direction(apart, meeting->guess));
    Separation bound = {away, gap_along(both, away), centre};
    for (int side = 0; side < 2 && bound.gap < meeting->reach; side++) {
        const Chunk *chunk = &both[side];
        if (chunk->node) {
            Vec3 normal = mat3_times(&chunk->placed->rotation, chunk->node->normal);
            try_bound(both, vec3_dot(normal, apart) < 0 ? vec3_negated(normal) : normal, &bound);
        } else if (convex_is_triangle(&chunk->piece)) {
            try_bound(both, convex_triangle_normal(&chunk->piece, apart), &bound);
        }
    }
    /* All of a flat floor has the same bound, and the part under a's lowest point is the one to find. */
    Vec3 lowest = both[0].node || bound.gap >= meeting->reach
                      ? centre
                      : convex_core_support(&both[0].piece, vec3_negated(bound.normal));
    return (Candidate){
        .order = bound.gap + TIE_BREAK * lesser(vec3_length(chunk_offset(&both[1], lowest)), meeting->size),
        .separation = bound};
}

static Candidate measure_pair(const Meeting *meeting, const Chunk both[2], Vec3 guess) {
    Separation separation =
        convex_separation(&both[0].piece, &both[1].piece, guess, meeting->reach, meeting->size);
    return (Candidate){.order = separation.gap, .measured = true, .separation = separation};
}

static void queue_push(void *context, const Candidate *candidate) {
    MeetingRoom *room = context;
    size_t place = room->queue.count;
    array_resize(&room->queue, place + 1);
    for (; place > 0 && candidate->order < room->queue.at[(place - 1) / 2].order; place = (place - 1) / 2)
        room->queue.at[place] = room->queue.at[(place - 1) / 2];
    room->queue.at[place] = *candidate;
}

static Candidate queue_pop(MeetingRoom *room) {
    Candidate *heap = room->queue.at, first = heap[0];
    size_t count = --room->queue.count, place = 0;
    for (size_t child = 1; child < count; place = child, child = 2 * child + 1) {
        child += child + 1 < count && heap[child + 1].order < heap[child].order;
        if (heap[count].order <= heap[child].order)
            break;
        heap[place] = heap[child];
    }
    heap[place] = heap[count];
    return first;
}

static void offer(const Meeting *meeting, const Chunk both[2], const int32_t part[2]) {
    bool pieces = !both[0].node && !both[1].node;
    bool closed_form = pieces && both[0].piece.count == 1 && both[1].piece.count > 0;
    Candidate candidate =
        closed_form ? measure_pair(meeting, both, meeting->guess) : bound_pair(meeting, both);
    double reach = meeting->reach;
    if (!pieces && (meeting->a.thick || meeting->b.thick)) {
        /* A tree bounds the surface alone, so it cannot say how deep the solid behind is entered. */
        reach = greater(reach, CROSSING * meeting->size);
        candidate.order = -INFINITY;
    }
    memcpy(candidate.part, part, sizeof candidate.part);
    if (candidate.separation.gap < reach)
        queue_push(meeting->room, &candidate);
}

static double node_size(const Chunk *chunk) {
    return chunk->node ? chunk->placed->scale * vec3_largest(bounds_size(chunk->node->box)) : -1;
}

/* The ball around a rules out most of a large tree for a small share of what a bound costs. */
static int32_t fork_near_a(const Meeting *meeting, int32_t node) {
    const Placed *b = &meeting->b;
    return fork_nearby(b->shape->pieces, node, placed_localise(b, meeting->centre),
                       (meeting->radius + greater(meeting->reach, CROSSING * meeting->size)) / b->scale);
}

static void split_larger(const Meeting *meeting, Chunk both[2], const Candidate *candidate) {
    int side = node_size(&both[1]) > node_size(&both[0]);
    const Placed *placed = both[side].placed;
    const TreeNode *node = both[side].node;
    int32_t part[] = {candidate->part[0], candidate->part[1]};
    for (int32_t i = node->first; i < node->first + (node->count ? node->count : 2); i++) {
        part[side] = node->count ? ~placed->shape->pieces->items[i] : side ? fork_near_a(meeting, i) : i;
        if (node->count == 0 && part[side] < 0)
            continue;
        chunk_load(&both[side], placed, part[side]);
        offer(meeting, both, part);
    }
}

static bool is_smooth(const Chunk *chunk) {
    return !chunk->node && convex_is_smooth(&chunk->piece);
}

/* Returns whether the pair needs nothing more. A smooth piece touches in one point, which cannot widen a
 * patch. */
static bool settle_by_cover(const Meeting *meeting, const Chunk both[2], const Candidate *candidate,
                            const Cover *cover) {
    Vec3 normal = cover->separation.normal;
    double gap = gap_along(both, normal);
    if (gap < cover->separation.gap - COVER_SLACK * meeting->size)
        return false;
    if (gap >= meeting->reach || (cover->whole && candidate->part[0] == cover->part[0]) ||
        (is_smooth(&both[1]) && candidate->part[1] == cover->part[1]))
        return true;
    if (both[0].node || both[1].node || is_smooth(&both[0]) || is_smooth(&both[1]))
        return false;
    Harvest harvest = meeting_harvest(meeting);
    patch_add_along(&harvest, &both[0].piece, &both[1].piece, normal);
    return true;
}

static double level_of_b(Separation separation) {
    return vec3_dot(separation.normal, separation.point) - separation.gap;
}

/* Beyond a shallow crease, the nearest point of the next triangle is on the crease. That normal would stop a
   sliding body short, so the triangle's whole plane is taken instead. */
static bool is_beyond_crease(const Meeting *meeting, const Candidate *candidate, Separation face) {
    Separation own = candidate->separation;
    double slack = COVER_SLACK * meeting->size;
    for (size_t i = 0; i < meeting->room->covers.count; i++) {
        const Cover *cover = &meeting->room->covers.at[i];
        Vec3 normal = cover->separation.normal;
        if (cover->part[0] == candidate->part[0] && vec3_dot(normal, face.normal) > SHALLOW_CREASE &&
            face.gap >= lesser(cover->separation.gap, 0) - slack &&
            vec3_dot(normal, vec3_add_scaled(own.point, -own.gap, own.normal)) <=
                level_of_b(cover->separation) + slack)
            return true;
    }
    return false;
}

/* Whether b has a triangle under a touch, from `top` below its point down to its plane. */
static bool has_mesh_under(const Meeting *meeting, const Touch *touch, int32_t corner, double top) {
    const Placed *b = &meeting->b;
    double slack = FACE_BIAS * meeting->size;
    Ray ray = {placed_localise(b, touch->point),
               mat3_transposed_times(&b->rotation, vec3_negated(touch->normal)), (top - slack) / b->scale,
               (touch->gap + slack) / b->scale};
    MeetingRoom *room = meeting->room;
    if (room->has_nearby)
        return nearby_meets_ray(b->shape->pieces, &room->nearby, ray);
    /* A corner is asked about once for each plane near it, and the same triangle mostly answers. */
    int32_t *last = &room->last_under[(uint32_t)corner % COUNT_OF(room->last_under)];
    if (*last < 0 || !ray_meets_triangle(&b->shape->pieces->surface, (size_t)*last, &ray))
        *last = pieces_any_hit(b->shape->pieces, ray);
    return *last >= 0;
}

/* Takes a's touches on a triangle's whole plane, if the mesh lies under each of them. It must lie in that
plane, or else beyond a crease it may lie higher. */
static bool touch_whole_plane(const Meeting *meeting, const Convex *a, Separation face, bool beyond_crease) {
    Harvest harvest = meeting_harvest(meeting);
    Touches *touches = harvest.touches;
    size_t first = touches->count;
    patch_add_plane(&harvest, a, face.normal, level_of_b(face));
    bool whole = true;
    for (size_t i = first; i < touches->count && whole; i++) {
        const Touch *touch = &touches->at[i];
        whole = has_mesh_under(meeting, touch,
                               touch->feature == NO_FEATURE ? (int32_t)(i - first) : touch->feature,
                               beyond_crease ? touch->gap - meeting->size : touch->gap);
    }
    touches->count = whole ? touches->count : first;
    return whole;
}

/* Along the normal of b's triangle. */
static Separation face_separation(const Chunk both[2], Separation own) {
    const Convex *a = &both[0].piece, *b = &both[1].piece;
    Vec3 normal = convex_triangle_normal(b, a->count == 0 ? vec3_sub(a->centre, b->centre) : own.normal);
    return (Separation){normal, gap_along(both, normal),
                        vec3_add_scaled(convex_core_support(a, vec3_negated(normal)), -a->round, normal)};
}

static void add_cover(const Meeting *meeting, const Candidate *candidate, Separation separation, bool whole) {
    *array_push(&meeting->room->covers) =
        (Cover){separation, {candidate->part[0], candidate->part[1]}, whole};
}

/* The whole plane spares the search of all the triangles under a face. */
static bool touch_fine_mesh(const Meeting *meeting, const Convex *a, Separation face) {
    const Pieces *mesh = meeting->b.shape->pieces;
    return !convex_is_smooth(a) && mesh && mesh->surface.triangles.count >= FINE_MESH &&
           touch_whole_plane(meeting, a, face, false);
}

static void accept(const Meeting *meeting, const Chunk both[2], const Candidate *candidate) {
    const Convex *a = &both[0].piece, *b = &both[1].piece;
    Separation own = patch_sharpen(a, b, candidate->separation, meeting->size);
    Separation face = convex_is_triangle(b) ? face_separation(both, own) : (Separation){.gap = -INFINITY};
    bool on_face = face.gap >= own.gap - FACE_BIAS * meeting->size;
    if (on_face) {
        own = (Separation){
            face.normal, face.gap,
            vec3_add_scaled(own.point, vec3_dot(face.normal, vec3_sub(face.point, own.point)), face.normal)};
    } else if (convex_is_triangle(b) && is_beyond_crease(meeting, candidate, face) &&
               touch_whole_plane(meeting, a, face, true)) {
        add_cover(meeting, candidate, face, true);
        return;
    }
    Passage passage = passage_of(meeting->course, a, b, own, meeting->size);
    if (passage.outlook == OUTLOOK_PASS) {
        *array_push(&meeting->room->bypasses) =
            (Bypass){passage.separation.normal, passage.closing, candidate->part[0]};
        return;
    }
    bool whole = on_face && vec3_length(vec3_sub(passage.separation.normal, face.normal)) == 0 &&
                 touch_fine_mesh(meeting, a, face);
    Harvest harvest = meeting_harvest(meeting);
    if (!whole)
        passage_add_touches(&harvest, a, b, &passage);
    add_cover(meeting, candidate, passage.separation, whole || convex_is_smooth(a));
}

/* What touches already may be bearing a, though a's free motion does not show it. */
static bool is_bypassed(const Meeting *meeting, const Chunk both[2], const Candidate *candidate) {
    const MeetingRoom *room = meeting->room;
    if (!meeting->course || candidate->separation.gap <= meeting->course->flush)
        return false;
    for (size_t i = room->bypasses.count > RECENT_BYPASSES ? room->bypasses.count - RECENT_BYPASSES : 0;
         i < room->bypasses.count; i++) {
        const Bypass *bypass = &room->bypasses.at[i];
        if (bypass->part == candidate->part[0] && gap_along(both, bypass->normal) >= bypass->closing)
            return true;
    }
    return false;
}

static void examine(const Meeting *meeting, const Candidate *candidate) {
    MeetingRoom *room = meeting->room;
    Chunk both[2];
    chunk_load(&both[0], &meeting->a, candidate->part[0]);
    chunk_load(&both[1], &meeting->b, candidate->part[1]);
    for (size_t i = 0; i < room->covers.count; i++)
        if (settle_by_cover(meeting, both, candidate, &room->covers.at[i]))
            return;
    if (is_bypassed(meeting, both, candidate))
        return;
    if (both[0].node || both[1].node) {
        split_larger(meeting, both, candidate);
    } else if (candidate->measured) {
        accept(meeting, both, candidate);
    } else {
        Candidate measured = measure_pair(meeting, both, candidate->separation.normal);
        memcpy(measured.part, candidate->part, sizeof measured.part);
        if (measured.separation.gap < meeting->reach)
            queue_push(room, &measured);
    }
}

static bool find_nearby(const Meeting *meeting, int32_t node, Vec3 centre, double radius) {
    const Placed *b = &meeting->b;
    return triangles_nearby(b->shape->pieces, node, placed_localise(b, centre),
                            (radius + meeting->reach) / b->scale, &meeting->room->nearby);
}

static void offer_nearby(const Meeting *meeting, int32_t sphere) {
    const Nearby *nearby = &meeting->room->nearby;
    Chunk both[2];
    if (nearby->count > 0)
        chunk_load(&both[0], &meeting->a, ~sphere);
    for (int i = 0; i < nearby->count; i++) {
        chunk_load(&both[1], &meeting->b, ~nearby->triangles[i]);
        offer(meeting, both, (int32_t[]){~sphere, ~nearby->triangles[i]});
    }
}

static void offer_beads(const Meeting *meeting) {
    const Placed *a = &meeting->a;
    const Pieces *clump = a->shape->pieces;
    int32_t fork = fork_near_a(meeting, 0);
    for (int32_t i = 0; fork >= 0 && (size_t)i < clump->solids.count; i++) {
        if (find_nearby(meeting, fork, placed_point(a, clump->beads[i].centre),
                        a->scale * clump->beads[i].radius))
            offer_nearby(meeting, i);
        else
            examine(meeting, &(Candidate){.part = {~i, 0}});
    }
}

/* A sphere is within reach of few triangles of most meshes. A plain query finds those at a small share of the
   cost of the general descent, which is left for meshes that are finer than the sphere. */
static bool offer_spheres_to_mesh(const Meeting *meeting) {
    const Pieces *mesh = meeting->b.shape->pieces;
    if (!shape_is_clump(meeting->a.shape) || !mesh || mesh->solids.count > 0)
        return false;
    if (meeting->a.shape->pieces) {
        offer_beads(meeting);
        return true;
    }
    bool are_few = meeting->room->has_nearby = find_nearby(meeting, 0, meeting->centre, meeting->radius);
    if (are_few)
        offer_nearby(meeting, 0);
    return are_few;
}

Separation meet_pieces(const Meeting *meeting) {
    bool are_clumps = shape_is_clump(meeting->a.shape) && shape_is_clump(meeting->b.shape);
    if (are_clumps && !meeting->wants_touches)
        return clumps_nearest(meeting);
    MeetingRoom *room = meeting->room;
    Separation least = {meeting->guess, meeting->reach, meeting->centre};
    room->queue.count = room->covers.count = room->bypasses.count = 0;
    room->has_nearby = false;
    memset(room->last_under, -1, sizeof room->last_under);
    Candidate candidate = {.part = {meeting->a.shape->pieces ? 0 : ~0, meeting->b.shape->pieces ? 0 : ~0}};
    if (are_clumps)
        clumps_offer_pairs(meeting, queue_push);
    else if (!offer_spheres_to_mesh(meeting))
        examine(meeting, &candidate);
    for (; room->queue.count > 0; examine(meeting, &candidate)) {
        candidate = queue_pop(room);
        if (candidate.measured && candidate.separation.gap < least.gap)
            least = candidate.separation;
        if (candidate.measured && !meeting->wants_touches)
            break;
    }
    return least;
}
