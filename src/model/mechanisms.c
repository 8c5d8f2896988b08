/* Groups the joints into mechanisms, and lays out the matrix of each. */
#include "model/scene.h"

typedef struct Graph {
    Scene *scene;
    Indices *joints_of; /* by body, for those that move */
    int *visits;        /* by joint */
    size_t *first_row;  /* by body: of the earliest joint on it */
} Graph;

static bool moves(const Scene *scene, int32_t body) {
    return body != WORLD && !scene->bodies.at[body].fixed;
}

/* Breadth first. Each joint of the mechanism has had `visit` - 1 visits so far. */
static void walk(const Graph *graph, int32_t start, int visit, Indices *order) {
    order->count = 0;
    *array_push(order) = start;
    graph->visits[start] = visit;
    for (size_t next = 0; next < order->count; next++) {
        const JointEntry *joint = &graph->scene->joints.at[order->at[next]];
        for (int side = 0; side < 2; side++) {
            const Indices *others =
                moves(graph->scene, joint->body[side]) ? &graph->joints_of[joint->body[side]] : &(Indices){0};
            for (size_t i = 0; i < others->count; i++) {
                if (graph->visits[others->at[i]] < visit)
                    *array_push(order) = others->at[i];
                graph->visits[others->at[i]] = visit;
            }
        }
    }
}

/* A row reaches back to the first row of any joint that shares a body with it. */
static void lay_out(const Graph *graph, Mechanism *mechanism, int32_t number) {
    Scene *scene = graph->scene;
    ARRAY(size_t) start = {0};
    Indices bodies = {0};
    *array_push(&start) = 0;
    for (size_t i = 0; i < mechanism->joints.count; i++) {
        const JointEntry *joint = &scene->joints.at[mechanism->joints.at[i]];
        size_t own = start.count - 1, reach = own;
        for (int side = 0; side < 2; side++) {
            int32_t body = joint->body[side];
            if (!moves(scene, body))
                continue;
            if (scene->initial.types[body].mechanism == NO_MECHANISM) {
                scene->initial.types[body].mechanism = number;
                scene->initial.types[body].round = false;
                graph->first_row[body] = own;
                *array_push(&bodies) = body;
            }
            reach = graph->first_row[body] < reach ? graph->first_row[body] : reach;
        }
        for (size_t row = own; row < own + (size_t)joint->initial.row_count; row++) {
            size_t end = start.at[row] + row - reach + 1;
            *array_push(&start) = end;
        }
    }
    array_sort(&bodies, compare_numbers);
    mechanism->bodies.at =
        arena_copy(&scene->arena, bodies.at, mechanism->bodies.count = bodies.count, sizeof(int32_t));
    mechanism->shape =
        (Skyline){start.count - 1, arena_copy(&scene->arena, start.at, start.count, sizeof(size_t))};
    free_all(start.at, bodies.at);
}

/* The reverse of a walk from one end, after Cuthill and McKee. */
static void add_mechanism(const Graph *graph, int32_t joint, Indices *order) {
    Scene *scene = graph->scene;
    walk(graph, joint, 1, order);
    walk(graph, order->at[order->count - 1], 2, order);
    Mechanism *mechanism = &scene->initial.mechanisms.at[scene->initial.mechanisms.count];
    mechanism->joints.at =
        arena_zeroed(&scene->arena, mechanism->joints.count = order->count, sizeof(int32_t));
    for (size_t i = 0; i < order->count; i++)
        mechanism->joints.at[i] = order->at[order->count - 1 - i];
    array_sort(order, compare_numbers);
    mechanism->rising = arena_copy(&scene->arena, order->at, order->count, sizeof(int32_t));
    lay_out(graph, mechanism, (int32_t)scene->initial.mechanisms.count++);
}

/* A body's span is its radius, or its longest lever to a joint. */
static void measure_spans(Scene *scene) {
    JointEntry *end = scene->joints.at + scene->joints.count;
    for (JointEntry *joint = scene->joints.at; joint < end; joint++) {
        for (int side = 0; side < 2; side++) {
            BodyEntry *body =
                moves(scene, joint->body[side]) ? &scene->bodies.at[joint->body[side]] : &(BodyEntry){0};
            body->span =
                greater(body->span, greater(vec3_length(joint->anchor[side]),
                                            isfinite(body->shape.enclosing) ? body->shape.enclosing : 1));
        }
    }
    for (JointEntry *joint = scene->joints.at; joint < end; joint++) {
        joint->size = INFINITY;
        for (int side = 0; side < 2; side++)
            if (moves(scene, joint->body[side]))
                joint->size = lesser(joint->size, scene->bodies.at[joint->body[side]].span);
    }
}

void scene_find_mechanisms(Scene *scene) {
    Arena scratch = {0};
    size_t bodies = scene->bodies.count, joints = scene->joints.count;
    Graph graph = {scene, arena_zeroed(&scratch, bodies, sizeof(Indices)),
                   arena_zeroed(&scratch, joints, sizeof(int)),
                   arena_zeroed(&scratch, bodies, sizeof(size_t))};
    for (int32_t joint = 0; (size_t)joint < joints; joint++)
        for (int side = 0; side < 2; side++)
            if (moves(scene, scene->joints.at[joint].body[side]))
                *array_push(&graph.joints_of[scene->joints.at[joint].body[side]]) = joint;
    scene->initial.mechanisms.at = arena_zeroed(&scene->arena, joints, sizeof(Mechanism));
    Indices order = {0};
    for (int32_t joint = 0; (size_t)joint < joints; joint++)
        if (graph.visits[joint] == 0)
            add_mechanism(&graph, joint, &order);
    for (size_t body = 0; body < bodies; body++)
        array_free(&graph.joints_of[body]);
    array_free(&order);
    arena_free(&scratch);
    measure_spans(scene);
}

void scene_choose_leads(Scene *scene) {
    for (size_t m = 0; m < scene->initial.mechanisms.count; m++) {
        Mechanism *mechanism = &scene->initial.mechanisms.at[m];
        mechanism->lead = mechanism->bodies.at[0];
        for (size_t i = mechanism->bodies.count; i-- > 0;)
            if (!scene_entry_is_global(scene, (size_t)mechanism->bodies.at[i]))
                mechanism->lead = mechanism->bodies.at[i];
    }
}
