/* Sliding wears as Archard (1953) has it, and an impact as Finnie (1960) does. Each impact counts once, in
   the step in which it closes, and by the velocity that it came with. So neither depends on how many steps it
   takes. */
#include "measure/types/surface.h"

#include "geometry/nearby.h"
#include "measure/rubbing.h"

/* Of a step's travel: a smaller gap is that of a contact which had closed before. */
#define OPEN_SHARE 1e-3

static const Field keys[] = {
    MEASURE_FIELDS, FIELD(SurfaceSettings, body, name_type, REQUIRED, "A body whose shape is a mesh."),
    FIELD(SurfaceSettings, archard, optional_amount_type, PRESET(0),
          "The volume worn for a unit of normal force and of sliding distance."),
    FIELD(
        SurfaceSettings, finnie, optional_amount_type, PRESET(0),
        "The volume worn by an impact, over its mass, its squared speed and Finnie's function of its angle."),
    END_OF_FIELDS};

static bool check(const SceneIo *io, const Node *node, const void *given) {
    (void)node;
    const SurfaceSettings *settings = given;
    return measure_check_file_name(io, given) && measure_check_body(io, settings->body) &&
           (surface_shape(io->scene, settings)->type == SHAPE_MESH ||
            refuse(io->error, settings->body.place,
                   "'%s' has no triangles to measure; give it a mesh for its shape", settings->body.text));
}

static size_t kept_words(const Scene *scene, const void *settings) {
    return sizeof(SurfaceState) / sizeof(double) +
           TRIANGLE_WORDS * surface_shape(scene, settings)->mesh.triangles.count;
}

/* What one contact adds. */
typedef struct Mark {
    CachedContact key;
    int64_t triangle;
    double terms[TRIANGLE_WORDS];
} Mark;

typedef ARRAY(Mark) Marks;

/* Of the sine and the cosine of the angle to the surface, each times the speed. */
static double finnie_function(double normal, double along) {
    return 3 * normal <= along ? 2 * normal * along - 3 * normal * normal : along * along / 3;
}

static bool is_struck(const StepView *view, size_t index) {
    const Contact *contact = &view->contacts->contacts.at[index];
    const ContactGeometry *geometry = &view->contacts->geometry.at[index];
    const Body *host = &view->domain->bodies.at[contact->host],
               *guest = &view->domain->bodies.at[contact->guest];
    double travel = -view->step->length * vec3_dot(approach_at(view, index), geometry->normal),
           gap = vec3_dot(geometry->normal, vec3_sub(vec3_add(host->position, geometry->arm[0]),
                                                     vec3_add(guest->position, geometry->arm[1])));
    bool flew = !body_is_held(host) && host->jolt == 0;
    return contact->presses && !contact->welded && travel > 0 && (gap > OPEN_SHARE * travel || flew);
}

/* Of a pair's points that are struck, the one with the most impulse. The pair's end if there is none. */
static size_t point_of_impact(const StepView *view, size_t first, size_t end) {
    size_t struck = end;
    double most = 0;
    for (size_t i = first; i < end; i++) {
        double impulse = vec3_length(view->contacts->impulses.at[i]);
        if (impulse > most && is_struck(view, i)) {
            most = impulse;
            struck = i;
        }
    }
    return struck;
}

static void add_wear(Mark *mark, const SurfaceSettings *settings, const StepView *view, size_t index,
                     bool is_impact) {
    const Contact *contact = &view->contacts->contacts.at[index];
    mark->terms[ARCHARD_WEAR] =
        settings->archard * greater(mark->terms[NORMAL_LOAD], 0) * vec3_length(slip_at(view, index));
    if (!is_impact)
        return;
    Vec3 approach = approach_at(view, index), normal = view->contacts->geometry.at[index].normal;
    double speed = -vec3_dot(approach, normal),
           mass = 1 / bodies_mobility(&view->domain->bodies.at[contact->host],
                                      &view->domain->bodies.at[contact->guest]);
    mark->terms[IMPACT_ENERGY] = mass * speed * speed / 2;
    mark->terms[FINNIE_WEAR] =
        settings->finnie * mass * finnie_function(speed, vec3_length(vec3_across(approach, normal)));
}

static Mark mark_of(const ContactTable *table, size_t index, int side, const StepView *view) {
    const Contact *contact = &table->contacts.at[index];
    const ContactGeometry *geometry = &table->geometry.at[index];
    const Body *bodies = view->domain->bodies.at, *own = &bodies[side ? contact->guest : contact->host];
    const Shape *mesh = scene_shape(view->step->scene, own->entry);
    Vec3 impulse = table->impulses.at[index];
    return (Mark){
        {.feature = contact->feature, .host = bodies[contact->host].id, .guest = bodies[contact->guest].id},
        triangle_nearest(mesh->pieces,
                         vec3_add(mesh->origin, quat_unrotate(own->orientation, geometry->arm[side]))),
        {vec3_dot(impulse, geometry->normal), vec3_length(vec3_across(impulse, geometry->normal))}};
}

static void list_marks(Marks *marks, const SurfaceSettings *settings, const ContactTable *table,
                       const StepView *view) {
    int64_t entry = measure_body(view->step->scene, settings->body);
    const Body *bodies = view->domain->bodies.at;
    bool moves = table == view->contacts;
    for (size_t first = 0, end = 0; first < table->contacts.count; first = end) {
        end = contact_pair_end(table, first);
        int side = bodies[table->contacts.at[first].guest].entry == entry;
        if (!side && bodies[table->contacts.at[first].host].entry != entry)
            continue;
        size_t struck = moves ? point_of_impact(view, first, end) : end;
        for (size_t i = first; i < end; i++) {
            if (!table->contacts.at[i].bears)
                continue;
            Mark *mark = array_push(marks);
            *mark = mark_of(table, i, side, view);
            if (moves)
                add_wear(mark, settings, view, i, i == struck);
        }
    }
}

/* Every rank adds up all marks, in the order of their contacts. */
static void observe(const void *settings, const StepView *view) {
    SurfaceState *state = (SurfaceState *)measure_kept(settings, view);
    size_t triangles = surface_shape(view->step->scene, settings)->mesh.triangles.count;
    if (measure_was_due(settings, view->step)) {
        state->duration = 0;
        for (size_t i = 0; i < triangles; i++)
            state->triangles[i][NORMAL_LOAD] = state->triangles[i][SHEAR_LOAD] = 0;
    }
    Marks own = {0};
    list_marks(&own, settings, view->contacts, view);
    list_marks(&own, settings, &view->dormant->table, view);
    size_t count = own.count;
    Mark *marks = comm_gather_all(view->domain->comm, own.at, &count, sizeof(Mark));
    qsort(marks, count, sizeof(Mark), compare_cached_ids);
    for (const Mark *mark = marks; mark < marks + count; mark++)
        for (int i = 0; i < TRIANGLE_WORDS; i++)
            state->triangles[mark->triangle][i] += mark->terms[i];
    state->duration += view->step->span;
    free_all(own.at, marks);
}

static void sample(const void *given, const StepView *view, double *values) {
    const SurfaceSettings *settings = given;
    const Scene *scene = view->step->scene;
    SurfaceState *state = (SurfaceState *)measure_kept(given, view);
    Body body = domain_share_body(view->domain, measure_body(scene, settings->body));
    state->pose = body_pose(&body);
    size_t triangles = surface_shape(scene, settings)->mesh.triangles.count;
    for (int i = IMPACT_ENERGY; i < TRIANGLE_WORDS; i++) {
        double total = 0;
        for (size_t triangle = 0; triangle < triangles; triangle++)
            total += state->triangles[triangle][i];
        values[i - IMPACT_ENERGY] = total;
    }
}

const MeasureType surface_measure = {
    .keys = keys,
    .settings_size = sizeof(SurfaceSettings),
    .check = check,
    .interval = 100,
    .log = "surfaces.csv",
    .columns = KEYS("impact_energy", "archard", "finnie"),
    .kept_words = kept_words,
    .observe = observe,
    .sample = sample,
    .files = "*.surface.*[vp]",
    .write = surface_write,
};
