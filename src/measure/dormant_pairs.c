#include "measure/dormant_pairs.h"

#include "contact/elasticity.h"
#include "contact/tile_search.h"
#include "measure/overlap.h"

static uint64_t hash_of_globals(const Domain *domain, const Step *step) {
    uint64_t hash = hash_words(0, (double[]){step->length, step->span}, 2);
    for (size_t i = 0; i < domain->global_end; i++)
        hash = hash_word(hash, body_sleeps(&domain->bodies.at[i]));
    return hash;
}

static uint64_t hash_of_sleepers(const Search *search, size_t tile) {
    uint64_t hash = search->halo.neighbours.reaches.at[tile].sleepers;
    NeighbourRun beside = neighbours_of(&search->halo.neighbours, search->domain->tiles.at[tile].key);
    for (size_t i = 0; i < beside.count; i++)
        hash += beside.at[i].other.sleepers;
    return hash;
}

/* Returns whether any tile is left to survey. */
static bool recall_totals(DormantPairs *dormant, const Search *search, bool wholly, const Step *step) {
    const Domain *domain = search->domain;
    const DormantTotals *earlier = &dormant->earlier;
    DormantTotals *totals = &dormant->totals;
    uint64_t globals = hash_of_globals(domain, step);
    bool any = false;
    array_reset_zeroed(&dormant->surveyed, domain->tiles.count);
    for (size_t t = 0; t < domain->tiles.count; t++) {
        DormantTile *tile = array_push(&totals->tiles);
        *tile = (DormantTile){domain->tiles.at[t].key, .sleepers = globals + hash_of_sleepers(search, t)};
        if (!tile_is_global(tile->key) && !search->halo.neighbours.reaches.at[t].sleepers)
            continue;
        size_t at =
            count_before(tile, earlier->tiles.at, earlier->tiles.count, sizeof *tile, compare_by_tile);
        const DormantTile *known = at < earlier->tiles.count ? &earlier->tiles.at[at] : NULL;
        if (wholly || !known || !tile_equal(known->key, tile->key) || known->sleepers != tile->sleepers) {
            any = dormant->surveyed.at[t] = true;
            continue;
        }
        *tile = *known;
        tile->first_load = totals->loads.count;
        for (size_t i = known->first_load; i < known->end_load; i++)
            *array_push(&totals->loads) = earlier->loads.at[i];
        tile->end_load = totals->loads.count;
    }
    return any;
}

/* The impulses that a solve would start from are the answer. */
static int64_t take_impulses(ContactTable *table, const NewContact *chosen, size_t count,
                             const Search *search) {
    const Body *bodies = search->domain->bodies.at;
    int64_t bearing = 0;
    for (const NewContact *given = chosen; given < chosen + count; given++) {
        Contact *contact = &table->contacts.at[table->impulses.count];
        *array_push(&table->impulses) = given->impulse;
        *array_push(&table->torques) = given->torque;
        double normal = given->pull + vec3_dot(given->impulse, given->point.normal),
               friction =
                   controls_laws(search->controls, bodies[given->host].entry, bodies[given->guest].entry)
                       ->friction;
        /* What is left of a pull that is used up is rounding. */
        contact->presses = normal > 1e-12 * given->pull || given->is_welded;
        contact->bears = contact->presses || given->pull > 0;
        contact->slides = controls_friction_law(search->controls) == LAW_NONE ||
                          vec3_length(vec3_across(given->impulse, given->point.normal)) >=
                              NEARLY_SLIDING * friction * normal;
        contact->slides &= !given->is_welded;
        bearing += contact->bears;
    }
    return bearing;
}

static int compare_touches(const void *a, const void *b) {
    const NamedTouch *first = a, *second = b;
    return first->entry != second->entry       ? COMPARE(first->entry, second->entry)
           : first->contact != second->contact ? COMPARE(first->contact, second->contact)
                                               : COMPARE(second->sign, first->sign);
}

/* Each body's terms are added in the order of the contacts. */
static void sum_loads(DormantTotals *totals, DormantTile *tile, const ContactTable *table, double span) {
    size_t count = table->named_touches.count;
    Arena arena = {0};
    NamedTouch *touches = arena_copy(&arena, table->named_touches.at, count, sizeof(NamedTouch));
    qsort(touches, count, sizeof *touches, compare_touches);
    tile->first_load = totals->loads.count;
    for (const NamedTouch *touch = touches; touch < touches + count; touch++) {
        if (touch == touches || touch->entry != touch[-1].entry)
            *array_push(&totals->loads) = (DormantLoad){.entry = touch->entry};
        DormantLoad *load = &totals->loads.at[totals->loads.count - 1];
        Wrench term = wrench_of_touch(table, touch, span);
        load->wrench =
            (Wrench){vec3_add(load->wrench.force, term.force), vec3_add(load->wrench.torque, term.torque)};
        load->normal_force += normal_force_of_touch(table, touch, span);
    }
    arena_free(&arena);
    tile->end_load = totals->loads.count;
}

static void sum_sleepers(DormantTile *totals, const Search *search, const Tile *tile) {
    for (int32_t i = tile->first; i < tile->end; i++) {
        const Body *body = &search->domain->bodies.at[i];
        if (!body_is_sleeper(body))
            continue;
        totals->energy += body_kinetic_energy(body, &search->controls->types[body->entry]);
        totals->borne += coarse_value(body->sleep.load);
    }
}

static void survey_tiles(DormantPairs *dormant, Search *search, const Step *step) {
    ContactTable *table = &dormant->table;
    NarrowPhase *narrow = &dormant->narrow;
    search_tiles(search, dormant->surveyed.at, step->length);
    for (size_t t = 0, next_record = 0; t < search->domain->tiles.count; t++) {
        if (!dormant->surveyed.at[t])
            continue;
        DormantTile *tile = &dormant->totals.tiles.at[t];
        size_t first = table->contacts.count;
        narrow_add_tile(narrow, table, search, t, step);
        tile->contacts = take_impulses(table, narrow->chosen.at, narrow->chosen.count, search);
        tile->deepest = deepest_overlap(
            search, &narrow->shaped, t, &next_record,
            (ContactRun){table->contacts.at + first, table->contacts.at + table->contacts.count},
            &tile->deep);
        tile->stored = table->has_elasticity ? stored_energy(table, first, table->contacts.count, step) : 0;
        sum_sleepers(tile, search, &search->domain->tiles.at[t]);
        sum_loads(&dormant->totals, tile, table, step->span);
        table->named_touches.count = 0;
        if (!dormant->is_whole)
            table->geometry.count = table->welds.count = table->elasticity.count = table->contacts.count =
                table->impulses.count = table->torques.count = table->histories.count = table->springs.count =
                    0;
    }
}

static void trade_pairs(DormantPairs *dormant, Search *search) {
    Pairs pairs = search->pairs;
    Starts tile_start = search->tile_start;
    search->pairs = dormant->pairs;
    search->tile_start = dormant->tile_start;
    dormant->pairs = pairs;
    dormant->tile_start = tile_start;
    search->lists_dormant = !search->lists_dormant;
}

void survey_dormant(DormantPairs *dormant, Search *search, bool any_sleep, bool wholly, const Step *step) {
    DormantTotals spare = dormant->earlier;
    dormant->earlier = dormant->totals;
    dormant->totals = spare;
    dormant->totals.tiles.count = dormant->totals.loads.count = 0;
    Step first_round = *step;
    first_round.rounds = 0;
    narrow_begin_round(&dormant->narrow, &dormant->table, true, &first_round);
    dormant->table.impulses.count = dormant->table.torques.count = 0;
    dormant->is_whole = wholly;
    dormant->table.has_geometry = wholly || dormant->table.has_elasticity;
    if (!any_sleep || !recall_totals(dormant, search, wholly, step))
        return;
    trade_pairs(dormant, search);
    survey_tiles(dormant, search, &first_round);
    trade_pairs(dormant, search);
}

void append_dormant(ContactTable *table, const DormantPairs *dormant) {
    const ContactTable *own = &dormant->table;
    for (size_t i = 0; i < own->histories.count; i++) {
        *array_push(&table->histories) = own->histories.at[i];
        table->histories.at[table->histories.count - 1].contact += table->contacts.count;
    }
    for (size_t i = 0; i < own->contacts.count; i++) {
        *array_push(&table->contacts) = own->contacts.at[i];
        *array_push(&table->impulses) = own->impulses.at[i];
        *array_push(&table->geometry) = own->geometry.at[i];
    }
}

void remove_dormant(ContactTable *table, const DormantPairs *dormant) {
    size_t count = dormant->table.contacts.count;
    table->histories.count -= dormant->table.histories.count;
    table->contacts.count -= count;
    table->impulses.count -= count;
    table->geometry.count -= count;
}

void dormant_free(DormantPairs *dormant) {
    narrow_free(&dormant->narrow);
    contact_table_free(&dormant->table);
    free_all(dormant->totals.tiles.at, dormant->totals.loads.at, dormant->earlier.tiles.at,
             dormant->earlier.loads.at, dormant->surveyed.at, dormant->pairs.at, dormant->tile_start.at);
}
