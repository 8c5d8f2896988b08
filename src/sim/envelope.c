/* The envelope decides which contacts the solver sees. It is a guess at how far the solve will change the
   velocities, so it is checked afterwards. All lengths here are in radii of the smaller body. */
#include "sim/stages.h"

#define SKIN 0.02          /* always in the envelope */
#define WIDEST 0.5         /* what speed may add to that */
#define TRAVEL_SHARE 0.25  /* of a pair's relative travel, which a third body may deflect */
#define MARGIN_TRAVELS 1.5 /* of the fastest body, by which any other may be knocked off its course */

double turning_travel(Collider collider, double step) {
    return collider.shape->type == SHAPE_SPHERE || body_is_fixed(collider.body)
               ? 0
               : step * collider.body->radius * vec3_length(collider.next->angular);
}

static double margin_of(const Simulation *simulation, Collider collider, double fastest_travel) {
    if (body_is_fixed(collider.body))
        return 0;
    double size = lesser(collider.body->radius, simulation->scene->grain_radius);
    return SKIN * collider.body->radius + lesser(MARGIN_TRAVELS * fastest_travel, WIDEST * size) +
           MARGIN_TRAVELS * turning_travel(collider, simulation->scene->time.step);
}

static bool check_searchable(const Simulation *simulation, size_t index, Error *error) {
    const Scene *scene = simulation->scene;
    const Motion *motion = &simulation->search.motions.at[index];
    const Body *body = &simulation->domain.bodies.at[index];
    double speeds = vec3_length(motion->next.linear) + vec3_length(motion->next.angular);
    if (!isfinite(speeds))
        return fail(error, scene->path,
                    "the velocity of %s is no longer finite at time %g; check the scene's units",
                    scene_label(scene, body).text, simulation_time(simulation));
    return tile_is_global(body->tile) || reach_is_searchable(motion->bounds, scene->tiles.size) ||
           fail(error, scene->path,
                "%s, at a speed of %g and a spin of %g, sweeps too many tiles in one step at time %g; "
                "shorten time.step or "
                "raise tiles.size",
                scene_label(scene, body).text, vec3_length(motion->next.linear),
                vec3_length(motion->next.angular), simulation_time(simulation));
}

bool search_pairs(Simulation *simulation, Error *error) {
    Search *search = &simulation->search;
    double step = simulation->scene->time.step, fastest = 0;
    size_t count = simulation->domain.owned_end;
    for (size_t i = 0; i < count; i++) {
        Collider collider = search_collider(search, (int32_t)i);
        fastest =
            greater(step * vec3_length(collider.next->linear) + turning_travel(collider, step), fastest);
    }
    fastest = team_max(simulation->team, fastest);
    for (size_t i = 0; i < count && error->status == TALUS_OK; i++) {
        search_plan(search, i, step, margin_of(simulation, search_collider(search, (int32_t)i), fastest));
        check_searchable(simulation, i, error);
    }
    if (!team_agree(simulation->team, error))
        return false;
    search_run(search, step);
    return true;
}

/* Walks a tile's remembered contacts, which are in the same order as its pairs. */
typedef struct Memory {
    const Load *next, *end;
} Memory;

static const Load *recall(Memory *memory, Load key) {
    while (memory->next < memory->end && compare_load_ids(memory->next, &key) < 0)
        memory->next++;
    const Load *load = memory->next;
    return load < memory->end && load->host == key.host && load->guest == key.guest ? load : NULL;
}

static void note_touches(Simulation *simulation, const NewContact *contact, size_t index) {
    const Scene *scene = simulation->scene;
    for (int side = 0; side < 2; side++) {
        int32_t entry = simulation->domain.bodies.at[side == 0 ? contact->host : contact->guest].entry;
        if (scene_entry_is_named(scene, entry) && scene->bodies.at[entry].log)
            *array_push(&simulation->named_touches) = (NamedTouch){
                index, entry, side == 0 ? 1 : -1, side == 0 ? contact->point.arm_a : contact->point.arm_b};
    }
}

static void select_point(Simulation *simulation, Pair pair, const ContactPoint *point, double reach,
                         Memory *memory, bool warm) {
    const Body *bodies = simulation->domain.bodies.at;
    const Load *load = recall(
        memory,
        (Load){.host = bodies[pair.host].id, .guest = bodies[pair.guest].id, .feature = point->feature});
    bool known = load && load->feature == point->feature;
    if (!known && point->clearance >= reach)
        return;
    NewContact contact = {pair.host, pair.guest, *point, known && warm ? load->impulse : vec3_all(0)};
    note_touches(simulation, &contact, simulation->system.contacts.count + simulation->new_contacts.count);
    *array_push(&simulation->new_contacts) = contact;
}

static size_t first_cut(const Simulation *simulation, Load key) {
    return count_before(&key, simulation->cuts.at, simulation->cuts.count, sizeof(Cut), compare_load_ids);
}

static bool is_cut_of(const Simulation *simulation, size_t cut, Load key) {
    return cut < simulation->cuts.count && simulation->cuts.at[cut].key.host == key.host &&
           simulation->cuts.at[cut].key.guest == key.guest;
}

static void select_points(Simulation *simulation, Pair pair, double tile_jolt, Memory *memory, bool warm) {
    Collider host = search_collider(&simulation->search, pair.host),
             guest = search_collider(&simulation->search, pair.guest);
    double step = simulation->scene->time.step, size = pair_size(host, guest);
    double speed = greater(tile_jolt, guest.body->jolt) +
                   TRAVEL_SHARE * vec3_length(vec3_sub(host.next->linear, guest.next->linear));
    double reach = SKIN * size + lesser(step * speed, WIDEST * size);
    Load key = {.host = host.body->id, .guest = guest.body->id};
    if (both_spheres(host, guest) && !recall(memory, key) && spheres_clearance(host, guest, step) >= reach)
        return;
    ContactPoint points[MAX_CONTACT_POINTS];
    int count = narrow_phase(host, guest, step, points);
    for (const ContactPoint *point = points; point < points + count; point++) {
        select_point(simulation, pair, point, reach, memory, warm);
    }
    if (count > 0 && points[0].curved_wall)
        for (size_t i = first_cut(simulation, key); is_cut_of(simulation, i, key); i++)
            select_point(simulation, pair, &simulation->cuts.at[i].point, INFINITY, memory, warm);
}

static void select_contacts(Simulation *simulation, size_t index, Memory *memory) {
    const Domain *domain = &simulation->domain;
    const Search *search = &simulation->search;
    const Tile *tile = &domain->tiles.at[index];
    const Load *last = domain->loads.at + domain->loads.count;
    memory->next = memory->end;
    while (memory->end < last && tile_equal(memory->end->tile, tile->key))
        memory->end++;
    /* An impact runs through a whole bed in one step, so one jolted body widens the tile's envelope. */
    double jolt = 0;
    for (int32_t i = tile->first; i < tile->end; i++)
        jolt = greater(domain->bodies.at[i].jolt, jolt);
    bool warm = simulation->scene->solver.warm_start || simulation->report.rounds > 0;
    simulation->new_contacts.count = 0;
    for (size_t i = search->tile_start.at[index]; i < search->tile_start.at[index + 1]; i++)
        select_points(simulation, search->pairs.at[i], jolt, memory, warm);
}

void assemble_contacts(Simulation *simulation) {
    Domain *domain = &simulation->domain;
    Memory memory = {domain->loads.at, domain->loads.at};
    simulation->named_touches.count = 0;
    contact_system_begin(&simulation->system);
    for (size_t t = 0; t < domain->tiles.count; t++) {
        timers_enter(&simulation->timers, STAGE_NARROW);
        select_contacts(simulation, t, &memory);
        timers_enter(&simulation->timers, STAGE_ASSEMBLE);
        contact_system_add_tile(&simulation->system, simulation->new_contacts.at,
                                simulation->new_contacts.count);
        domain->tiles.at[t].contacts = (int64_t)simulation->new_contacts.count;
    }
    contact_system_end(&simulation->system, &simulation->search.halo);
}
