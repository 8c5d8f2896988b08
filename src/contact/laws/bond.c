/* A bond is a pull that is made within its range, and breaks once it has opened or slipped by as much again.
   Its history is its slip so far, as y, and its least gap when it was made, as z. */
#include "contact/laws/law.h"

enum { STRENGTH, RANGE };

static const LawKey keys[] = {
    {"bond_strength", mix_least, "`0`", .meaning = "The pull that a bond bears."},
    {"bond_range", mix_least_given, "1% of the smaller radius",
     .meaning = "The widest gap that is bonded or cemented, and how far such a pull gives."}};

static bool declare(const double *own, Laws *laws) {
    laws->pull += own[STRENGTH];
    laws->bond_range = own[RANGE];
    laws->bonds |= own[STRENGTH] > 0;
    return own[STRENGTH] > 0;
}

static double reach(const double *own, const Laws *laws, double size) {
    (void)laws;
    return 2 * law_range(own[RANGE], size);
}

/* A bond pulls its points back to the gap that they had when it was made, or errors would ratchet it open. */
static void apply(const PairPoints *pair) {
    const Vec3 *bond = cached_history(pair->cached, BOND_FEATURE);
    double range = law_range(pair->own[RANGE], pair->size), least = INFINITY;
    for (size_t i = 0; i < pair->count; i++)
        least = lesser(least, pair->at[i].point.gap);
    double rest = bond ? fabs(bond->z) : greater(least, 0),
           held = 2 * range + (bond ? law_stretch(pair->laws) : 0);
    if (!(bond ? least <= held : pair->step->controls->bonding && least <= range))
        return;
    pair_remember(pair, BOND_FEATURE, (Vec3){0, bond ? fabs(bond->y) : 0, rest}, HISTORY_ALONE);
    share_pull(pair, pair->own[STRENGTH], held);
    for (size_t i = 0; i < pair->count; i++) {
        double *gap = &pair->at[i].point.gap;
        if (*gap <= held && pair->laws->compliance > 0)
            *gap -= rest;
        else if (*gap <= held && *gap > 0)
            *gap = greater(least - rest, 0x1p-40 * pair->size);
    }
}

/* Beyond the gap at which its pull gave way. */
static double opening_of(const SolvedPair *pair, size_t contact) {
    const ContactTable *table = pair->table;
    const ContactOutcome *outcome = &table->outcomes.at[contact];
    double give = table->closings.count > 0 ? table->closings.at[contact].give : 0;
    return table->contacts.at[contact].presses ? 0 : outcome->end_gap - give * outcome->pull / pair->span;
}

static void age(const SolvedPair *pair, PairHistory *bond) {
    double opening = INFINITY, slip = INFINITY;
    for (size_t i = pair->first; i < pair->end; i++) {
        if (pair->table->outcomes.at[i].pull == 0)
            continue;
        opening = lesser(opening, opening_of(pair, i));
        slip = lesser(slip, pair->table->outcomes.at[i].slip);
    }
    bond->numbers.y += slip;
    if (greater(opening, bond->numbers.y) > law_range(pair->own[RANGE], pair->size))
        bond->lifetime = HISTORY_ENDED;
}

const ContactLaw bond_law = {keys, COUNT_OF(keys), declare, reach, apply, .age = age};
