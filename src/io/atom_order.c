#include "io/atom_order.h"

#include <inttypes.h>

#include "parallel/mail.h"

static int compare_atoms(const void *a, const void *b) {
    const Atom *first = a, *second = b;
    return first->id != second->id ? COMPARE(first->id, second->id) : COMPARE(first->line, second->line);
}

typedef struct IdRange {
    double first, last;
} IdRange;

static IdRange id_range(Team *team, const Atoms *atoms) {
    double limits[] = {-0x1p53, 0};
    for (size_t i = 0; i < atoms->count; i++) {
        limits[0] = greater(limits[0], -(double)atoms->at[i].id);
        limits[1] = greater(limits[1], (double)atoms->at[i].id);
    }
    team_max_each(team, limits, COUNT_OF(limits));
    return (IdRange){lesser(-limits[0], limits[1]), limits[1]};
}

static void deal_out(Team *team, Atoms *atoms, IdRange range) {
    if (team->size > 1) {
        Mail mail = MAIL_OF(Atom);
        for (size_t i = 0; i < atoms->count; i++) {
            double share = ((double)atoms->at[i].id - range.first) / (range.last - range.first + 1);
            mail_post(&mail, (int)lesser(greater(share * team->size, 0), team->size - 1), &atoms->at[i]);
        }
        array_free(atoms);
        Delivery delivery = mail_deliver(team, &mail);
        *atoms = (Atoms){delivery.records, delivery.count, delivery.count};
    }
    array_sort(atoms, compare_atoms);
}

static bool check_new(const Atoms *atoms, size_t index, const char *source, Error *error) {
    if (index == 0 || index >= atoms->count || atoms->at[index].id != atoms->at[index - 1].id)
        return true;
    return refuse(error, ((Place){source, atoms->at[index].line}),
                  "the id %" PRId64 " is on line %" PRId64 " too; give each atom its own",
                  atoms->at[index].id, atoms->at[index - 1].line);
}

static bool join(Atoms *atoms, const Atoms *velocities, size_t index, const char *source, Error *error) {
    Atom *atom = index < atoms->count ? &atoms->at[index] : NULL;
    const Atom *velocity = index < velocities->count ? &velocities->at[index] : NULL;
    if (atom && (!velocity || atom->id < velocity->id))
        return refuse(error, ((Place){source, atom->line}),
                      "the atom %" PRId64 " has no row in Velocities; give it one", atom->id);
    if (velocity && (!atom || velocity->id < atom->id))
        return refuse(error, ((Place){source, velocity->line}),
                      "this is the velocity of the atom %" PRId64 ", which is not in Atoms; remove it",
                      velocity->id);
    if (atom && velocity)
        atom->body.velocity = velocity->body.velocity;
    return true;
}

bool atoms_order(Team *team, Atoms *atoms, Atoms *velocities, bool has_velocities, const char *source,
                 Error *error) {
    IdRange range = id_range(team, atoms);
    deal_out(team, atoms, range);
    deal_out(team, velocities, range);
    /* One walk in order of id, so that the fault that is reported does not depend on the ranks. */
    bool sound = true;
    for (size_t i = 0; sound && (i < atoms->count || i < velocities->count); i++)
        sound = check_new(atoms, i, source, error) && check_new(velocities, i, source, error) &&
                (!has_velocities || join(atoms, velocities, i, source, error));
    return team_agree(team, error);
}
