/* Each general contact's own block of N, with the masses of the copies. */
#include "base/wide.h"
#include "tiled/assembly.h"

/* How a row's direction couples with another's, by lane. */
typedef struct Couplings {
    double at[3][3][LANES];
} Couplings;

static void couple_freely(Couplings *linear) {
    for (int row = 0; row < 3; row++)
        for (int column = 0; column <= row; column++)
            for (size_t lane = 0; lane < LANES; lane++)
                linear->at[row][column][lane] = row == column;
}

static void couple_along_slides(Couplings *linear, const ContactSystem *system, size_t block,
                                const double free[3][LANES]) {
    for (size_t lane = 0; lane < LANES; lane++) {
        Vec3 axes[3] = {contact_system_lane_normal(system, block * LANES + lane)};
        vec3_tangents(axes[0], &axes[1], &axes[2]);
        for (int row = 0; row < 3; row++) {
            axes[row] = vec3_times(axes[row], lane_vector(free, lane));
            for (int column = 0; column <= row; column++)
                linear->at[row][column][lane] = vec3_dot(axes[row], axes[column]);
        }
    }
}

/* As lever_coupling, for all lanes at once. */
WIDE static void add_couplings(Levers *levers, int side, const Couplings *linear,
                               const double inverse_masses[LANES]) {
    const Levers *arms = levers;
    for (int row = 0, entry = 0; row < 3; row++)
        for (int column = 0; column <= row; column++, entry++)
            LANES_APART for (size_t lane = 0; lane < LANES; lane++) {
                levers->block[entry][lane] +=
                    inverse_masses[lane] *
                    (linear->at[row][column][lane] +
                     SPHERE_RESPONSE * vec3_dot(lane_vector(arms->arm[side][row], lane),
                                                lane_vector(arms->arm[side][column], lane)));
            }
}

/* A body that does not move has no inverse mass. */
static void add_side(Levers *levers, const ContactSystem *system, size_t block, int side,
                     const Couplings *linear) {
    double inverse_masses[LANES];
    for (size_t lane = 0; lane < LANES; lane++)
        inverse_masses[lane] =
            contact_system_inverse_mass(system, contact_system_slot(system, block * LANES + lane, side));
    add_couplings(levers, side, linear, inverse_masses);
}

void assemble_own_blocks(const ContactSystem *system, BatchRun run, Levers *levers) {
    const Slides *slides = run.slides;
    Couplings linear;
    couple_freely(&linear);
    for (size_t i = 0; i < run.blocks.end - run.blocks.first; i++) {
        for (int side = 0; side < 2; side++) {
            if (slides)
                couple_along_slides(&linear, system, run.blocks.first + i, slides[i].free[side]);
            add_side(&levers[i], system, run.blocks.first + i, side, &linear);
        }
    }
}
