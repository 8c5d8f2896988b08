/* A stored problem's contacts are dealt out evenly, and a rank holds little more than its own. */
#include "bed.h"
#include "formats/fclib/rigid_bodies.h"
#include "stored/matrix_system.h"

enum { SIDE = 26, BODIES = SIDE * SIDE * SIDE, CONTACTS = 3 * BODIES };

/* Coprime with CONTACTS, so the file's order says nothing of where a contact lies. */
enum { SHUFFLE = 7919 };

static void push_contact(Sparse *rows, int32_t contact, int32_t body, int axis, double sign) {
    for (int row = 0; row < 3; row++)
        *array_push(&rows->entries) =
            (Entry){3 * contact + row, BODY_FREEDOMS * body + (axis + row) % 3, sign};
}

/* Each body touches the one before it along each axis, or a wall. Unequal masses by axis are no rigid body's.
 */
static void make_lattice(StoredProblem *problem, bool rigid) {
    size_t freedoms = (size_t)problem->freedoms;
    problem->friction = arena_zeroed(&problem->arena, CONTACTS, sizeof(double));
    problem->offset = arena_zeroed(&problem->arena, CONTACTS, 3 * sizeof(double));
    problem->momentum = arena_zeroed(&problem->arena, freedoms, sizeof(double));
    problem->contact_rows = (Sparse){.rows = 3 * CONTACTS, .columns = problem->freedoms};
    for (int32_t i = 0; i < CONTACTS; i++) {
        int32_t contact = i * SHUFFLE % CONTACTS, body = i / 3,
                stride = (int32_t[]){1, SIDE, SIDE * SIDE}[i % 3];
        push_contact(&problem->contact_rows, contact, body, i % 3, 1);
        if (body / stride % SIDE > 0)
            push_contact(&problem->contact_rows, contact, body - stride, i % 3, -1);
    }
    sparse_compress(&problem->contact_rows);
    Sparse mass = {.rows = problem->freedoms, .columns = problem->freedoms};
    for (int32_t row = 0; row < problem->freedoms; row++)
        *array_push(&mass.entries) = (Entry){row, row, rigid ? 1 : 1 + row % 3};
    CHECK(stored_problem_finish_global(problem, &mass, COMMAND_LINE, &(Error){0}));
    sparse_free(&mass);
}

static void check_share(Communicator *comm, const Share *share) {
    double even = (double)CONTACTS / comm->size;
    CHECK(comm_sum(comm, share->count) == CONTACTS);
    CHECK_NEAR(share->count, even, 0.05 * even);
    CHECK(share->problem->contacts < 1.35 * even);
    CHECK(share->problem->freedoms < 1.35 * BODY_FREEDOMS * BODIES / comm->size);
}

static void check_lattice(Communicator *comm, bool rigid) {
    StoredProblem whole = {CONTACTS, BODY_FREEDOMS * BODIES, .global = true};
    if (comm->rank == 0)
        make_lattice(&whole, rigid);
    MatrixSystem system;
    Problem problem = matrix_system_open(&system, comm, &whole, LAW_COULOMB, true);
    check_share(comm, &system.share);
    StandIn stand_in;
    CHECK(problem.operations->stand_in(&problem, problem.offset, 1, &stand_in) == rigid);
    size_t own = (size_t)system.share.count;
    if (rigid) {
        CHECK(system.bodies.system.lanes.count == own && !system.matrix.are_formed);
    } else {
        /* A contact moves itself, and at most five others on each of its bodies. */
        CHECK(system.matrix.by_colour.count == own && system.matrix.couplings.count <= 11 * own);
    }
    matrix_system_close(&system);
    stored_problem_free(&whole);
}

static void each_rank_has_its_share(Simulation *simulation) {
    check_lattice(simulation->comm, true);
    check_lattice(simulation->comm, false);
}

int main(int count, char **words) {
    return with_bed(count, words, each_rank_has_its_share);
}
