#include "formats/fclib/rigid_bodies.h"

/* Files are often written with fewer digits than a double has. */
#define LEEWAY 1e-6

static bool masses_are_apart(const MassFactor *mass, int32_t rows) {
    for (int32_t place = 0; place < rows; place++)
        if (mass->order[place] / BODY_FREEDOMS != mass->order[mass->group_first[place]] / BODY_FREEDOMS)
            return false;
    return true;
}

/* `inverse` is the body's block of the inverse mass matrix. */
static bool take_body(double inverse[BODY_FREEDOMS][BODY_FREEDOMS], RigidBody *body) {
    double own = body->inverse_mass = inverse[0][0], root[3][3] = {0};
    for (int i = 0; i < 3; i++)
        for (int k = 0; k < BODY_FREEDOMS; k++)
            if (fabs(inverse[i][k] - (i == k ? own : 0)) > LEEWAY * sqrt(own * inverse[k][k]))
                return false;
    for (int i = 0; i < 3; i++) {
        for (int k = 0; k <= i; k++) {
            double rest = inverse[3 + i][3 + k] / own;
            for (int j = 0; j < k; j++)
                rest -= root[i][j] * root[k][j];
            root[i][k] = i == k ? sqrt(rest) : rest / root[k][k];
        }
    }
    for (int k = 0; k < 3; k++)
        body->root.column[k] = (Vec3){root[0][k], root[1][k], root[2][k]};
    return root[2][2] > 0;
}

/* The masses are apart, so a body's places in the factor are the numbers of its rows, in some order. */
static void invert_body(const MassFactor *mass, int32_t first, double *scratch,
                        double inverse[BODY_FREEDOMS][BODY_FREEDOMS]) {
    const int32_t *place = mass->place + first;
    for (int k = 0; k < BODY_FREEDOMS; k++) {
        memset(scratch + first, 0, BODY_FREEDOMS * sizeof(double));
        scratch[place[k]] = 1;
        mass_factor_solve_group(mass, place[k], scratch);
        for (int i = 0; i < BODY_FREEDOMS; i++)
            inverse[k][i] = scratch[place[i]];
    }
}

RigidBody *rigid_bodies_find(const StoredProblem *problem) {
    int32_t rows = problem->freedoms;
    if (!problem->global || rows % BODY_FREEDOMS != 0 || !masses_are_apart(&problem->mass, rows))
        return NULL;
    RigidBody *bodies = memory_zeroed((size_t)rows / BODY_FREEDOMS, sizeof(RigidBody));
    double *scratch = memory_zeroed((size_t)rows, sizeof(double));
    bool rigid = true;
    for (int32_t first = 0; first < rows && rigid; first += BODY_FREEDOMS) {
        double inverse[BODY_FREEDOMS][BODY_FREEDOMS];
        invert_body(&problem->mass, first, scratch, inverse);
        rigid = take_body(inverse, &bodies[first / BODY_FREEDOMS]);
    }
    free_all(scratch, rigid ? NULL : bodies);
    return rigid ? bodies : NULL;
}

static bool read_rows(const Sparse *matrix, int32_t index, int32_t body[2],
                      double rows[2][3][BODY_FREEDOMS]) {
    for (int32_t row = 0; row < 3; row++) {
        FOR_ROW (entry, matrix, 3 * index + row) {
            int32_t owner = entry->column / BODY_FREEDOMS;
            int side = body[0] != NO_BODY && body[0] != owner;
            if (body[side] != NO_BODY && body[side] != owner)
                return false;
            body[side] = owner;
            rows[side][row][entry->column % BODY_FREEDOMS] = entry->value;
        }
    }
    return true;
}

bool rigid_contact_find(const StoredProblem *problem, const RigidBody *bodies, int32_t index,
                        RigidContact *contact) {
    double rows[2][3][BODY_FREEDOMS] = {0};
    *contact = (RigidContact){.body = {NO_BODY, NO_BODY}};
    if (!read_rows(&problem->contact_rows, index, contact->body, rows))
        return false;
    bool fits = true;
    for (int side = 0; side < 2 && contact->body[side] != NO_BODY; side++) {
        for (int row = 0; row < 3; row++) {
            const double *own = rows[side][row];
            Vec3 force = {own[0], own[1], own[2]};
            if (side == 0)
                contact->axis[row] = force;
            else
                fits &= vec3_length(vec3_add(force, contact->axis[row])) <= LEEWAY;
            for (int other = 0; other <= row; other++)
                fits &= fabs(vec3_dot(contact->axis[row], contact->axis[other]) - (row == other)) <= LEEWAY;
            contact->torque[side][row] =
                mat3_transposed_times(&bodies[contact->body[side]].root, (Vec3){own[3], own[4], own[5]});
        }
    }
    return fits;
}

bool is_of_rigid_bodies(const StoredProblem *problem) {
    RigidBody *bodies = rigid_bodies_find(problem);
    bool rigid = bodies;
    for (int32_t i = 0; i < problem->contacts && rigid; i++)
        rigid = rigid_contact_find(problem, bodies, i, &(RigidContact){0});
    free(bodies);
    return rigid;
}
