#include "parallel/star.h"

#include "base/memory.h"

static int64_t count_peers(const Address *roots, size_t count) {
    ARRAY(int) seen = {0};
    for (size_t i = 0; i < count; i++) {
        size_t k = seen.count;
        while (k > 0 && seen.at[k - 1] != roots[i].rank)
            k--;
        if (k == 0)
            *array_push(&seen) = roots[i].rank;
    }
    free(seen.at);
    return (int64_t)seen.count;
}

void star_connect(Star *star, Team *team, size_t root_count, const Address *roots, size_t leaf_count) {
    star_free(star);
    PetscSFNode *nodes = NULL;
    PETSC_MUST(PetscMalloc1(leaf_count, &nodes));
    for (size_t i = 0; i < leaf_count; i++)
        nodes[i] = (PetscSFNode){.rank = roots[i].rank, .index = roots[i].index};
    PETSC_MUST(PetscSFCreate(team->comm, &star->forest));
    PETSC_MUST(PetscSFSetGraph(star->forest, (PetscInt)root_count, (PetscInt)leaf_count, NULL,
                               PETSC_OWN_POINTER, nodes, PETSC_OWN_POINTER));
    PETSC_MUST(PetscSFSetUp(star->forest));
    team->traffic.reductions++;
    star->team = team;
    star->peers = count_peers(roots, leaf_count);
    star->leaves = (int64_t)leaf_count;
}

void star_free(Star *star) {
    PETSC_MUST(PetscSFDestroy(&star->forest));
}

void star_spread_begin(Star *star, size_t record_size, const void *roots, void *leaves) {
    MPI_Datatype type = team_record_type(star->team, record_size);
    PETSC_MUST(PetscSFBcastBegin(star->forest, type, roots, leaves, MPI_REPLACE));
    /* Counted where they arrive, which gives the same total. */
    star->team->traffic.messages += star->peers;
    star->team->traffic.bytes += star->leaves * (int64_t)record_size;
}

void star_spread_end(Star *star, size_t record_size, const void *roots, void *leaves) {
    MPI_Datatype type = team_record_type(star->team, record_size);
    PETSC_MUST(PetscSFBcastEnd(star->forest, type, roots, leaves, MPI_REPLACE));
}

void star_spread(Star *star, size_t record_size, const void *roots, void *leaves) {
    star_spread_begin(star, record_size, roots, leaves);
    star_spread_end(star, record_size, roots, leaves);
}

/* PETSc cannot add a derived type of one double. */
void star_add_up(Star *star, size_t record_size, const void *leaves, void *roots) {
    MPI_Datatype type =
        record_size == sizeof(double) ? MPI_DOUBLE : team_record_type(star->team, record_size);
    PETSC_MUST(PetscSFReduceBegin(star->forest, type, leaves, roots, MPI_SUM));
    PETSC_MUST(PetscSFReduceEnd(star->forest, type, leaves, roots, MPI_SUM));
}
