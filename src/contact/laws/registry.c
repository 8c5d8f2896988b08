#include "contact/laws/registry.h"

#include <assert.h>

#define DECLARED(name) extern const ContactLaw name##_law;
#define LISTED(name) &name##_law,
CONTACT_LAWS(DECLARED)
const ContactLaw *const contact_laws[] = {CONTACT_LAWS(LISTED)};

int law_first_key(int law) {
    int first = 0;
    for (int earlier = 0; earlier < law; earlier++)
        first += contact_laws[earlier]->key_count;
    assert(first <= MOST_LAW_KEYS);
    return first;
}

/* `numbers`, with those that `given` has. */
static LawNumbers overridden(LawNumbers numbers, const LawNumbers *given) {
    for (int i = 0; i < law_first_key(LISTED_LAWS); i++)
        numbers.at[i] = isnan(given->at[i]) ? numbers.at[i] : given->at[i];
    return numbers;
}

static LawNumbers mixed(const Material *first, const Material *second) {
    LawNumbers both = {0};
    for (int law = 0; law < LISTED_LAWS; law++)
        for (int own = law_first_key(law), key = 0; key < contact_laws[law]->key_count; key++)
            both.at[own + key] = contact_laws[law]->keys[key].unless_given;
    LawNumbers a = overridden(both, &first->laws), b = overridden(both, &second->laws);
    for (int law = 0; law < LISTED_LAWS; law++)
        for (int own = law_first_key(law), key = 0; key < contact_laws[law]->key_count; key++)
            both.at[own + key] = contact_laws[law]->keys[key].mix(a.at + own, b.at + own, key);
    return both;
}

static Laws declared(LawNumbers numbers) {
    Laws laws = {.numbers = numbers};
    static_assert(LISTED_LAWS <= COUNT_OF(laws.first_key), "each law needs a bit");
    for (int law = 0; law < LISTED_LAWS; law++) {
        laws.first_key[law] = (uint8_t)law_first_key(law);
        uint32_t bit = (uint32_t)contact_laws[law]->declare(numbers.at + laws.first_key[law], &laws) << law;
        laws.in_force |= bit;
        laws.applied |= contact_laws[law]->apply ? bit : 0;
    }
    return laws;
}

static bool is_in_force(const Laws *laws, int law) {
    return laws->in_force >> law & 1;
}

double laws_reach(const Laws *laws, double size) {
    double reach = 0;
    const double *own = laws->numbers.at;
    for (int law = 0; law < LISTED_LAWS; own += contact_laws[law++]->key_count)
        if (is_in_force(laws, law) && contact_laws[law]->reach)
            reach = greater(reach, contact_laws[law]->reach(own, laws, size));
    return law_stretch(laws) + reach;
}

bool laws_join(PairPoints *pair, ContactPoint *point) {
    Weld weld;
    size_t history = pair->table->histories.count;
    pair->own = pair->laws->numbers.at;
    for (pair->law = 0; pair->law < LISTED_LAWS; pair->own += contact_laws[pair->law++]->key_count) {
        const ContactLaw *law = contact_laws[pair->law];
        if (is_in_force(pair->laws, pair->law) && law->join && law->join(pair, &weld, point)) {
            weld.contact = pair->first;
            weld.history = history;
            *array_push(&pair->table->welds) = weld;
            return true;
        }
    }
    return false;
}

void laws_apply(PairPoints *pair) {
    for (uint32_t left = pair->laws->applied; left != 0; left &= left - 1) {
        pair->law = __builtin_ctz(left);
        pair->own = pair->laws->numbers.at + pair->laws->first_key[pair->law];
        contact_laws[pair->law]->apply(pair);
    }
}

bool laws_apply_to_grains(GrainPairs *grains, const Step *step) {
    uint32_t applied = grains->laws[0]->applied;
    int law = applied != 0 ? __builtin_ctz(applied) : 0;
    bool together = applied == 1U << law && contact_laws[law]->apply_to_grains;
    for (size_t i = 0; i < grains->count; i++)
        together &= grains->laws[i]->applied == applied;
    return together && contact_laws[law]->apply_to_grains(grains, step);
}

void laws_age(ContactTable *table, const Body *bodies, const Motion *motions, const Step *step) {
    for (size_t i = 0; i < table->histories.count; i++) {
        PairHistory *history = &table->histories.at[i];
        const Contact *first = &table->contacts.at[history->contact];
        const Laws *laws =
            controls_laws(step->controls, bodies[first->host].entry, bodies[first->guest].entry);
        SolvedPair pair = {laws,
                           laws->numbers.at + laws->first_key[history->law],
                           table,
                           motions,
                           history->contact,
                           contact_pair_end(table, history->contact),
                           first->size,
                           step->span};
        if (contact_laws[history->law]->age)
            contact_laws[history->law]->age(&pair, history);
    }
}

static void note_uses(Uses *uses, const Laws *laws) {
    uses->friction |= laws->friction > 0;
    uses->restitution |= laws->restitution > 0;
    uses->resistance |= laws_resist(laws) || laws->welds;
    uses->bonds |= laws->bonds;
    uses->welds |= laws->welds;
    uses->stretch = greater(uses->stretch, laws->stretch);
    uses->compliance |= laws_yield(laws) || laws->welds || laws->tangential_compliance > 0;
    uses->spring_history |= laws->modulus + laws->tangential_compliance > 0;
    for (int law = 0; law < LISTED_LAWS; law++) {
        uses->pull |= is_in_force(laws, law) && contact_laws[law]->reach;
    }
    uses->pair_laws |= laws->applied != 0;
    uses->longest_range = greater(uses->longest_range, laws_reach(laws, 0));
}

/* How many bodies have a material, and how many of those forces move. An entry of particles counts as two. */
typedef struct Users {
    size_t all, movers;
} Users;

static Users *count_users(const Scene *scene) {
    Users *users = memory_zeroed(scene->materials.count, sizeof(Users));
    for (size_t i = 0; i < scene->bodies.count; i++) {
        users[scene->bodies.at[i].material].all++;
        users[scene->bodies.at[i].material].movers += !scene->bodies.at[i].fixed;
    }
    for (size_t i = 0; i < scene->particles.count; i++) {
        users[scene->particles.at[i].material].all += 2;
        users[scene->particles.at[i].material].movers += 2;
    }
    return users;
}

/* A contact is between a body that forces move and another one. Entries that an event removes still count, so
   that it does not matter whether the scene was read before that or after. */
static void note_laws_in_use(Scene *scene) {
    size_t count = scene->materials.count;
    Users *users = count_users(scene);
    Uses *uses = &scene->initial.uses;
    for (size_t i = 0; i < count; i++) {
        if (users[i].movers == 0)
            continue;
        uses->heat |= scene->materials.at[i].heat_capacity > 0;
        uses->crushing |= scene->materials.at[i].crushing.strength > 0;
        for (size_t j = 0; j < count; j++)
            if (users[j].all > (i == j ? 1 : 0))
                note_uses(uses, &scene->initial.laws[i * count + j]);
    }
    free(users);
}

void scene_derive_laws(Scene *scene) {
    size_t count = scene->materials.count;
    const Material *materials = scene->materials.at;
    scene->initial.laws = arena_zeroed(&scene->arena, count * count, sizeof(Laws));
    for (size_t i = 0; i < count * count; i++)
        scene->initial.laws[i] = declared(mixed(&materials[i / count], &materials[i % count]));
    for (size_t k = 0; k < scene->pairs.count; k++) {
        size_t i = (size_t)scene->pairs.at[k].between[0], j = (size_t)scene->pairs.at[k].between[1];
        scene->initial.laws[i * count + j] = scene->initial.laws[j * count + i] =
            declared(overridden(scene->initial.laws[i * count + j].numbers, &scene->pairs.at[k].laws));
    }
    note_laws_in_use(scene);
}
